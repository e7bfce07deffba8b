//! Transit, which layers Clojure's types and a cache of repeated names over JSON or MessagePack.

use bumpalo::collections::Vec as ArenaVec;
use uuid::Uuid;

use crate::fault::Fault;
use crate::value::Clock;
use crate::{Arena, Fields, Number, Value, edn, json, msgpack};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    Json,
    Verbose,
    MessagePack,
}

/// Opens an array that stands for a map.
pub(crate) const MAP_MARK: Value<'static> = Value::Text("^ ");

/// Cache codes have one or two digits in this base, counted from `0`.
const CODE_BASE: usize = 44;

/// How many times its own size a payload may grow by repeating cached text.
const MAX_GROWTH: usize = 200;

pub(crate) fn read<'a>(
    bytes: &'a [u8],
    encoding: Encoding,
    arena: &'a Arena,
) -> Result<Value<'a>, Fault> {
    let ground = match encoding {
        Encoding::MessagePack => msgpack::read(bytes, msgpack::Maps::TransitArrays, arena)?,
        _ => json::document(bytes, &Fields::ALL, arena).map_err(Fault::new)?.1,
    };
    Reader { cache: Vec::new(), allowance: bytes.len() * MAX_GROWTH, arena }.value(ground, false)
}

struct Reader<'a> {
    cache: Vec<&'a str>,
    allowance: usize,
    arena: &'a Arena,
}

