//! Text that a terminal shows and does not obey.

/// The escape to show in place of `character`, if it would move the cursor, start a control
/// sequence or reorder the text around it.
#[inline]
pub fn escape(character: char) -> Option<String> {
    let reorders = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (character.is_control() || reorders).then(|| character.escape_default().to_string())
}

pub fn text(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match escape(character) {
            Some(escape) => shown.push_str(&escape),
            None => shown.push(character),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_escapes_and_other_text_stays() {
        assert_eq!(
            text("a\x1b[2J\u{9b}\r\n\u{202e}Köln \\ 日本"),
            r"a\u{1b}[2J\u{9b}\r\n\u{202e}Köln \ 日本"
        );
    }
}
