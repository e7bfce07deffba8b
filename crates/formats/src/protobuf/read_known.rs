//! Shows the well-known types in their JSON forms.

use std::ops::Range;

use super::read::Reader;
use super::scan::Occurrence;
use super::wire::Raw;
use super::{Known, Message};
use crate::cursor::utf8;
use crate::fault::{Fault, deeper};
use crate::sink::Sink;
use crate::value::Clock;
use crate::{Arena, Fields, Value};

impl<'a, S: Sink<'a>> Reader<'a, '_, S> {
    /// Returns false when the message has no form of its own, or its values do not fit that form.
    #[inline]
    pub fn known(
        &mut self,
        message: &Message,
        found: Range<usize>,
        fields: &Fields,
        depth: usize,
    ) -> Result<bool, Fault> {
        let Some(known) = message.known else { return Ok(false) };
        let mut rest = found.clone();
        let [first, second, third] = [0, 1, 2].map(|at| self.last(self.next_values(at, &mut rest)));
        let (seconds, nanos, arena) = (first.bits as i64, second.bits as i32, self.sink.arena());
        let value = match known {
            Known::Any if first.bytes.is_empty() && second.bytes.is_empty() => {
                Some(Value::Object(&[]))
            }
            Known::Any => {
                return self.any(utf8(first.bytes)?, second, fields, depth).map(|()| true);
            }
            Known::Value if found.is_empty() => Some(Value::Null),
            Known::Wrapper | Known::Value => {
                let place = found.clone().next().map_or(0, |at| self.stack[at].place);
                return self.field(&message.fields[place], found, fields, depth).map(|()| true);
            }
            Known::Timestamp => Clock::instant(seconds, nanos, arena),
            Known::Duration => duration(seconds, nanos, arena),
            Known::Decimal => Value::decimal(first.bytes, (third.bits as i32).into(), arena),
            Known::FieldMask => {
                let paths = Vec::from_iter(found.map(|at| self.stack[at].raw.bytes));
                Some(Value::Text(arena.alloc_str(utf8(&paths.join(&b','))?)))
            }
        };
        Ok(value.map(|value| self.sink.value(value)).is_some())
    }

    /// Expands the payload if its type is known and it is sound; otherwise keeps its bytes.
    fn any(
        &mut self,
        url: &'a str,
        raw: Raw<'a>,
        fields: &Fields,
        depth: usize,
    ) -> Result<(), Fault> {
        let schema = self.schema;
        let open = self.sink.open_object();
        self.sink.key("@type");
        self.sink.value(Value::Text(url));
        let payload = self.stack.len()..self.stack.len() + 1;
        self.stack.push(Occurrence { place: 0, raw });
        match schema.message_at_url(url).filter(|m| schema.check(*m, raw.bytes, depth).is_ok()) {
            Some(message) if schema.messages[message].known.is_none() => {
                let (message, depth) = (&schema.messages[message], deeper(depth)?);
                let found = schema.scan(message, payload, fields, depth, &mut self.stack)?;
                self.members(message, found, fields, depth)?;
            }
            Some(message) => {
                self.sink.key("value");
                self.message(message, payload, &Fields::ALL, depth)?;
            }
            None => {
                self.sink.key("value");
                self.sink.value(Value::base64(raw.bytes, self.sink.arena()));
            }
        }
        self.sink.close_object(open);
        Ok(())
    }
}

fn duration(seconds: i64, nanos: i32, arena: &Arena) -> Option<Value<'_>> {
    let signs_differ = seconds.signum() * i64::from(nanos.signum()) < 0;
    if signs_differ || nanos.unsigned_abs() >= 1_000_000_000 {
        return None;
    }
    let sign = if seconds < 0 || nanos < 0 { "-" } else { "" };
    let fraction = format!(".{:09}", nanos.unsigned_abs());
    let fraction =
        if nanos == 0 { "" } else { &fraction[..=usize::from(Clock::digits_for(nanos))] };
    Some(Value::Text(arena.alloc_str(&format!("{sign}{}{fraction}s", seconds.unsigned_abs()))))
}
