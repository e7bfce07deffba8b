//! Part of a record as styled text, which can be cut down to the place that matched.

use std::fmt::Write;
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use base64::prelude::{BASE64_STANDARD, Engine};
use indicatif::DecimalBytes;
use ksift_filter::Matcher;
use ksift_formats::{Body, Decoded};
use unicode_width::UnicodeWidthChar;

use super::inert;

pub const QUIET: Style = Style::new().dimmed();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
const MATCH: Style = AnsiColor::Red.on_default().bold();
const PLAIN: Style = Style::new();
/// A cut that hides more than this many bytes says how many there are.
const SIZE_NOTED_FROM: usize = 4096;

#[derive(Default)]
pub struct Line {
    /// As it came from the record: it is made inert when it is written.
    text: String,
    /// In order, and apart.
    styles: Vec<(Range<usize>, Style)>,
}

impl Line {
    pub fn push(&mut self, text: &str, style: Style) {
        self.styles.push((self.text.len()..self.text.len() + text.len(), style));
        self.text.push_str(text);
    }

    /// With a `matcher`, its matches stand out.
    pub fn push_searched(&mut self, text: &str, matcher: Option<&Matcher>) {
        let start = self.text.len();
        let matches = matcher.map(|matcher| matcher.highlights(text)).unwrap_or_default();
        self.styles.extend(
            matches.into_iter().map(|place| (start + place.start..start + place.end, MATCH)),
        );
        self.text.push_str(text);
    }

    pub fn push_text(&mut self, text: Option<&str>, matcher: Option<&Matcher>) {
        match text {
            None => self.push("<null>", QUIET),
            Some("") => self.push("<empty>", QUIET),
            Some(text) => self.push_searched(text, matcher),
        }
    }

    /// Null, empty, binary and undecodable each look different from any text that says so.
    pub fn push_part(&mut self, decoded: &Decoded<'_>, matcher: Option<&Matcher>) {
        match &decoded.body {
            Body::Null => self.push_text(None, matcher),
            Body::Text(text) => self.push_text(Some(text), matcher),
            Body::Json(_) => {
                let mut json = Vec::new();
                decoded.write_json(&mut json);
                self.push_searched(&String::from_utf8_lossy(&json), matcher);
            }
            Body::Bytes(bytes) => {
                self.push("<base64> ", QUIET);
                self.push(&BASE64_STANDARD.encode(bytes), PLAIN);
            }
            Body::Undecodable { bytes, error } => {
                self.push(&format!("<undecodable: {error}> "), WARNING);
                self.push_searched(&String::from_utf8_lossy(bytes), matcher);
            }
        }
    }

    /// Writes at most `columns` of it, from a little before the first match if that would not show
    /// otherwise. Each cut is marked. Gives the columns used.
    pub fn write(&self, columns: usize, colour: bool, out: &mut String) -> usize {
        let mut shown = 0..self.fit(0, columns);
        if shown.end == self.text.len() {
            return self.write_part(shown, colour, out);
        }
        let size = DecimalBytes(self.text.len() as u64);
        let cut = if self.text.len() >= SIZE_NOTED_FROM && columns >= 40 {
            format!("… <{size} in all>")
        } else {
            "…".to_owned()
        };
        let room = columns.saturating_sub(cut.chars().count());
        shown.end = self.fit(0, room);
        if let Some((first, _)) = self.styles.iter().find(|(_, style)| *style == MATCH)
            && first.end > shown.end
        {
            let before = self.text[..first.start].char_indices().rev().take(room / 3).last();
            shown.start = before.map_or(first.start, |(place, _)| place);
            shown.end = self.fit(shown.start, room.saturating_sub(usize::from(shown.start > 0)));
        }
        let lead = if shown.start > 0 { "…" } else { "" };
        let trail = if shown.end < self.text.len() || cut.len() > "…".len() { &cut } else { "" };
        paint(lead, QUIET, colour, out)
            + self.write_part(shown, colour, out)
            + paint(trail, QUIET, colour, out)
    }

    /// Where the text from `start` has filled `columns`.
    fn fit(&self, start: usize, columns: usize) -> usize {
        let mut used = 0;
        let mut characters = self.text[start..].char_indices();
        // Characters of no width count for a little, so that a million of them do not all fit.
        let beyond = characters.find(|&(_, character)| {
            used += (width(character) * 8).max(1);
            used / 8 > columns
        });
        beyond.map_or(self.text.len(), |(place, _)| start + place)
    }

    fn write_part(&self, shown: Range<usize>, colour: bool, out: &mut String) -> usize {
        let (mut position, mut used) = (shown.start, 0);
        for (place, style) in self
            .styles
            .iter()
            .filter(|(place, _)| place.end > shown.start && place.start < shown.end)
        {
            let place = place.start.max(shown.start)..place.end.min(shown.end);
            used += paint(&self.text[position..place.start], PLAIN, colour, out);
            used += paint(&self.text[place.clone()], *style, colour, out);
            position = place.end;
        }
        used + paint(&self.text[position..shown.end], PLAIN, colour, out)
    }
}

fn width(character: char) -> usize {
    inert::escape(character).map_or_else(|| character.width().unwrap_or(0), |escape| escape.len())
}

/// Writes `text` inert, and gives the columns that it takes.
pub fn paint(text: &str, style: Style, colour: bool, out: &mut String) -> usize {
    let style = if colour && !text.is_empty() { style } else { PLAIN };
    _ = write!(out, "{style}{}{style:#}", inert::text(text));
    text.chars().map(width).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(text: &str, matched: Option<Range<usize>>, columns: usize) -> String {
        let line = Line {
            text: text.to_owned(),
            styles: matched.map(|place| (place, MATCH)).into_iter().collect(),
        };
        let mut out = String::new();
        assert!(line.write(columns, false, &mut out) <= columns);
        out
    }

    #[test]
    fn a_long_line_is_cut_around_its_first_match() {
        let text = "0123456789abcdefghijNEEDLEklmnopqrstuvwxyz";
        assert_eq!(written(text, None, 42), text);
        assert_eq!(written(text, None, 10), "012345678…");
        assert_eq!(written(text, Some(20..26), 16), "…fghijNEEDLEklm…");
    }

    #[test]
    fn wide_and_escaped_characters_count_as_they_show() {
        assert_eq!(written("日本語日本語", None, 8), "日本語…");
        assert_eq!(written("ab\x1bcdef", None, 6), "ab…");
    }

    #[test]
    fn a_large_cut_says_how_large() {
        assert!(written(&"x".repeat(20_000_000), None, 50).ends_with("xx… <20.00 MB in all>"));
    }
}
