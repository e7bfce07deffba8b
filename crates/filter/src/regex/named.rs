//! Java's named character classes, each defined in the class syntax of `regex-syntax`.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::parse::Flags;

pub(super) const VERTICAL_SPACE: &str = r"\n-\r\x85\x{2028}\x{2029}";
const HORIZONTAL_SPACE: &str = r" \t\xA0\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}";
const CASED: &str = r"\p{Lowercase}\p{Uppercase}\p{Lt}";
const IGNORABLE: &str = r"\x00-\x08\x0E-\x1B\x7F-\x9F\p{Cf}";

/// POSIX classes: the name, the ASCII meaning, and the meaning under `(?U)`.
const POSIX: [(&str, &str, &str); 12] = [
    ("Lower", "a-z", r"\p{Lowercase}"),
    ("Upper", "A-Z", r"\p{Uppercase}"),
    ("Alpha", "a-zA-Z", r"\p{Alphabetic}"),
    ("Digit", "0-9", r"\p{Nd}"),
    ("Alnum", "a-zA-Z0-9", r"\p{Alphabetic}\p{Nd}"),
    ("Punct", "[:punct:]", r"\p{P}"),
    ("Graph", "!-~", r"[^\p{Z}\p{Cc}\p{Cn}]"),
    ("Print", " -~", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
    ("Blank", r" \t", r"\p{Zs}\t"),
    ("Cntrl", "[:cntrl:]", r"\p{Cc}"),
    ("XDigit", "0-9a-fA-F", r"\p{Nd}\p{Hex_Digit}"),
    ("Space", r" \t-\r", r"\p{White_Space}"),
];

fn try_set(members: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(&format!("[{members}]")).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        // A class of one character comes back as a literal.
        HirKind::Literal(literal) => {
            let characters = str::from_utf8(&literal.0).ok()?.chars();
            Some(ClassUnicode::new(characters.map(|c| ClassUnicodeRange::new(c, c))))
        }
        _ => None,
    }
}

pub(super) fn set(members: &'static str) -> ClassUnicode {
    try_set(members).expect("the built-in classes are well formed")
}

pub(super) fn anything() -> ClassUnicode {
    complement(ClassUnicode::empty())
}

pub(super) fn complement(mut class: ClassUnicode) -> ClassUnicode {
    class.negate();
    class
}

pub(super) fn line_breaks(unix: bool) -> ClassUnicode {
    set(if unix { r"\n" } else { r"\n\r\x85\x{2028}\x{2029}" })
}

/// `\d`, `\W` and the like.
pub(super) fn shorthand(letter: char, unicode: bool) -> Option<ClassUnicode> {
    let class = set(match (letter.to_ascii_lowercase(), unicode) {
        ('d', false) => "0-9",
        ('d', true) => r"\d",
        ('s', false) => r" \t-\r",
        ('s', true) => r"\s",
        ('w', false) => "a-zA-Z0-9_",
        ('w', true) => r"\w",
        ('h', _) => HORIZONTAL_SPACE,
        ('v', _) => VERTICAL_SPACE,
        _ => return None,
    });
    Some(if letter.is_ascii_uppercase() { complement(class) } else { class })
}

/// The class `\p{name}`.
pub(super) fn property(name: &str, flags: Flags) -> Option<ClassUnicode> {
    if !name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '=')) {
        return None;
    }
    let script = |name: &str| try_set(&format!(r"\p{{sc={name}}}"));
    if let Some((key, value)) = name.split_once('=') {
        return match key.to_ascii_lowercase().as_str() {
            "sc" | "script" => script(value),
            "gc" | "general_category" => category(value, flags.ignore_case),
            _ => None,
        };
    }
    if let Some(name) = name.strip_prefix("Is") {
        return unicode_posix(name, flags.ignore_case)
            .or_else(|| binary_property(name, flags.ignore_case))
            .or_else(|| category(name, flags.ignore_case))
            .or_else(|| script(name));
    }
    let posix = flags.unicode_classes.then(|| unicode_posix(name, flags.ignore_case));
    posix.flatten().or_else(|| category(name, flags.ignore_case))
}

