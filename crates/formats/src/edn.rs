//! EDN, Clojure's data notation. Keywords and symbols read as text, and lists and sets as arrays.

use bumpalo::collections::{String as ArenaString, Vec as ArenaVec};

use crate::fault::{Fault, deeper};
use crate::{Arena, DecodeError, Number, Value};

/// Reads one whole value.
pub fn parse_edn<'a>(text: &'a str, arena: &'a Arena) -> Result<Value<'a>, DecodeError> {
    read(text, arena).map_err(|fault| DecodeError::malformed(format_args!("not EDN: {fault}")))
}

/// Appends `value` on one line.
pub fn write_edn(value: Value<'_>, out: &mut Vec<u8>) {
    out.extend(write(value));
}

pub(crate) fn read<'a>(text: &'a str, arena: &'a Arena) -> Result<Value<'a>, Fault> {
    let mut reader = Reader { rest: text, arena };
    let value = reader.value(0).and_then(|value| match reader.peek(0)? {
        None => Ok(value),
        Some(_) => Err(Fault::new("more follows the end of the value")),
    });
    value.map_err(|fault| {
        Fault::new(format_args!("at byte {}: {fault}", text.len() - reader.rest.len()))
    })
}

struct Reader<'a> {
    rest: &'a str,
    arena: &'a Arena,
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == ','
}

fn ends_early() -> Fault {
    Fault::new("it ends too early")
}

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next_char(&mut self) -> Result<char, Fault> {
        let first = self.rest.chars().next().ok_or_else(ends_early)?;
        self.rest = &self.rest[first.len_utf8()..];
        Ok(first)
    }

    /// The next character that is not space, a comment or a discarded value.
    fn peek(&mut self, depth: usize) -> Result<Option<char>, Fault> {
        loop {
            self.rest = self.rest.trim_start_matches(is_space);
            if self.eat(";") {
                self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
            } else if self.eat("#_") {
                self.value(deeper(depth)?)?;
            } else {
                return Ok(self.rest.chars().next());
            }
        }
    }

    fn token(&mut self) -> &'a str {
        let end = self.rest.find(|c| is_space(c) || "()[]{}\";\\".contains(c));
        let (token, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        token
    }

    fn value(&mut self, depth: usize) -> Result<Value<'a>, Fault> {
        let first = self.peek(depth)?.ok_or_else(ends_early)?;
        if !"\"([{#\\".contains(first) {
            return atom(self.token(), self.arena);
        }
        match self.next_char()? {
            '"' => self.string(),
            '(' => self.items(")", depth).map(Value::Array),
            '[' => self.items("]", depth).map(Value::Array),
            '{' => Value::from_pairs(self.items("}", depth)?, self.arena),
            '#' => self.dispatch(depth),
            _ => self.character(),
        }
    }

    fn items(&mut self, close: &str, depth: usize) -> Result<&'a [Value<'a>], Fault> {
        let (mut items, depth) = (ArenaVec::new_in(self.arena), deeper(depth)?);
        while self.peek(depth).map(|_| !self.eat(close))? {
            items.push(self.value(depth)?);
        }
        Ok(items.into_bump_slice())
    }

    /// Whatever begins with `#`.
    fn dispatch(&mut self, depth: usize) -> Result<Value<'a>, Fault> {
        if self.eat("{") {
            return self.items("}", depth).map(Value::Array);
        }
        let (tag, arena) = (self.token(), self.arena);
        match tag {
            "#NaN" => return Ok(f64::NAN.into()),
            "#Inf" => return Ok(f64::INFINITY.into()),
            "#-Inf" => return Ok(f64::NEG_INFINITY.into()),
            _ if !tag.starts_with(|c: char| c.is_alphabetic() || c == ':') => {
                return Err(Fault::new("expected a tag after #"));
            }
            _ => {}
        }
        Ok(match (tag.strip_prefix(':'), self.value(deeper(depth)?)?) {
            (Some(namespace), Value::Object(members)) if namespace.len() <= MAX_NAMESPACE => {
                let qualify = |name: &'a str| match name.split_once('/') {
                    Some(("_", bare)) => bare,
                    Some(_) => name,
                    None => arena.alloc_str(&format!("{namespace}/{name}")),
                };
                Value::object(members.iter().map(|(name, value)| (qualify(name), *value)), arena)
            }
            (Some(_), _) => return Err(Fault::new("expected a namespace and a map")),
            (None, text @ Value::Text(_)) if tag == "inst" || tag == "uuid" => text,
            (None, inner) => Value::object([(&*arena.alloc_str(&format!("#{tag}")), inner)], arena),
        })
    }

    fn string(&mut self) -> Result<Value<'a>, Fault> {
        let mut units = Vec::new();
        loop {
            let c = match self.next_char()? {
                '"' => break,
                '\\' => match self.next_char()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'b' => '\u{8}',
                    'f' => '\u{c}',
                    itself @ ('"' | '\\') => itself,
                    'u' => {
                        let (digits, rest) =
                            self.rest.split_at_checked(4).ok_or_else(ends_early)?;
                        units.push(
                            u16::from_str_radix(digits, 16)
                                .map_err(|_| Fault::new("unknown escape"))?,
                        );
                        self.rest = rest;
                        continue;
                    }
                    _ => return Err(Fault::new("unknown escape")),
                },
                c => c,
            };
            units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
        }
        let chars = char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER));
        Ok(Value::Text(ArenaString::from_iter_in(chars, self.arena).into_bump_str()))
    }

    fn character(&mut self) -> Result<Value<'a>, Fault> {
        let c = match (self.next_char()?, self.token()) {
            (c, "") => Some(c),
            ('n', "ewline") => Some('\n'),
            ('r', "eturn") => Some('\r'),
            ('s', "pace") => Some(' '),
            ('t', "ab") => Some('\t'),
            ('b', "ackspace") => Some('\u{8}'),
            ('f', "ormfeed") => Some('\u{c}'),
            ('u', digits) => u32::from_str_radix(digits, 16).ok().and_then(char::from_u32),
            _ => None,
        };
        let c = c.ok_or_else(|| Fault::new("unknown character name"))?;
        Ok(Value::Text(self.arena.alloc_str(c.encode_utf8(&mut [0; 4]))))
    }
}

