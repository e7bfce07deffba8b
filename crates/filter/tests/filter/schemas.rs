//! Every format, and above all those with a schema: the prefilter and lazy decoding change no answer.

use fastrand::Rng;
use ksift_filter::{Conditions, Matcher, Poison, Unanswered, Verdict};
use ksift_formats::{
    Body, Decoders, Encoder, Format, Formats, Part, Registry, RegistrySettings, SchemaKind,
    Sources, Target, Value,
};
use ksift_sandbox::registry::{self, Schema};

use crate::generate::{self, NAMES, pick, several, word};
use crate::grammar::{Grammar, assert_same_answers};
use crate::support::{
    NOW, Sample, TOPIC, auto, filter, ignoring_case, key, regex, run, text, value, verdict,
    verdict_under,
};

const AVRO: &str = r#"{"type":"record","name":"Row","fields":[
    {"name":"a","type":"string"},
    {"name":"b","type":["null",{"type":"record","name":"Inner","fields":[
        {"name":"a","type":{"type":"array","items":"string"}},{"name":"k","type":"long"}]}]},
    {"name":"k","type":{"type":"enum","name":"Kind","symbols":["ask","BAN"]}},
    {"name":"sums","type":{"type":"map","values":"double"}}"#;
const AVRO_EXTRAS: &str =
    r#",{"name":"raw","type":"bytes"},{"name":"day","type":{"type":"int","logicalType":"date"}}"#;
const PROTOBUF: &str = r#"syntax = "proto3";
    message Row {
      message Inner { repeated string a = 1; int64 k = 2; }
      enum Kind { ask = 0; BAN = 1; }
      string a = 1; Inner b = 2; Kind k = 3; map<string, double> sums = 4;
    }"#;

/// A registry that holds the schemas above, and an encoder for each.
struct World {
    _server: registry::Registry,
    sources: Sources,
    avro: Encoder,
    avro_with_extras: Encoder,
    avro_string: Encoder,
    protobuf: Encoder,
    json: Encoder,
}