fn unicode_posix(name: &str, ignore_case: bool) -> Option<ClassUnicode> {
    let &(name, _, members) = POSIX.iter().find(|entry| entry.0.eq_ignore_ascii_case(name))?;
    Some(set(if ignore_case && matches!(name, "Lower" | "Upper") { CASED } else { members }))
}

fn binary_property(name: &str, ignore_case: bool) -> Option<ClassUnicode> {
    let name = name.replace('_', "").to_ascii_lowercase();
    match name.as_str() {
        "lowercase" | "uppercase" | "titlecase" if ignore_case => Some(set(CASED)),
        "titlecase" => Some(set(r"\p{Lt}")),
        "hexdigit" => unicode_posix("XDigit", false),
        "word" => shorthand('w', true),
        "alphabetic"
        | "assigned"
        | "control"
        | "ideographic"
        | "joincontrol"
        | "letter"
        | "lowercase"
        | "uppercase"
        | "noncharactercodepoint"
        | "punctuation"
        | "whitespace"
        | "emoji"
        | "emojipresentation"
        | "emojimodifier"
        | "emojimodifierbase"
        | "emojicomponent"
        | "extendedpictographic" => try_set(&format!(r"\p{{{name}}}")),
        _ => None,
    }
}

/// General categories, ASCII POSIX classes and the methods of `java.lang.Character`.
fn category(name: &str, ignore_case: bool) -> Option<ClassUnicode> {
    let with_ignorable = |members: &str| try_set(&format!("{members}{IGNORABLE}"));
    Some(set(match name {
        "Lu" | "Ll" | "Lt" if ignore_case => r"\p{LC}",
        "Lower" | "Upper" if ignore_case => "a-zA-Z",
        "javaLowerCase" | "javaUpperCase" | "javaTitleCase" if ignore_case => CASED,
        "Cs" => return Some(ClassUnicode::empty()),
        "all" => return Some(anything()),
        "ASCII" => r"\x00-\x7F",
        "L1" => r"\x00-\xFF",
        "LD" | "javaLetterOrDigit" => r"\p{L}\p{Nd}",
        "javaLowerCase" => r"\p{Lowercase}",
        "javaUpperCase" => r"\p{Uppercase}",
        "javaTitleCase" => r"\p{Lt}",
        "javaAlphabetic" => r"\p{Alphabetic}",
        "javaIdeographic" => r"\p{Ideographic}",
        "javaDigit" => r"\p{Nd}",
        "javaDefined" => r"\P{Cn}",
        "javaLetter" => r"\p{L}",
        "javaSpaceChar" => r"\p{Z}",
        "javaWhitespace" => r"\t-\r\x1C-\x1F[\p{Z}--[\xA0\x{2007}\x{202F}]]",
        "javaISOControl" => r"\p{Cc}",
        "javaMirrored" => r"\p{Bidi_Mirrored}",
        "javaIdentifierIgnorable" => IGNORABLE,
        "javaJavaIdentifierStart" => r"\p{L}\p{Nl}\p{Sc}\p{Pc}",
        "javaJavaIdentifierPart" => {
            return with_ignorable(r"\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}");
        }
        "javaUnicodeIdentifierStart" => r"\p{ID_Start}\x{2E2F}",
        "javaUnicodeIdentifierPart" => return with_ignorable(r"\p{ID_Continue}\x{2E2F}"),
        _ if name.len() <= 2 && name.starts_with(|c: char| c.is_ascii_uppercase()) => {
            return try_set(&format!(r"\p{{gc={name}}}"));
        }
        _ => POSIX.iter().find(|entry| entry.0 == name)?.1,
    }))
}