/// A map's namespace is copied into each of its keys.
const MAX_NAMESPACE: usize = 256;

fn atom<'a>(token: &'a str, arena: &'a Arena) -> Result<Value<'a>, Fault> {
    let is_numeric = token.trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit());
    Ok(match token {
        "" | ":" => return Err(Fault::new("expected a value")),
        "nil" => Value::Null,
        "true" | "false" => Value::Bool(token == "true"),
        // A ratio has no exact decimal, so it stays text.
        _ if is_numeric && !token.contains('/') => {
            let digits = token.trim_start_matches('+').trim_end_matches(['N', 'M']);
            let digits =
                if digits.ends_with('.') { arena.alloc_str(&format!("{digits}0")) } else { digits };
            Value::Number(Number::parse(digits).ok_or_else(|| Fault::new("a number is malformed"))?)
        }
        _ => Value::Text(token.strip_prefix(':').unwrap_or(token)),
    })
}

/// Whether a member's name can be written as a keyword, as Clojure programs expect.
pub(crate) fn is_keyword(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.?!*+".contains(c))
    };
    name.splitn(2, '/').all(is_part)
}

pub(crate) fn write(value: Value<'_>) -> Vec<u8> {
    text_of(value).into()
}

fn text_of(value: Value<'_>) -> String {
    match value {
        Value::Null => "nil".to_owned(),
        Value::Number(number) if number.is_integer() && number.to_i64().is_none() => {
            format!("{number}N")
        }
        Value::Number(number) if !number.is_integer() && !number.fits_double() => {
            format!("{number}M")
        }
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().copied().map(text_of)).join(" "))
        }
        Value::Object(members) => {
            let members = members.iter().map(|(name, member)| match is_keyword(name) {
                true => format!(":{name} {}", text_of(*member)),
                false => format!("{} {}", Value::Text(name), text_of(*member)),
            });
            format!("{{{}}}", Vec::from_iter(members).join(", "))
        }
        Value::Bool(_) | Value::Number(_) | Value::Text(_) | Value::Bytes(_) => value.to_string(),
    }
}
