//! Conversions between values and the scalars of binary formats.

use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::{BASE64_STANDARD, Engine};
use bumpalo::collections::CollectIn;
use num_bigint::{BigInt, Sign};
use uuid::Uuid;

use super::number::write_decimal;
use crate::fault::Fault;
use crate::{Arena, Number, Value};

/// Converting between binary and decimal takes quadratic time, so numbers are bounded: this many
/// bytes, and this many digits after the point.
pub(crate) const MAX_DECIMAL_SIZE: usize = 4096;

impl<'a> Value<'a> {
    pub(crate) fn base64(bytes: &[u8], arena: &'a Arena) -> Self {
        Self::Text(arena.alloc_str(&BASE64_STANDARD.encode(bytes)))
    }

    pub(crate) fn uuid(uuid: Uuid, arena: &'a Arena) -> Self {
        Self::Text(arena.alloc_str(uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer())))
    }

    /// A whole number of any of Rust's integer types.
    #[inline]
    pub(crate) fn whole(whole: impl Into<i128>, arena: &'a Arena) -> Self {
        let whole = whole.into();
        let digits = |_| Self::Number(Number::Digits(arena.alloc_str(&whole.to_string())));
        i64::try_from(whole).map_or_else(digits, Self::from)
    }

    /// The big-endian two's complement `unscaled`, divided by `10^scale`; `None` if it is absurd.
    pub(crate) fn decimal(unscaled: &[u8], scale: i64, arena: &'a Arena) -> Option<Self> {
        if let (0..=8, Ok(scale @ 0..=Number::MAX_SCALE)) = (unscaled.len(), u8::try_from(scale)) {
            let sign = -i64::from(unscaled.first().is_some_and(|&first| first >= 0x80));
            let units = unscaled.iter().fold(sign, |units, &byte| units << 8 | i64::from(byte));
            return Some(Self::Number(Number::Small { units, scale }));
        }
        if unscaled.len() > MAX_DECIMAL_SIZE || scale > MAX_DECIMAL_SIZE as i64 {
            return None;
        }
        let units = BigInt::from_signed_bytes_be(unscaled);
        let mut text = Vec::new();
        let digits = units.magnitude().to_string();
        write_decimal(units.sign() == Sign::Minus, &digits, scale.max(0) as usize, &mut text);
        if scale < 0 {
            text.extend(format!("e{}", scale.unsigned_abs()).bytes());
        }
        Some(Self::Number(Number::Digits(arena.alloc_str(str::from_utf8(&text).ok()?))))
    }

    /// A whole number that fits `T`, which a message calls `what`.
    pub(crate) fn to_whole<T: TryFrom<i128>>(self, what: &str) -> Result<T, Fault> {
        let whole = match self {
            Self::Number(Number::Small { units, scale: 0 }) => Some(units.into()),
            Self::Number(number) => number.scaled_digits(0, 38).and_then(|d| d.parse().ok()),
            _ => None,
        };
        whole.and_then(|whole| T::try_from(whole).ok()).ok_or_else(|| Fault::expected(what, &self))
    }

    /// The nearest `f32` or `f64`. Only their names give NaN and the infinities.
    pub(crate) fn to_float<T: std::str::FromStr + Into<f64> + Copy>(self) -> Result<T, Fault> {
        let float = match self {
            Self::Number(number) => {
                number.to_string().parse().ok().filter(|&float: &T| float.into().is_finite())
            }
            Self::Text(name @ ("NaN" | "Infinity" | "-Infinity")) => name.parse().ok(),
            _ => None,
        };
        let bits = size_of::<T>() * 8;
        float.ok_or_else(|| Fault::expected(format_args!("a {bits}-bit float"), &self))
    }

    pub(crate) fn to_text(self, what: &str) -> Result<&'a str, Fault> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(Fault::expected(what, &self)),
        }
    }

    pub(crate) fn to_bool(self) -> Result<bool, Fault> {
        match self {
            Self::Bool(flag) => Ok(flag),
            _ => Err(Fault::expected("true or false", &self)),
        }
    }

    pub(crate) fn to_uuid(self) -> Result<Uuid, Fault> {
        self.to_text("a UUID")?.parse().map_err(|_| Fault::expected("a UUID", &self))
    }

    pub(crate) fn to_array(self) -> Result<&'a [Self], Fault> {
        match self {
            Self::Array(items) => Ok(items),
            _ => Err(Fault::expected("an array", &self)),
        }
    }

    pub(crate) fn to_object(self) -> Result<&'a [(&'a str, Self)], Fault> {
        match self {
            Self::Object(members) => Ok(members),
            _ => Err(Fault::expected("an object", &self)),
        }
    }

    /// Text that spells a number, as that number; anything else as it is.
    pub(crate) fn unquoted(self) -> Self {
        match self {
            Self::Text(text) => Number::parse(text).map_or(self, Self::Number),
            _ => self,
        }
    }

    /// An object from keys and values in turn.
    pub(crate) fn from_pairs(items: &[Self], arena: &'a Arena) -> Result<Self, Fault> {
        let (pairs, []) = items.as_chunks() else {
            return Err(Fault::new("a map has a key without a value"));
        };
        let members = pairs.iter().map(|[key, value]| Ok((key.to_name(arena)?, *value)));
        members.collect_in::<Result<_, _>>(arena).map(Self::from_members)
    }

    /// How this value reads as the name of a member, in formats whose keys need not be text.
    pub(crate) fn to_name(self, arena: &'a Arena) -> Result<&'a str, Fault> {
        // A key inside a key is quoted again at each level, which doubles its backslashes.
        const MAX_COMPOSITE_KEY: usize = 65_536;
        if let Self::Text(text) = self {
            return Ok(text);
        }
        match self.to_string() {
            json if json.len() <= MAX_COMPOSITE_KEY => Ok(arena.alloc_str(&json)),
            _ => Err(Fault::new(format_args!("a map's key is over {MAX_COMPOSITE_KEY} bytes"))),
        }
    }
}

/// Either alphabet, padded or not.
pub(crate) fn from_base64(text: &str) -> Result<Vec<u8>, Fault> {
    let config =
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let alphabet = if text.contains(['-', '_']) { &URL_SAFE } else { &STANDARD };
    let bytes = GeneralPurpose::new(alphabet, config).decode(text);
    bytes.map_err(|_| Fault::expected("base64", &Value::Text(text)))
}

/// `number * 10^scale` as big-endian two's complement, if that is whole and has at most
/// `precision` digits.
pub(crate) fn unscaled_bytes(number: Number<'_>, scale: u32, precision: usize) -> Option<Vec<u8>> {
    let digits = number.scaled_digits(scale, precision.min(MAX_DECIMAL_SIZE * 2))?;
    Some(digits.parse::<BigInt>().ok()?.to_signed_bytes_be())
}