impl<'a> Reader<'a> {
    fn value(&mut self, ground: Value<'a>, is_key: bool) -> Result<Value<'a>, Fault> {
        match ground {
            Value::Text(text) => self.cached(text, is_key).and_then(|text| self.scalar(text)),
            Value::Array([first, rest @ ..]) if *first == MAP_MARK => self.sequence(rest, true),
            Value::Array(items) => self.sequence(items, false),
            Value::Object(members) => {
                let flat = members.iter().flat_map(|(name, member)| [Value::Text(name), *member]);
                self.sequence(ArenaVec::from_iter_in(flat, self.arena).into_bump_slice(), true)
            }
            _ => Ok(ground),
        }
    }

    /// An array, a map's keys and values in turn, or a tag and what it tags.
    fn sequence(&mut self, items: &[Value<'a>], is_map: bool) -> Result<Value<'a>, Fault> {
        let mut values = ArenaVec::with_capacity_in(items.len(), self.arena);
        if let [Value::Text(first), second] = items {
            let first = self.cached(first, is_map)?;
            if let Some(tag) = first.strip_prefix("~#") {
                return self.value(*second, false).and_then(|inner| self.tagged(tag, inner));
            }
            values.push(self.scalar(first)?);
        }
        for (index, item) in items.iter().enumerate().skip(values.len()) {
            values.push(self.value(*item, is_map && index % 2 == 0)?);
        }
        match is_map {
            true => Value::from_pairs(&values, self.arena),
            false => Ok(Value::Array(values.into_bump_slice())),
        }
    }

    /// Resolves a cache code, or remembers `text` where a writer would have.
    fn cached(&mut self, text: &'a str, is_key: bool) -> Result<&'a str, Fault> {
        if let Some(code) = text.strip_prefix('^').filter(|code| (1..=2).contains(&code.len())) {
            let index = code
                .bytes()
                .fold(0, |n, digit| n * CODE_BASE + usize::from(digit.wrapping_sub(b'0')));
            let text = *self
                .cache
                .get(index)
                .ok_or_else(|| Fault::new("a cache code refers to nothing"))?;
            let excess =
                || Fault::new(format_args!("its cache makes it over {MAX_GROWTH} times as large"));
            self.allowance = self.allowance.checked_sub(text.len()).ok_or_else(excess)?;
            return Ok(text);
        }
        let is_name = is_key || ["~:", "~$", "~#"].iter().any(|prefix| text.starts_with(prefix));
        if is_name && text.encode_utf16().nth(3).is_some() {
            if self.cache.len() == CODE_BASE * CODE_BASE {
                self.cache.clear();
            }
            self.cache.push(text);
        }
        Ok(text)
    }

    fn scalar(&self, text: &'a str) -> Result<Value<'a>, Fault> {
        let Some((tag, rest)) =
            text.strip_prefix('~').and_then(|tagged| tagged.split_at_checked(1))
        else {
            return Ok(Value::Text(text));
        };
        let number = || {
            Number::parse(rest)
                .map(Value::Number)
                .ok_or_else(|| Fault::new("a number is malformed"))
        };
        Ok(match (tag, rest) {
            ("~" | "^" | "`", _) => Value::Text(&text[1..]),
            (":" | "$" | "u" | "t" | "r" | "c" | "b", _) | ("z", "NaN") => Value::Text(rest),
            ("z", "INF") => f64::INFINITY.into(),
            ("z", "-INF") => f64::NEG_INFINITY.into(),
            ("_", _) => Value::Null,
            ("?", _) => Value::Bool(rest == "t"),
            ("i" | "n" | "d" | "f", _) => number()?,
            ("m", _) => self.tagged("m", number()?)?,
            _ => Value::Text(text),
        })
    }

    fn tagged(&self, tag: &str, inner: Value<'a>) -> Result<Value<'a>, Fault> {
        Ok(match (tag, inner) {
            ("'" | "set" | "list", _) => inner,
            ("cmap", Value::Array(pairs)) => Value::from_pairs(pairs, self.arena)?,
            ("m", _) => Clock::Instant(3).show(
                inner.to_whole("").map_err(|_| Fault::new("a time is malformed"))?,
                self.arena,
            ),
            ("u", Value::Array([Value::Number(high), Value::Number(low)]))
                if let Some((high, low)) = high.to_i64().zip(low.to_i64()) =>
            {
                Value::uuid(Uuid::from_u64_pair(high as u64, low as u64), self.arena)
            }
            _ => Value::object([(&*self.arena.alloc_str(&format!("#{tag}")), inner)], self.arena),
        })
    }
}

/// Names become keywords. Cache codes are optional for a writer, and none are written.
pub(crate) fn write(value: Value<'_>, encoding: Encoding) -> Result<Vec<u8>, Fault> {
    let arena = &Arena::new();
    let ground = match (value, ground(value, encoding, arena)) {
        (Value::Array(_) | Value::Object(_), ground) => ground,
        (_, scalar) if encoding == Encoding::Verbose => Value::object([("~#'", scalar)], arena),
        (_, scalar) => Value::Array(arena.alloc([Value::Text("~#'"), scalar])),
    };
    match encoding {
        Encoding::MessagePack => msgpack::write(ground),
        _ => Ok(ground.to_string().into()),
    }
}

fn ground<'a>(value: Value<'a>, encoding: Encoding, arena: &'a Arena) -> Value<'a> {
    const EXACT_IN_JAVASCRIPT: u64 = 1 << 53;
    let tagged =
        |tag: &str, text: &dyn std::fmt::Display| &*arena.alloc_str(&format!("~{tag}{text}"));
    let escaped =
        |text: &'a str| if text.starts_with(['~', '^', '`']) { tagged("", &text) } else { text };
    match value {
        Value::Text(text) => Value::Text(escaped(text)),
        Value::Number(number) if number.is_integer() => match number.to_i64() {
            Some(n)
                if encoding == Encoding::MessagePack || n.unsigned_abs() < EXACT_IN_JAVASCRIPT =>
            {
                value
            }
            Some(_) => Value::Text(tagged("i", &number)),
            None => Value::Text(tagged("n", &number)),
        },
        Value::Number(number) if !number.fits_double() => Value::Text(tagged("f", &number)),
        Value::Array(items) => Value::Array(
            arena.alloc_slice_fill_iter(items.iter().map(|item| ground(*item, encoding, arena))),
        ),
        Value::Object(members) => {
            let members = members.iter().map(|(name, member)| {
                let key = if edn::is_keyword(name) { tagged(":", name) } else { escaped(name) };
                (key, ground(*member, encoding, arena))
            });
            if encoding != Encoding::Json {
                return Value::object(members, arena);
            }
            let flat = members.flat_map(|(key, member)| [Value::Text(key), member]);
            Value::Array(
                ArenaVec::from_iter_in([MAP_MARK].into_iter().chain(flat), arena).into_bump_slice(),
            )
        }
        _ => value,
    }
}
