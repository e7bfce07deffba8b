use ksift_formats::{
    Decoder, Decoders, Encoder, Format, Formats, Header, Part, Record, Registry, RegistrySettings,
    Sources, Target,
};
use ksift_sandbox::registry as sandbox;

/// A decoder that reads every part as `format`.
pub fn decoder(format: &str, sources: &Sources) -> Decoder {
    let format: Format = format.parse().unwrap();
    let formats = Formats { key: format.clone(), value: format.clone(), header: format };
    Decoders::new(formats, sources).unwrap().decoder()
}

/// `format json`, `format#id json`, `poison: reason` or `unavailable: reason`.
pub fn describe(decoder: &mut Decoder, record: &Record, part: Part) -> String {
    let decoded = decoder.decode(record, part);
    match decoded.error() {
        Some(error) if error.is_schema_unavailable() => format!("unavailable: {error}"),
        Some(error) => format!("poison: {error}"),
        None => {
            let mut json = Vec::new();
            decoded.write_json(&mut json);
            let id = decoded.schema_id.map(|id| format!("#{id}"));
            let json = String::from_utf8(json).unwrap();
            format!("{}{} {json}", decoded.format, id.unwrap_or_default())
        }
    }
}

/// Describes a record's `part` that holds `bytes`, the other parts being null.
pub fn show_part(decoder: &mut Decoder, part: Part, bytes: &[u8]) -> String {
    let only = |wanted| (part == wanted).then_some(bytes);
    let record = Record {
        topic: "orders",
        key: only(Part::Key),
        value: only(Part::Value),
        headers: &[Header { name: b"h", value: only(Part::Header(0)) }],
        ..Record::default()
    };
    describe(decoder, &record, part)
}

pub fn show(format: &str, value: &[u8]) -> String {
    show_part(&mut decoder(format, &Sources::default()), Part::Value, value)
}

/// Bytes from hex digits, with any spaces.
pub fn bytes(digits: &str) -> Vec<u8> {
    hex::decode(digits.replace(' ', "")).unwrap()
}

pub fn framed(id: u32, body: &[u8]) -> Vec<u8> {
    [&[0][..], &id.to_be_bytes(), body].concat()
}

pub fn connect(url: &str) -> Sources {
    Sources::default().with_registry(Registry::new(RegistrySettings::new(url)).unwrap())
}

pub fn target(format: &str) -> Target {
    Target { format: format.parse().unwrap(), topic: "orders".to_owned(), ..Target::default() }
}

/// A registry whose schema 1 is that of the values of `orders`, and a client of it.
pub struct Fixture {
    pub server: sandbox::Registry,
    pub sources: Sources,
}

impl Fixture {
    pub fn empty() -> Self {
        let server = sandbox::Registry::start().unwrap();
        Self { sources: connect(&server.url()), server }
    }

    pub fn new(schema: sandbox::Schema) -> Self {
        let fixture = Self::empty();
        fixture.server.register("orders-value", schema);
        fixture
    }

    pub fn avro(text: &str) -> Self {
        Self::new(sandbox::Schema::avro(text))
    }

    pub fn proto3(text: &str) -> Self {
        Self::new(sandbox::Schema::protobuf(format!("syntax = \"proto3\"; {text}")))
    }

    pub fn show_as(&self, format: &str, value: &[u8]) -> String {
        show_part(&mut decoder(format, &self.sources), Part::Value, value)
    }

    /// The JSON, or the failure, for a body in hex under schema 1.
    pub fn read(&self, body: &str) -> String {
        let shown = self.show_as("auto", &framed(1, &bytes(body)));
        shown.split_once("#1 ").map_or(shown.as_str(), |(_, json)| json).to_owned()
    }

    /// The body in hex, or the failure.
    pub fn write_as(&self, target: &Target, text: &str) -> String {
        match Encoder::new(target, &self.sources).unwrap().encode(text) {
            Ok(payload) => hex::encode(payload.strip_prefix(&[0, 0, 0, 0, 1]).unwrap()),
            Err(error) => error.to_string(),
        }
    }

    pub fn write(&self, text: &str) -> String {
        self.write_as(&target("auto"), text)
    }

    /// Checks that `body` reads as `json`, and that `json` writes as `body`.
    #[track_caller]
    pub fn assert_both_ways(&self, body: &str, json: &str) {
        assert_eq!(self.read(body), json);
        assert_eq!(self.write(json), body.replace(' ', ""));
    }
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in {text:?}");
}
