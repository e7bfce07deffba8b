use ksift_formats::{Decoder, Decoders, Format, Formats, Header, Part, Record, Sources};

/// A decoder that reads every part as `format`.
pub fn decoder(format: &str, sources: &Sources) -> Decoder {
    let format: Format = format.parse().unwrap();
    let formats = Formats {
        key: format.clone(),
        value: format.clone(),
        header: format,
    };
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
        headers: &[Header {
            name: b"h",
            value: only(Part::Header(0)),
        }],
        ..Record::default()
    };
    describe(decoder, &record, part)
}

pub fn show(format: &str, value: &[u8]) -> String {
    show_part(
        &mut decoder(format, &Sources::default()),
        Part::Value,
        value,
    )
}