impl World {
    fn new() -> Self {
        let server = registry::Registry::start().unwrap();
        let register = |subject: &str, kind, text: &str| {
            let schema = match kind {
                SchemaKind::Avro => Schema::avro(text),
                SchemaKind::Protobuf => Schema::protobuf(text),
                SchemaKind::Json => Schema::json(text),
            };
            Encoder::from_schema(kind, text, server.register(subject, schema).id, None).unwrap()
        };
        let client =
            Registry::new(RegistrySettings { url: server.url().to_string(), ..Default::default() });
        Self {
            avro: register("a", SchemaKind::Avro, &format!("{AVRO}]}}")),
            avro_with_extras: register("b", SchemaKind::Avro, &format!("{AVRO}{AVRO_EXTRAS}]}}")),
            avro_string: register("c", SchemaKind::Avro, r#""string""#),
            protobuf: register("d", SchemaKind::Protobuf, PROTOBUF),
            json: register("e", SchemaKind::Json, "{}"),
            sources: Sources::default().with_registry(client.unwrap()),
            _server: server,
        }
    }

    fn decoders(&self, value: Format) -> Decoders {
        Decoders::new(Formats { value, ..Formats::default() }, &self.sources).unwrap()
    }

    /// Mostly framed; sometimes cut short, or naming a schema that does not exist.
    fn sample(&self, rng: &mut Rng, words: &[String]) -> Sample {
        let mut sample = generate::sample(rng, words);
        let mut text = || Value::Text(&words[rng.usize(..words.len())]).to_string();
        let (a, inner, name) = (text(), [text(), text()].join(","), text());
        let (number, kind) = (pick(rng, &[0, 4, 40, -404]), pick(rng, &["ask", "BAN"]));
        let row = format!(
            r#"{{"a":{a},"b":{{"a":[{inner}],"k":{number}}},"k":"{kind}","sums":{{{name}:2.5}}"#
        );
        let encoded = match rng.u8(..8) {
            0..3 => self.avro.encode(&format!("{row}}}")),
            3 => {
                self.avro_with_extras.encode(&format!(r#"{row},"raw":"abks","day":"2004-04-04"}}"#))
            }
            4..7 => self.protobuf.encode(&format!("{row}}}")),
            _ => self.json.encode(&format!("{row}}}")),
        };
        let mut payload = encoded.unwrap();
        match rng.u8(..20) {
            0 => payload.truncate(rng.usize(..payload.len())),
            1 => payload[4] += 64,
            2 | 3 => return sample,
            _ => {}
        }
        if rng.u8(..4) == 0 {
            sample.key = Some(self.avro_string.encode(&a).unwrap());
        }
        Sample { value: Some(payload), ..sample }
    }
}

/// A condition on a stretch of what some sample shows, so that names, numbers and punctuation are
/// sought as often as strings.
fn search_for_shown(rng: &mut Rng, decoders: &Decoders, samples: &[Sample]) -> Conditions {
    let shown = samples[rng.usize(..samples.len())].with_record(|record| {
        match decoders
            .decoder()
            .decode(record, pick(rng, &[Part::Value, Part::Value, Part::Key]))
            .body
        {
            Body::Text(text) | Body::Json(text) => text.chars().collect(),
            _ => vec!['a'],
        }
    });
    let start = rng.usize(..=shown.len());
    let stretch: String = shown[start..].iter().take(rng.usize(1..9)).collect();
    let conditions = match rng.u8(..4) {
        0 => regex(
            &stretch
                .chars()
                .map(|c| pick(rng, &[r"\Q#\E", r"[\Q#\E4]"]).replace('#', &c.to_string()))
                .collect::<String>(),
        ),
        1 => ignoring_case(text(&stretch.to_uppercase())),
        _ => text(&stretch),
    };
    Conditions { poison: pick(rng, &[Poison::Retain, Poison::Retain, Poison::Drop]), ..conditions }
}

/// Returns how many samples were ruled out.
fn assert_fast_paths_agree(
    rng: &mut Rng,
    decoders: &Decoders,
    words: &[String],
    samples: &[Sample],
) -> usize {
    let texts = [words, &["ask".into(), "BAN".into(), "2004".into(), "abks".into()]].concat();
    let names = [NAMES, &["sums", "raw", "day"][..rng.usize(..4)]].concat();
    let grammar =
        Grammar { names: &names, words: &texts, roots: &[".value", ".value", ".value", ".key"] };
    let one_round = |_| {
        let conditions = search_for_shown(rng, decoders, samples);
        let outcomes =
            run(&Matcher::new(&conditions, decoders, NOW).unwrap(), decoders, samples, &conditions);
        outcomes.iter().filter(|(_, ruled_out)| *ruled_out).count()
            + assert_same_answers(&grammar.filter(rng), decoders, samples).1
    };
    (0..40).map(one_round).sum()
}

#[test]
fn fast_paths_change_no_answer_on_framed_records() {
    let (world, mut ruled_out) = (World::new(), 0);
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let words = several(rng, 6..7, |rng| word(rng, 0..7));
        let samples: Vec<_> = (0..40).map(|_| world.sample(rng, &words)).collect();
        let named = [Format::Avro, Format::AvroStrict, Format::Protobuf, Format::JsonSchema];
        let format = named.get(rng.usize(..12)).cloned().unwrap_or_default();
        ruled_out += assert_fast_paths_agree(rng, &world.decoders(format), &words, &samples);
    }
    assert!(ruled_out > 3000, "{ruled_out}");
}

#[test]
fn fast_paths_change_no_answer_in_any_format_without_a_schema() {
    let rng = &mut Rng::with_seed(5);
    let sources = Sources::default();
    for format in Format::BUILT_IN
        .iter()
        .filter(|format| format.can_write() && format.schema_kind().is_none())
    {
        let target = Target {
            format: format.clone(),
            topic: TOPIC.into(),
            part: Part::Value,
            ..Target::default()
        };
        let encoder = Encoder::new(&target, &sources).unwrap();
        let words = several(rng, 6..7, |rng| word(rng, 0..7));
        let scalars =
            ["40", "-4", "4040", "0f8fad5b-d9cb-469f-a165-70867728950e"].map(String::from);
        let texts =
            several(rng, 40..41, |rng| generate::json(rng, &words, 2)).into_iter().chain(scalars);
        let samples: Vec<_> =
            texts.filter_map(|text| encoder.encode(&text).ok()).map(value).collect();
        for format in [format.clone(), Format::Auto] {
            let decoders =
                Decoders::new(Formats { value: format, ..Formats::default() }, &sources).unwrap();
            assert_fast_paths_agree(rng, &decoders, &words, &samples);
        }
    }
}

fn row(encoder: &Encoder, a: &str) -> Sample {
    value(
        encoder
            .encode(&format!(
                r#"{{"a":"{a}","b":{{"a":["{a}"],"k":4004}},"k":"BAN","sums":{{"x":0.1}}}}"#
            ))
            .unwrap(),
    )
}

/// A letter for each sample: `M` if it matched, `-` if it was ruled out, `t` if it failed its test.
fn outcomes(decoders: &Decoders, samples: &[Sample], conditions: &Conditions) -> String {
    let matcher = Matcher::new(conditions, decoders, NOW).unwrap();
    let letter = |(verdict, ruled_out): (Verdict, bool)| match (verdict.matched, ruled_out) {
        (true, _) => 'M',
        (_, true) => '-',
        _ => 't',
    };
    run(&matcher, decoders, samples, conditions).into_iter().map(letter).collect()
}

#[test]
fn one_member_of_avro_rules_a_record_out() {
    let world = World::new();
    let encoded = |b: &str, k: &str| {
        value(world.avro.encode(&format!(r#"{{"a":"","b":{b},"k":"{k}","sums":{{}}}}"#)).unwrap())
    };
    let samples = [
        encoded(r#"{"a":["x","y"],"k":4}"#, "ask"),
        encoded(r#"{"a":[],"k":40}"#, "BAN"),
        encoded("null", "BAN"),
    ];
    for (test, expected) in [
        (".value.b.k > 4", "-M-"),
        ("4 >= .value.b.k", "M--"),
        (".value.b.k != 4", "-MM"),
        (".value.b == null", "--M"),
        (r#".value.k == "BAN" and .value.b.k == 40"#, "-M-"),
        (".value.absent == 1", "---"),
        (".value.b.k > 4 or .value.b == null", "tMM"),
    ] {
        assert_eq!(
            outcomes(&world.decoders(Format::Auto), &samples, &filter(test)),
            expected,
            "{test}"
        );
    }
}

#[test]
fn stored_strings_rule_records_out_and_written_text_does_not() {
    let world = World::new();
    let decoders = world.decoders(Format::Auto);
    for encoder in [&world.avro, &world.protobuf] {
        let samples = ["ORD-41", "ORD-42", "4343"].map(|a| row(encoder, a));
        let outcomes = |conditions| outcomes(&decoders, &samples, &conditions);
        for conditions in [
            text("ORD-42"),
            ignoring_case(text("ord-42")),
            regex(r"ORD-\d2"),
            text(r#""a":"ORD-42""#),
        ] {
            assert_eq!(outcomes(conditions), "-M-");
        }
        assert_eq!(outcomes(filter(r#".value.k == "BAN" and .value.b.a[] == "4343""#)), "--M");
        assert_eq!(outcomes(text("4343")), "ttM");
        for conditions in
            [text("BAN"), text("sums"), text("4004"), filter(".value.sums.x + 0.2 == 0.3")]
        {
            assert_eq!(outcomes(conditions), "MMM");
        }
    }
}

#[test]
fn escapes_that_a_decoder_wrote_are_found_only_by_text_with_a_backslash() {
    let world = World::new();
    let found = |needle| {
        verdict_under(&world.decoders(Format::Auto), &text(needle), &row(&world.avro, r"one\ntwo"))
            .matched
    };
    assert!(found("one\ntwo") && found(r"one\ntwo") && !found("ntwo"));
}

#[test]
fn a_framed_key_is_its_text_and_names_its_schema() {
    let world = World::new();
    let sample = row(&world.avro, "x").key(world.avro_string.encode(r#""ORD-42""#).unwrap());
    for conditions in [key("ORD-42"), filter(".value-schema-id == 1 and .key-schema-id == 3")] {
        assert!(
            verdict_under(&world.decoders(Format::Auto), &conditions, &sample).matched,
            "{conditions:?}"
        );
    }
}

#[test]
fn a_schema_that_cannot_be_had_leaves_a_record_unanswered() {
    let sample = row(&World::new().avro, "ORD-42").key("k");
    let drop = Conditions { poison: Poison::Drop, ..Conditions::default() };
    for conditions in [text("BAN"), regex("BAN"), filter(".value.a"), filter("not .value.a"), drop]
    {
        let outcome = verdict_under(&auto(), &conditions, &sample);
        assert!(
            !outcome.matched && matches!(outcome.unanswered, Some(Unanswered::Schema(_))),
            "{conditions:?}"
        );
    }
    assert!(verdict(&text("ORD-42"), &sample).matched);
    for settled in
        [Conditions { key: Some("j".into()), ..text("BAN") }, filter(r#".value.a and .key == "j""#)]
    {
        assert_eq!(verdict(&settled, &sample).unanswered, None);
    }
}

#[test]
fn a_condition_on_bytes_that_may_be_framed_is_unanswered_without_a_registry() {
    let world = World::new();
    let short_key = value("{}").key(world.avro_string.encode(r#""ab""#).unwrap());
    let large_id = value(b"\0\x01\0\0\0\x04ab");
    for (conditions, sample) in [
        (key("ab"), &short_key),
        (filter(r#".key == "ab""#), &short_key),
        (filter(r#".value.a == "ab""#), &large_id),
    ] {
        let doubt = verdict(&conditions, sample).unanswered.unwrap().to_string();
        assert!(doubt.contains("no registry was given") && doubt.contains("-format "), "{doubt}");
        let settled = verdict_under(&world.decoders(Format::Auto), &conditions, sample);
        assert_eq!(settled.unanswered, None);
    }
    assert!(verdict(&key("AAAAAAMEYWI="), &short_key).matched);
    for settled in [key("AAAAAAMEYWM="), text("other"), filter(".key == 1 and .value.a")] {
        let Verdict { matched, unanswered, .. } = verdict(&settled, &short_key);
        assert_eq!((matched, unanswered), (false, None), "{settled:?}");
    }
}
