//! Numbers that keep their digits and compare exactly.

use std::cmp::Ordering;
use std::fmt;

use crate::json;

/// A decimal number of any size. Variants compare with each other by value: `1 == 1.0`.
#[derive(Clone, Copy, Debug)]
pub enum Number<'a> {
    /// `units / 10^scale`, with a scale of at most [`Number::MAX_SCALE`]: 12.50 is (1250, 2).
    Small { units: i64, scale: u8 },
    /// A finite binary float, which counts as its shortest decimal.
    Float(f64),
    /// Any number in JSON's syntax.
    Digits(&'a str),
}

const POWERS_OF_TEN: [i64; 19] = {
    let mut powers = [1; 19];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// Decimals of up to 15 digits survive a round trip through a double.
const SURVIVES_AS_DOUBLE: u64 = 10_u64.pow(15);

impl<'a> Number<'a> {
    pub const MAX_SCALE: u8 = 18;

    /// Reads a number in JSON's syntax.
    pub fn parse(text: &'a str) -> Option<Self> {
        json::is_number(text).then(|| Self::from_json(text))
    }

    /// `text` is known to be a JSON number.
    #[inline]
    pub(crate) fn from_json(text: &'a str) -> Self {
        let digits = text.strip_prefix('-').unwrap_or(text);
        let negative = digits.len() < text.len();
        if digits.len() > 19 {
            return Self::Digits(text);
        }
        let (mut magnitude, mut scale) = (0_u64, 0);
        for (index, byte) in digits.bytes().enumerate() {
            match byte {
                b'0'..=b'9' => magnitude = magnitude * 10 + u64::from(byte - b'0'),
                b'.' => scale = (digits.len() - index - 1) as u8,
                _ => return Self::Digits(text),
            }
        }
        match (i64::try_from(magnitude), negative) {
            (Err(_), _) | (Ok(0), true) => Self::Digits(text),
            (Ok(units), true) => Self::Small { units: -units, scale },
            (Ok(units), false) => Self::Small { units, scale },
        }
    }

    /// The nearest double, which is infinite past the largest.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Float(float) => float,
            _ => (self.as_short_double())
                .unwrap_or_else(|| self.to_string().parse().unwrap_or(f64::NAN)),
        }
    }

    /// The number as an integer, if it is whole and fits.
    #[inline]
    pub fn to_i64(self) -> Option<i64> {
        match self {
            Self::Small { units, scale: 0 } => Some(units),
            _ => self.scaled_digits(0, 19)?.parse().ok(),
        }
    }

    /// Whether it is written with neither a fraction nor an exponent.
    pub(crate) fn is_integer(self) -> bool {
        match self {
            Self::Small { scale, .. } => scale == 0,
            Self::Float(_) => false,
            Self::Digits(text) => !text.contains(['.', 'e', 'E']),
        }
    }

    /// Whether a double would hold it without a change of value.
    pub(crate) fn fits_double(self) -> bool {
        let double = self.to_f64();
        double.is_finite() && Self::Float(double) == self
    }

    /// The digits of `self * 10^scale` with their sign, if that is whole and has at most
    /// `max_digits` digits.
    pub(crate) fn scaled_digits(self, scale: u32, max_digits: usize) -> Option<String> {
        let Scientific { sign, exponent, digits } = Scientific::of(self);
        if sign == 0 {
            return Some("0".to_owned());
        }
        let width = usize::try_from(exponent.saturating_add(scale.into())).ok()?;
        let minus = if sign < 0 { "-" } else { "" };
        (digits.len()..=max_digits).contains(&width).then(|| format!("{minus}{digits:0<width$}"))
    }

    /// Appends the number as JSON, with the digits that it came with.
    #[inline]
    pub fn write_json(self, out: &mut Vec<u8>) {
        match self {
            Self::Small { units, scale: 0 } => {
                out.extend_from_slice(itoa::Buffer::new().format(units).as_bytes());
            }
            Self::Small { units, scale } => {
                let mut buffer = itoa::Buffer::new();
                let digits = buffer.format(units.unsigned_abs());
                write_decimal(units < 0, digits, scale.into(), out);
            }
            Self::Float(float) => {
                out.extend_from_slice(zmij::Buffer::new().format_finite(float).as_bytes());
            }
            Self::Digits(text) => out.extend_from_slice(text.as_bytes()),
        }
    }

    /// The double whose shortest decimal is this number, where that is cheap to know. Both
    /// operands of the division are exact, so it rounds correctly.
    #[inline]
    fn as_short_double(self) -> Option<f64> {
        match self {
            Self::Float(float) => Some(float),
            Self::Small { units, scale } if units.unsigned_abs() < SURVIVES_AS_DOUBLE => {
                Some(units as f64 / POWERS_OF_TEN[usize::from(scale)] as f64)
            }
            _ => None,
        }
    }
}

/// Appends `digits` with a decimal point `scale` places from their end.
pub(crate) fn write_decimal(negative: bool, digits: &str, scale: usize, out: &mut Vec<u8>) {
    if negative {
        out.push(b'-');
    }
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    out.extend_from_slice(if whole.is_empty() { "0" } else { whole }.as_bytes());
    if scale > 0 {
        out.push(b'.');
        out.resize(out.len() + scale - fraction.len(), b'0');
        out.extend_from_slice(fraction.as_bytes());
    }
}

/// `sign * 0.digits * 10^exponent`, with no zero at either end of the digits. Nothing is
/// multiplied out, so `1e999999999` costs no more than `1`.
struct Scientific {
    sign: i8,
    exponent: i128,
    digits: String,
}

impl Scientific {
    fn of(number: Number<'_>) -> Self {
        let text = number.to_string();
        let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let farthest = if power.starts_with('-') { -1 } else { 1 } * i128::MAX;
        let power = power.parse().unwrap_or(farthest);
        let unsigned = mantissa.trim_start_matches('-');
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all = [whole, fraction].concat();
        let significant = all.trim_start_matches('0');
        let point = significant.len() as i128 - fraction.len() as i128;
        Self {
            sign: match significant {
                "" => 0,
                _ if mantissa.starts_with('-') => -1,
                _ => 1,
            },
            exponent: point.saturating_add(power),
            digits: significant.trim_end_matches('0').to_owned(),
        }
    }

    #[cold]
    fn compare(a: Number<'_>, b: Number<'_>) -> Ordering {
        let (a, b) = (Self::of(a), Self::of(b));
        let magnitude = (a.exponent, &a.digits).cmp(&(b.exponent, &b.digits));
        match (a.sign, b.sign) {
            (1, 1) => magnitude,
            (-1, -1) => magnitude.reverse(),
            _ => a.sign.cmp(&b.sign),
        }
    }
}

impl Ord for Number<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Self::Small { units, scale }, Self::Small { units: u, scale: s }) = (*self, *other)
        {
            let widen =
                |units: i64, by: u8| i128::from(units) * i128::from(POWERS_OF_TEN[usize::from(by)]);
            return widen(units, s).cmp(&widen(u, scale));
        }
        (self.as_short_double().zip(other.as_short_double()))
            .and_then(|(a, b)| a.partial_cmp(&b))
            .unwrap_or_else(|| Scientific::compare(*self, *other))
    }
}

impl PartialOrd for Number<'_> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number<'_> {}

impl From<i64> for Number<'_> {
    #[inline]
    fn from(units: i64) -> Self {
        Self::Small { units, scale: 0 }
    }
}

impl fmt::Display for Number<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::Value::Number(*self).fmt(f)
    }
}
