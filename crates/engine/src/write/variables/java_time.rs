//! The letters of Java's `DateTimeFormatter`, with English names.

use jiff::Zoned;

/// Whether it fails does not depend on `time`.
pub(super) fn format(pattern: &str, time: &Zoned) -> Result<String, String> {
    let (mut shown, mut rest, mut is_quoted) = (String::new(), pattern, false);
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            '\'' if rest.starts_with("''") => {
                shown.push('\'');
                length = 2;
            }
            '\'' => is_quoted = !is_quoted,
            letter if letter.is_ascii_alphabetic() && !is_quoted => {
                length = rest.len() - rest.trim_start_matches(letter).len();
                shown += &field(letter, length, time).ok_or_else(|| {
                    let letters = &rest[..length];
                    format!(
                        "`{letters}` is no date field: put text in single quotes, and name a zone \
                         as in :Europe/Berlin or :UTC"
                    )
                })?;
            }
            other => shown.push(other),
        }
        rest = &rest[length..];
    }
    if is_quoted { Err("a single quote is not closed".to_owned()) } else { Ok(shown) }
}

/// What `letter` stands for when it is repeated `count` times.
fn field(letter: char, count: usize, time: &Zoned) -> Option<String> {
    let number = |number: i16| format!("{number:0count$}");
    let spelled = |directive: &str| time.strftime(directive).to_string();
    let offset = time.offset().seconds();
    Some(match (letter, count) {
        ('y' | 'u', 2) => spelled("%y"),
        ('y' | 'u', ..=9) => number(time.year()),
        ('Y', 2) => spelled("%g"),
        ('Y', ..=9) => number(time.date().iso_week_date().year()),
        ('w', 1 | 2) => number(time.date().iso_week_date().week().into()),
        ('Q', 1 | 2) => number((i16::from(time.month()) + 2) / 3),
        ('M' | 'L', 1 | 2) => number(time.month().into()),
        ('M' | 'L', 3) => spelled("%b"),
        ('M' | 'L', 4) => spelled("%B"),
        ('D', ..=3) => number(time.day_of_year()),
        ('d', 1 | 2) => number(time.day().into()),
        ('E', ..=3) => spelled("%a"),
        ('E', 4) => spelled("%A"),
        ('a', 1) => spelled("%p"),
        ('H', 1 | 2) => number(time.hour().into()),
        ('k', 1 | 2) => number((i16::from(time.hour()) + 23) % 24 + 1),
        ('K', 1 | 2) => number(i16::from(time.hour()) % 12),
        ('h', 1 | 2) => number((i16::from(time.hour()) + 11) % 12 + 1),
        ('m', 1 | 2) => number(time.minute().into()),
        ('s', 1 | 2) => number(time.second().into()),
        ('S', ..=9) => format!("{:09}", time.subsec_nanosecond())[..count].to_owned(),
        ('X', ..=3) | ('Z', 5) if offset == 0 => "Z".to_owned(),
        ('X' | 'x', 1) if offset % 3600 == 0 => spelled("%:::z"),
        ('X' | 'x', 1 | 2) | ('Z', ..=3) => spelled("%z"),
        ('X' | 'x', 3) | ('Z', 5) => spelled("%:z"),
        ('z', ..=3) => spelled("%Z"),
        ('V', 2) => spelled("%:Q"),
        _ => return None,
    })
}
