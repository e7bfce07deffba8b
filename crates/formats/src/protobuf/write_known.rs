//! Writes the well-known types from their JSON forms.

use super::{Known, Message, Protobuf};
use crate::fault::Fault;
use crate::value::{Clock, unscaled_bytes};
use crate::{Arena, Number, Value};

const NANOS_IN_A_SECOND: i128 = 1_000_000_000;

impl Protobuf {
    /// Gives `None` when the message is to be written field by field.
    pub(super) fn write_known(
        &self,
        message: &Message,
        value: Value<'_>,
        depth: usize,
    ) -> Result<Option<Vec<u8>>, Fault> {
        let arena = &Arena::new();
        let time = |seconds, nanos| {
            vec![(0, Value::whole(seconds, arena)), (1, Value::whole(nanos, arena))]
        };
        let fields = match (message.known, value) {
            (Some(Known::Wrapper), _) => vec![(0, value)],
            (Some(Known::Value), Value::Null) => vec![(0, value)],
            (Some(Known::Value), Value::Number(_)) => vec![(1, value)],
            (Some(Known::Value), Value::Text(_) | Value::Bytes(_)) => vec![(2, value)],
            (Some(Known::Value), Value::Bool(_)) => vec![(3, value)],
            (Some(Known::Value), Value::Object(_)) => vec![(4, value)],
            (Some(Known::Value), Value::Array(_)) => vec![(5, value)],
            (Some(Known::Any), Value::Object([_, ..])) => {
                let payload = self.any_payload(value, depth, arena)?;
                vec![(0, value.get("@type")), (1, payload)]
            }
            (None | Some(Known::Any), _) | (_, Value::Object(_)) => return Ok(None),
            (Some(Known::Timestamp), _) => {
                let nanos = Clock::Instant(9).count(value.to_text("an ISO 8601 time")?)?;
                time(nanos.div_euclid(NANOS_IN_A_SECOND), nanos.rem_euclid(NANOS_IN_A_SECOND))
            }
            (Some(Known::Duration), _) => {
                let seconds =
                    value.to_text("text like 1.5s")?.strip_suffix('s').and_then(Number::parse);
                let nanos = seconds.and_then(|s| s.scaled_digits(9, 30)?.parse::<i128>().ok());
                let nanos = nanos.ok_or_else(|| Fault::expected("text like 1.5s", &value))?;
                time(nanos / NANOS_IN_A_SECOND, nanos % NANOS_IN_A_SECOND)
            }
            (Some(Known::FieldMask), _) => {
                let paths = value.to_text("paths separated by commas")?.split_terminator(',');
                let paths = Vec::from_iter(paths.map(Value::Text));
                vec![(0, Value::Array(arena.alloc_slice_copy(&paths)))]
            }
            (Some(Known::Decimal), _) => {
                decimal(value, arena).ok_or_else(|| Fault::expected("a decimal number", &value))?
            }
        };
        let mut out = Vec::new();
        for (place, value) in fields {
            self.write_field(&message.fields[place], value, depth, &mut out)?;
        }
        Ok(Some(out))
    }

    /// The bytes inside an `Any`, as base64.
    fn any_payload<'a>(
        &self,
        any: Value<'a>,
        depth: usize,
        arena: &'a Arena,
    ) -> Result<Value<'a>, Fault> {
        let url =
            any.get("@type").to_text("a type's URL").map_err(|fault| fault.in_field("@type"))?;
        let members = any.to_object()?.iter().copied().filter(|(name, _)| *name != "@type");
        let (members, inner) = (Value::object(members, arena), any.get("value"));
        let bytes = match self.message_at_url(url) {
            Some(message) if self.messages[message].known.is_none() => {
                self.write(message, members, depth)?
            }
            Some(message) => self.write(message, inner, depth)?,
            None if matches!(members, Value::Object([("value", _)])) => return Ok(inner),
            None => {
                let advice = "give its bytes in base64 as \"value\"";
                return Err(Fault::new(format_args!("the schema has no type {url}: {advice}")));
            }
        };
        Ok(Value::base64(&bytes, arena))
    }
}

/// The unscaled value, precision and scale that keep the digits as typed.
fn decimal<'a>(value: Value<'_>, arena: &'a Arena) -> Option<Vec<(usize, Value<'a>)>> {
    let Value::Number(number) = value.unquoted() else { return None };
    let text = number.to_string();
    let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i64);
    let scale = u32::try_from(places.checked_sub(power.parse().ok()?)?.max(0)).ok()?;
    let unscaled = unscaled_bytes(number, scale, usize::MAX)?;
    let precision = number.scaled_digits(scale, usize::MAX)?.trim_start_matches('-').len() as i64;
    let values = [Value::base64(&unscaled, arena), precision.into(), i64::from(scale).into()];
    Some(values.into_iter().enumerate().collect())
}
