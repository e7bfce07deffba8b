//! Exact decimal arithmetic: in 128 bits where that is enough, and at any size otherwise.

use bigdecimal::{BigDecimal, RoundingMode, Zero};
use ksift_formats::{Arena, Number};

use crate::Limit;
use crate::kjq::ast::Operator;

/// The most digits on each side of the point. Every double fits; `1e999999999 + 1` would take a
/// gigabyte to write out.
const MAX_DIGITS: i64 = 1000;
/// The least precision of a quotient that does not end, as in IEEE 754's decimal128.
const QUOTIENT_DIGITS: u64 = 34;

/// `units / 10^scale`
type Small = (i128, u32);

/// `None` for a division by zero.
pub(super) fn apply<'a>(
    left: Number<'_>,
    operator: Operator,
    right: Number<'_>,
    arena: &'a Arena,
) -> Result<Option<Number<'a>>, Limit> {
    if let Some((left, right)) = small(left).zip(small(right))
        && let Some((units, scale)) = apply_small(left, operator, right)
        && let Ok(units) = i64::try_from(units)
        && scale <= Number::MAX_SCALE.into()
    {
        return Ok(Some(Number::Small { units, scale: scale as u8 }));
    }
    let (left, right) = (big(left)?, big(right)?);
    let result = match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide | Operator::Remainder if right.is_zero() => return Ok(None),
        Operator::Divide => {
            (&left / right).with_prec(QUOTIENT_DIGITS.max(left.digits())).normalized()
        }
        Operator::Remainder => left % right,
    };
    Ok(stored(&result.to_plain_string(), arena))
}

/// `None` where the answer needs more digits.
fn apply_small((a, a_scale): Small, operator: Operator, (b, b_scale): Small) -> Option<Small> {
    let scale = a_scale.max(b_scale);
    let (left, right) = (a * 10_i128.pow(scale - a_scale), b * 10_i128.pow(scale - b_scale));
    match operator {
        Operator::Add => Some((left + right, scale)),
        Operator::Subtract => Some((left - right, scale)),
        Operator::Multiply => Some((a * b, a_scale + b_scale)),
        Operator::Remainder => Some((left.checked_rem(right)?, scale)),
        Operator::Divide => (0..=Number::MAX_SCALE.into()).find_map(|scale| {
            let dividend = left.checked_mul(10_i128.pow(scale))?;
            (dividend.checked_rem(right)? == 0).then(|| (dividend / right, scale))
        }),
    }
}

pub(super) fn round<'a>(
    number: Number<'a>,
    mode: RoundingMode,
    arena: &'a Arena,
) -> Result<Number<'a>, Limit> {
    let Some((units, scale)) = small(number) else {
        let whole = big(number)?.with_scale_round(0, mode);
        return Ok(stored(&whole.to_plain_string(), arena).unwrap_or(number));
    };
    let one = 10_i128.pow(scale);
    let whole = match mode {
        RoundingMode::Floor => units.div_euclid(one),
        RoundingMode::Ceiling => -(-units).div_euclid(one),
        _ => units / one,
    };
    Ok((whole as i64).into())
}

pub(super) fn abs<'a>(number: Number<'a>, arena: &'a Arena) -> Number<'a> {
    match number {
        Number::Small { units, scale } if units != i64::MIN => {
            Number::Small { units: units.abs(), scale }
        }
        _ => stored(number.to_string().trim_start_matches('-'), arena).unwrap_or(number),
    }
}

/// Reads a number as JSON writes it, or as people do: `+5`, `007`, `.5`, with spacing around it.
pub(super) fn parse<'a>(text: &'a str, arena: &'a Arena) -> Option<Number<'a>> {
    Number::parse(text).or_else(|| {
        let text = text.trim();
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return None;
        }
        let sign = if text.starts_with('-') { "-" } else { "" };
        let digits = unsigned.trim_start_matches('0');
        let zero = if digits.starts_with(|c: char| c.is_ascii_digit()) { "" } else { "0" };
        stored(&[sign, zero, digits].concat(), arena)
    })
}

fn stored<'a>(digits: &str, arena: &'a Arena) -> Option<Number<'a>> {
    Number::parse(arena.alloc_str(digits))
}

fn small(number: Number<'_>) -> Option<Small> {
    match number {
        Number::Small { units, scale } => Some((units.into(), scale.into())),
        Number::Float(_) => small(Number::parse(&number.to_string())?),
        Number::Digits(_) => None,
    }
}

fn big(number: Number<'_>) -> Result<BigDecimal, Limit> {
    let digits = Some(number.to_string()).filter(|digits| digits.len() as i64 <= 3 * MAX_DIGITS);
    let parsed = digits.and_then(|digits| digits.parse::<BigDecimal>().ok());
    let within_limit = |number: &BigDecimal| {
        let decimals = number.fractional_digit_count();
        decimals <= MAX_DIGITS && (number.digits() as i64).saturating_sub(decimals) <= MAX_DIGITS
    };
    parsed.filter(within_limit).ok_or(Limit::Digits)
}
