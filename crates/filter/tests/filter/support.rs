//! Records that own their bytes, and short ways to put them to a matcher.

use std::ops::Range;

use ksift_filter::{Conditions, Matcher, Now, Projection, SyntaxError, Verdict};
use ksift_formats::{Decoders, Formats, Header, Record, Sources, names_schema};

/// 2027-01-01T00:00:00Z
pub const NOW: Now = Now::Fixed(1_798_761_600_000);
pub const TOPIC: &str = "orders";

#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub partition: i32,
    pub offset: i64,
    pub timestamp: i64,
    pub key: Option<Vec<u8>>,
    pub value: Option<Vec<u8>>,
    pub headers: Vec<(Vec<u8>, Option<Vec<u8>>)>,
}

pub fn value(value: impl AsRef<[u8]>) -> Sample {
    Sample { value: Some(value.as_ref().to_vec()), ..Sample::default() }
}

impl Sample {
    pub fn key(self, key: impl AsRef<[u8]>) -> Self {
        Self { key: Some(key.as_ref().to_vec()), ..self }
    }

    pub fn header(mut self, name: &str, value: impl AsRef<[u8]>) -> Self {
        self.headers.push((name.into(), Some(value.as_ref().to_vec())));
        self
    }

    pub fn with_record<T>(&self, use_it: impl FnOnce(&Record<'_>) -> T) -> T {
        let headers =
            self.headers.iter().map(|(name, value)| Header { name, value: value.as_deref() });
        use_it(&Record {
            topic: TOPIC,
            partition: self.partition,
            offset: self.offset,
            timestamp: self.timestamp,
            key: self.key.as_deref(),
            value: self.value.as_deref(),
            headers: &headers.collect::<Vec<_>>(),
            masked: &[],
        })
    }
}

pub fn decoders(formats: Formats) -> Decoders {
    Decoders::new(formats, &Sources::default()).unwrap()
}

pub fn auto() -> Decoders {
    decoders(Formats::default())
}

pub fn text(text: &str) -> Conditions {
    Conditions { text: Some(text.into()), ..Conditions::default() }
}

pub fn regex(regex: &str) -> Conditions {
    Conditions { regex: Some(regex.into()), ..Conditions::default() }
}

pub fn filter(filter: &str) -> Conditions {
    Conditions { filter: Some(filter.into()), ..Conditions::default() }
}

pub fn key(key: &str) -> Conditions {
    Conditions { key: Some(key.into()), ..Conditions::default() }
}

pub fn ignoring_case(conditions: Conditions) -> Conditions {
    Conditions { ignore_case: true, ..conditions }
}

pub fn compile(conditions: &Conditions) -> Result<Matcher, SyntaxError> {
    Matcher::new(conditions, &auto(), NOW)
}

/// Each sample's verdict, and whether the screen ruled it out. Fails if the two disagree.
pub fn run(
    matcher: &Matcher,
    decoders: &Decoders,
    samples: &[Sample],
    about: &Conditions,
) -> Vec<(Verdict, bool)> {
    let mut batch = Vec::new();
    let places: Vec<_> = samples.iter().map(|sample| append(sample, &mut batch)).collect();
    let (mut session, mut decoder) = (matcher.session(), decoders.decoder());
    let mut screening = matcher.session();
    let mut screen = screening.screen(TOPIC, &batch);
    let all = screen.rules_out_all();
    let outcomes = samples.iter().zip(places).map(|(sample, (span, key, value))| {
        let (key, value) = (key.map(|at| &batch[at]), value.map(|at| &batch[at]));
        let has_schema = sample.headers.iter().any(|(name, _)| names_schema(name));
        let ruled_out = screen.rules_out(span, key, value) && !has_schema || all;
        let verdict = sample.with_record(|record| session.test(record, &mut decoder));
        let wanted = verdict.matched || verdict.unanswered.is_some();
        assert!(!(ruled_out && wanted), "{about:?} ruled out {sample:?}, which is {verdict:?}");
        (verdict, ruled_out)
    });
    outcomes.collect()
}

pub fn verdict_under(decoders: &Decoders, conditions: &Conditions, sample: &Sample) -> Verdict {
    let matcher = Matcher::new(conditions, decoders, NOW).unwrap_or_else(|error| panic!("{error}"));
    run(&matcher, decoders, std::slice::from_ref(sample), conditions).remove(0).0
}

pub fn verdict(conditions: &Conditions, sample: &Sample) -> Verdict {
    verdict_under(&auto(), conditions, sample)
}

pub fn matches(conditions: &Conditions, sample: &Sample) -> bool {
    verdict(conditions, sample).matched
}

/// The `selected` object.
pub fn project(source: &str, sample: &Sample) -> String {
    let (json, gap) = project_with_gap(source, sample);
    assert_eq!(gap, None, "{source}");
    json
}

pub fn project_with_gap(source: &str, sample: &Sample) -> (String, Option<ksift_filter::Gap>) {
    let projection = Projection::new(source, NOW).unwrap_or_else(|error| panic!("{error}"));
    sample.with_record(|record| {
        let mut projector = projection.projector();
        let (cells, gap) = projector.row(record, &mut auto().decoder());
        (ksift_formats::Value::Object(cells).to_string(), gap)
    })
}

/// The JSON that one expression gives.
pub fn evaluate(expression: &str, sample: &Sample) -> String {
    let object = project(&format!("x: {expression}"), sample);
    object[r#"{"x":"#.len()..object.len() - 1].to_owned()
}

type Place = Option<Range<usize>>;

/// Lays a record out as Kafka does, less its length and deltas, and gives the places of the whole,
/// the key and the value.
fn append(sample: &Sample, batch: &mut Vec<u8>) -> (Range<usize>, Place, Place) {
    let start = batch.len();
    let key = append_field(sample.key.as_deref(), batch);
    let value = append_field(sample.value.as_deref(), batch);
    batch.push(sample.headers.len() as u8 * 2);
    for (name, value) in &sample.headers {
        append_field(Some(name), batch);
        append_field(value.as_deref(), batch);
    }
    (start..batch.len(), key, value)
}

fn append_field(field: Option<&[u8]>, batch: &mut Vec<u8>) -> Place {
    let mut zigzag = field.map_or(1, |bytes| bytes.len() * 2);
    while zigzag >= 0x80 {
        batch.push(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    batch.push(zigzag as u8);
    let start = batch.len();
    batch.extend(field?);
    Some(start..batch.len())
}
