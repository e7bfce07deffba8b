//! Generated filters: no fast path changes their answers.

use fastrand::Rng;
use ksift_filter::Matcher;
use ksift_formats::{Decoders, Value};

use crate::generate::{self, NAMES, NUMBERS, pick, several, word};
use crate::prefilter::formats;
use crate::support::{NOW, Sample, decoders, filter, run};

/// Makes each filter twice. In the second form every part goes through an array, which hides it
/// from the analyses: all of it is decoded, and no literal is required of it.
pub struct Grammar<'a> {
    pub names: &'a [&'a str],
    pub words: &'a [String],
    pub roots: &'a [&'a str],
}

impl Grammar<'_> {
    pub fn filter(&self, rng: &mut Rng) -> [String; 2] {
        let marked = self.test(rng, true, 2);
        [marked.replace(['«', '»'], ""), marked.replace('«', "[").replace('»', "][0]")]
    }

    fn test(&self, rng: &mut Rng, at_record: bool, depth: u32) -> String {
        let path = self.path(rng, at_record);
        let inner = |rng: &mut Rng, at_record| self.test(rng, at_record, depth - 1);
        match rng.u8(..if depth == 0 { 12 } else { 21 }) {
            0..3 => format!("{path} == {}", self.text(rng)),
            3 => format!("{path} {} {}", comparison(rng), pick(rng, NUMBERS)),
            4 => format!("{path} {} {}", comparison(rng), self.path(rng, at_record)),
            5 => format!(
                "{path} | {}({})",
                pick(rng, &["startswith", "endswith", "contains", "inside"]),
                self.text(rng)
            ),
            6 => format!(
                "{path} | {}([{}, {}])",
                pick(rng, &["within", "contains"]),
                self.text(rng),
                self.text(rng)
            ),
            7 => format!(r#"{path} | has("{}")"#, pick(rng, self.names)),
            8 => format!(
                "{path} | test({})",
                Value::Text(&generate::regex(rng, &["a", "k", "S", "4", "ö", "."], 0))
            ),
            9 => {
                let function = pick(
                    rng,
                    &["length", "type", "lower-case", "to-string", "keys", "first", "add", "max"],
                );
                format!("{path} | {function} {} {}", comparison(rng), self.text(rng))
            }
            10 if at_record => {
                format!(
                    "{} {} {}",
                    pick(rng, &[".partition", ".offset", ".timestamp"]),
                    comparison(rng),
                    pick(rng, NUMBERS)
                )
            }
            10 | 11 => format!("{path} // {} == {}", self.text(rng), self.text(rng)),
            12 | 13 => format!("({} and {})", inner(rng, at_record), inner(rng, at_record)),
            14 | 15 => format!("({} or {})", inner(rng, at_record), inner(rng, at_record)),
            16 => format!("not {}", inner(rng, at_record)),
            17 | 18 => {
                format!("{path} | {}({})", pick(rng, &["any", "all", "select"]), inner(rng, false))
            }
            19 => {
                format!("{path} | select({}) | {} != 1", inner(rng, false), self.path(rng, false))
            }
            _ => format!("{path} | map({}) | length > 1", self.path(rng, false)),
        }
    }

    fn path(&self, rng: &mut Rng, at_record: bool) -> String {
        let steps = several(rng, 0..3, |rng| match rng.u8(..8) {
            0 | 1 => ".[]".to_owned(),
            2 => pick(rng, &[".[0]", ".[-1]", ".[1:]"]).to_owned(),
            _ => format!(".{}", pick(rng, self.names)),
        });
        match at_record {
            true => format!("«{}»{}", pick(rng, self.roots), steps.concat()),
            false if steps.is_empty() => ".".to_owned(),
            false => steps.concat(),
        }
    }

    fn text(&self, rng: &mut Rng) -> String {
        Value::Text(&self.words[rng.usize(..self.words.len())]).to_string()
    }
}

fn comparison(rng: &mut Rng) -> &'static str {
    pick(rng, &["==", "==", "!=", "<", "<=", ">", ">="])
}

/// Returns how many samples matched, and how many were ruled out.
pub fn assert_same_answers(
    sources: &[String; 2],
    decoders: &Decoders,
    samples: &[Sample],
) -> (usize, usize) {
    let [lazy, full] = sources.each_ref().map(|source| filter(source));
    let compile = |conditions| {
        Matcher::new(conditions, decoders, NOW).unwrap_or_else(|error| panic!("{error}"))
    };
    let (matcher, reference) = (compile(&lazy), compile(&full).without_prefilter());
    let (outcomes, bounds) = (run(&matcher, decoders, samples, &lazy), matcher.bounds());
    for ((sample, (verdict, _)), (expected, _)) in
        samples.iter().zip(&outcomes).zip(run(&reference, decoders, samples, &full))
    {
        assert_eq!(*verdict, expected, "{} on {sample:?}", sources[0]);
        let within = bounds.partition.contains(&sample.partition.into())
            && bounds.offset.contains(&sample.offset)
            && bounds.timestamp.contains(&sample.timestamp);
        assert!(within || !verdict.matched, "{} matches {sample:?} outside {bounds:?}", sources[0]);
    }
    let matched = outcomes.iter().filter(|(verdict, _)| verdict.matched).count();
    (matched, outcomes.iter().filter(|(_, ruled_out)| *ruled_out).count())
}

#[test]
fn lazy_decoding_literals_and_bounds_change_no_answer() {
    let (mut matched, mut ruled_out) = (0, 0);
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let words = several(rng, 4..5, |rng| word(rng, 0..5));
        let samples: Vec<_> = (0..60).map(|_| generate::sample(rng, &words)).collect();
        let roots = [".value", ".value", ".value", ".key", ".header.a"];
        let grammar = Grammar { names: NAMES, words: &words, roots: &roots };
        for _ in 0..30 {
            let counts =
                assert_same_answers(&grammar.filter(rng), &decoders(formats(rng)), &samples);
            (matched, ruled_out) = (matched + counts.0, ruled_out + counts.1);
        }
    }
    assert!(matched > 10_000 && ruled_out > 10_000, "{matched} matched, {ruled_out} ruled out");
}
