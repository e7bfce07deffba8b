//! Regexes give the answers of the real `java.util.regex`.

use std::process::Command;

use fastrand::Rng;
use ksift_filter::Matcher;
use ksift_formats::{Format, Formats};
use ksift_testkit::tools;

use crate::generate::{self, pick, several};
use crate::support::{NOW, decoders, regex, run, value};

fn assert_same_as_java(regexes: &[String], texts: &[String]) {
    let folder = tempfile::tempdir().unwrap();
    let files = [("regexes", regexes), ("texts", texts)].map(|(name, lines)| {
        let hex = |line: &String| {
            line.bytes().map(|byte| format!("{byte:02x}")).collect::<String>() + "\n"
        };
        std::fs::write(folder.path().join(name), lines.iter().map(hex).collect::<String>())
            .unwrap();
        folder.path().join(name)
    });
    let oracle = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/filter/Oracle.java");
    let rows =
        tools::run(Command::new("java").args(tools::QUICK_JVM).arg(oracle).args(files)).unwrap();
    assert_eq!(rows.lines().count(), regexes.len());

    let decoders = decoders(Formats { value: Format::String, ..Formats::default() });
    let samples: Vec<_> = texts.iter().map(value).collect();
    let mut differences = Vec::new();
    for (source, row) in regexes.iter().zip(rows.lines()) {
        let conditions = regex(source);
        match (Matcher::new(&conditions, &decoders, NOW), row) {
            (Err(_), "error") => {}
            (Err(error), _) => differences.push(format!("Java accepts what gives {error}")),
            (Ok(_), "error") => differences.push(format!("Java refuses {source:?}")),
            (Ok(matcher), _) => {
                // Before Java 19, word edges took notice of letters beyond ASCII.
                let has_edge = source.contains(r"\b") || source.contains(r"\B");
                let outcomes = run(&matcher, &decoders, &samples, &conditions);
                let wrong = (texts.iter().zip(row.chars()).zip(outcomes))
                    .filter(|((text, _), _)| {
                        text.is_ascii() || !has_edge || source.starts_with("(?U)")
                    })
                    .find(|((_, java), (verdict, _))| verdict.matched != (*java == '1'));
                differences.extend(
                    wrong.map(|((text, java), _)| {
                        format!("{source:?} on {text:?}: Java says {java}")
                    }),
                );
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

const WRITTEN: &str = r"
    \Qa.b\E \Qa.b \Qa\E+ \\Qa [\Qa-c\E] [\Q]\E] \Q\\E a\Q\E* \Q(\E \E
    \h \H \v \V ^\R$ a\Rb ^\R\R$ \0141 \0400 \08 \x61 \x6 \x{1F600} \x{110000} \u0061 \u61 \ud83d\ude00 \cJ \e \a
    []a] [^]a] [] [^] [a-] [-a] [a\-c] [c-a] [a-\d] [\d-a] [a-c&&[^b]] [a-c&&b-d] [^a-c&&b] [a[b-c]] [^a[b]] [a&b]
    [&&a] [&&] [\w&&\D] [\b] [\R] [a [[:alpha:]] [\u0000-\uffff] [\ud800-\udfff]a [a-c-e] [.] [$^]
    (?i)[a-c] (?i)[^a] (?i)[X-b] (?i)ö (?iu)ö (?i)k (?iu)k (?iu)s (?iu)[j-l] (?iu)σ (?i)\x41 (?i:a)b (a(?i)b)c (?i)a(?-i)b a(?i)|b
    (?U)\w (?U)\d (?U)\s (?U)\bö (?U)\p{Alpha} (?U)\p{Punct} (?U)\p{Graph} (?U)\p{Print} (?U)\p{XDigit} (?Ui)ö
    ^$ (?m)^$ (?m)^b (?m)a$ a$ a\Z a\z \r$ (?d)a$ (?dm)^b (?d)a.b a.b (?s)a.b a$\n (?m)a$\s+^b \Ga (?m)^
    (a)\1 (a|b)\1 (?i)(a)\1 (a)\11 (?<n>a)\k<n> \k<n> (?<n>a)(?<n>b) (?<1>a) (?P<n>a) (a)?\1b (?:\2|(a)(b))+c
    a*+a a++b a?+a (ab?|b){2}+ (?>a|ab)c a{2} a{2,} a{1,2}?b a{2,1} a{,2} a{ a{2 {a a} a] a** *a a|* (a a) (?z) (? \ \y \k
    (?=a)*b (?=a)+ ^*a ()*a (?:)+ (|a)b (?<=a)b (?<!a)b (?<=a|bc)b (?<=a{1,3})b (?<=^a)b (?<=\ba)b (?=.*a)(?=.*b)
    \pL \PL \p{Lu} (?i)\p{Lu} (?i)\p{Lower} (?i)\P{Upper} \p{IsL} \p{gc=Nd} \p{sc=Greek} \p{IsLatin} \p{Greek} \p{lower} \p{} \p{L \p
";

const CLASSES: &str = "
    Lower Upper ASCII Alpha Digit Alnum Punct Graph Print Blank Cntrl XDigit Space L LC LD L1 all Sc Zl Cs P Mn
    IsAlphabetic IsIdeographic IsLetter IsLowercase IsUppercase IsTitlecase IsPunctuation IsControl IsWhite_Space
    IsDigit IsHex_Digit IsJoin_Control IsNoncharacter_Code_Point IsAssigned IsWord IsAlnum IsBlank
    javaLowerCase javaUpperCase javaTitleCase javaWhitespace javaMirrored javaAlphabetic javaIdeographic javaDigit
    javaDefined javaLetter javaLetterOrDigit javaSpaceChar javaISOControl javaIdentifierIgnorable
    javaJavaIdentifierStart javaJavaIdentifierPart javaUnicodeIdentifierStart javaUnicodeIdentifierPart
";

#[test]
fn each_piece_of_syntax_means_what_it_means_in_java() {
    let mut regexes: Vec<String> = WRITTEN.split_whitespace().map(String::from).collect();
    regexes.extend(CLASSES.split_whitespace().map(|name| format!(r"\p{{{name}}}")));
    regexes.extend(
        ["(?x) a b # c\n c", r"(?x)a\ b", "(?x)[a b]", "(?x:a b) c", "(?x)a +b", r"(?x)\Qa b\E"]
            .map(String::from),
    );
    let phrases = "|aa|ab|aB|Ab|aA|abc|aBc|aBC|aab|aa1|abb|bcb|a.b|a b|ab c|a\n|a\r\n|a\n\n|a\nb|a\rb|a\r\nb|\r\n|a\u{85}|a\u{2028}b|\\Qa| 0|aö";
    let mut texts: Vec<String> = phrases.split('|').map(String::from).collect();
    let others = "öÖſ\u{212a}σςΣǅ٣Ａ中€«\u{85}\u{a0}\u{ad}\u{301}\u{2003}\u{2007}\u{200d}\u{2028}\u{2160}\u{fdd0}😀";
    texts.extend(('\0'..='\x7f').chain(others.chars()).map(String::from));
    assert_same_as_java(&regexes, &texts);
}

#[test]
fn generated_regexes_match_where_java_matches() {
    let rng = &mut Rng::with_seed(1);
    let atoms = [
        "a",
        "a",
        "b",
        "b",
        "K",
        "ö",
        "4",
        " ",
        ".",
        r"\n",
        r"\r",
        r"\d",
        r"\w",
        r"\W",
        r"\s",
        "[ab]",
        "[^a]",
        "[a-k&&[^b]]",
    ];
    let regexes = several(rng, 1500..1501, |rng| generate::regex(rng, &atoms, 2));
    let letters =
        ['a', 'a', 'a', 'b', 'b', 'A', 'k', 'K', 'ö', 'Ö', '4', ' ', '\n', '\r', '\u{2028}'];
    let texts =
        several(rng, 100..101, |rng| several(rng, 0..7, |rng| pick(rng, &letters).into()).concat());
    assert_same_as_java(&regexes, &texts);
}
