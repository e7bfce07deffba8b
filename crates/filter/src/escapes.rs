//! JSON escapes in running text, where they must be found by their place.

use std::ops::Range;

/// The characters that have an escape of two bytes, each with its second byte.
pub(crate) const SHORT: [(char, u8); 8] = [
    ('"', b'"'),
    ('\\', b'\\'),
    ('/', b'/'),
    ('\u{8}', b'b'),
    ('\u{c}', b'f'),
    ('\n', b'n'),
    ('\r', b'r'),
    ('\t', b't'),
];

/// The character that the escape at the start of `bytes` spells, and the escape's length.
#[inline]
pub(crate) fn read(bytes: &[u8]) -> Option<(char, usize)> {
    let Some(first) = code_unit(bytes) else {
        let [b'\\', letter, ..] = bytes else { return None };
        return SHORT
            .iter()
            .find(|(_, known)| known == letter)
            .map(|&(character, _)| (character, 2));
    };
    if let Some(character) = char::from_u32(first.into()) {
        return Some((character, 6));
    }
    let pair =
        code_unit(&bytes[6..]).and_then(|second| char::decode_utf16([first, second]).next()?.ok());
    Some(pair.map_or((char::REPLACEMENT_CHARACTER, 6), |character| (character, 12)))
}

#[inline]
fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.strip_prefix(br"\u")?.get(..4)?;
    digits
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// The place and the character of each escape in `text`.
pub(crate) fn find_all(text: &str) -> impl Iterator<Item = (Range<usize>, char)> {
    let bytes = text.as_bytes();
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            // Escapes come in runs, where a look at one byte beats setting up a search.
            if bytes.get(from) != Some(&b'\\') {
                from += memchr::memchr(b'\\', &bytes[from..])?;
            }
            let start = from;
            let escape = read(&bytes[start..]);
            from += escape.map_or(1, |(_, length)| length);
            if let Some((character, _)) = escape {
                return Some((start..from, character));
            }
        }
    })
}

/// `text` with its escapes resolved, if it has any. `buffer` holds the result.
pub(crate) fn resolve<'a>(text: &str, buffer: &'a mut String) -> Option<&'a str> {
    buffer.clear();
    let mut copied = 0;
    for (place, character) in find_all(text) {
        buffer.push_str(&text[copied..place.start]);
        buffer.push(character);
        copied = place.end;
    }
    (copied > 0).then(|| {
        buffer.push_str(&text[copied..]);
        buffer.as_str()
    })
}

/// Turns rising places in the resolved form of `text` into places in `text` itself.
pub(crate) fn unresolver(text: &str) -> impl FnMut(usize) -> usize {
    let mut escapes = find_all(text).peekable();
    let mut saved = 0;
    move |resolved| {
        while let Some((place, character)) =
            escapes.next_if(|(place, _)| place.start < resolved + saved)
        {
            saved += place.len() - character.len_utf8();
        }
        resolved + saved
    }
}
