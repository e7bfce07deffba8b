//! Saved records.

use std::fs;

use ksift_engine::write::{Draft, Encoding, ErrorKind, Template, TemplateHeader, Templates, Typed};
use ksift_formats::Format;
use tempfile::{TempDir, tempdir};

const VERSION_1: &str = include_str!("template-v1.json");

fn folder_with(files: &[(&str, &[u8])]) -> (TempDir, Templates) {
    let folder = tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let templates = Templates::in_folder(folder.path());
    (folder, templates)
}

fn header(name: &str, value: Option<&str>) -> TemplateHeader {
    TemplateHeader { name: name.to_owned(), value: value.map(Typed::from) }
}

#[test]
fn version_1_is_read_and_written_with_its_nulls_and_formats() {
    let saved_on_windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let (folder, templates) = folder_with(&[("old.json", saved_on_windows.as_bytes())]);
    let encoding = Encoding {
        subject: Some("invoices-value".into()),
        version: Some(2),
        message_type: Some("Invoice".into()),
        ..Format::Protobuf.into()
    };
    let expected = Template {
        key: None,
        value: Some(Typed { text: "{\n  \"id\": \"INV-${index}\"\n}".into(), encoding }),
        headers: vec![header("hop", Some("")), header("hop", None)],
    };
    assert_eq!(templates.load("old").unwrap(), expected);
    templates.save("new", &expected, false).unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("new.json")).unwrap(), VERSION_1);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_file_that_is_newer_damaged_or_without_a_value_is_refused_by_name() {
    for (text, words) in [
        (r#"{"version":2,"records":[]}"#, "newer ksift"),
        (r#"{"version":1,"key":{"text":"K"}}"#, "missing field `value`"),
        (r#"{"version":1,"value":{"text":"v","format":"xml"}}"#, "unknown format"),
        (&VERSION_1[..40], "not a template"),
    ] {
        let (_folder, templates) = folder_with(&[("bad.json", text.as_bytes())]);
        let error = templates.load("bad").unwrap_err().to_string();
        assert!(error.contains("bad.json") && error.contains(words), "{error}");
    }
}

#[test]
fn kafkios_files_are_listed_loaded_replaced_and_deleted() {
    let (_folder, templates) = folder_with(&[
        ("key.my order.v2.txt", b"ORD-${counter}"),
        ("value.my order.v2.txt", b"\xef\xbb\xbf{\r\n}\n"),
        ("headers.my order.v2.txt", b"source=web\r\n\r\nquery=a=b\r\nempty=\r\n"),
        ("key.bare.txt", b"\xff\xfeK\x00"),
        ("notes.txt", b""),
    ]);
    assert_eq!(templates.list().unwrap(), ["bare", "my order.v2"]);
    let headers = [("source", "web"), ("query", "a=b"), ("empty", "")];
    let order = Template {
        key: Some("ORD-${counter}".into()),
        value: Some("{\r\n}\n".into()),
        headers: headers.map(|(name, value)| header(name, Some(value))).into(),
    };
    assert_eq!(templates.load("my order.v2").unwrap(), order);
    let bare = Template { key: Some("K".into()), value: Some("".into()), headers: Vec::new() };
    assert_eq!(templates.load("bare").unwrap(), bare);

    assert_eq!(templates.save("bare", &order, false).unwrap_err().kind(), ErrorKind::Exists);
    templates.save("bare", &order, true).unwrap();
    assert_eq!(templates.load("bare").unwrap(), order);
    templates.delete("bare").unwrap();
    assert_eq!(templates.load("bare").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn no_name_leads_out_of_the_folder() {
    let (folder, _) = folder_with(&[("outside.json", VERSION_1.as_bytes())]);
    let templates = Templates::in_folder(folder.path().join("templates"));
    assert!(templates.list().unwrap().is_empty());
    let absolute = folder.path().join("outside");
    for name in ["../outside", absolute.to_str().unwrap(), "..\\outside", "", "..", "a\0", "C:a"] {
        let saved = templates.save(name, &Template::default(), true);
        for refused in [saved, templates.load(name).map(drop), templates.delete(name)] {
            assert!(refused.unwrap_err().to_string().contains("cannot name"), "{name}");
        }
    }
}

#[test]
fn an_untouched_header_row_is_no_header() {
    let headers =
        vec![header("", Some("")), header("", None), header("a", Some("")), header("", Some("v"))];
    let draft = Draft::from(Template { headers, ..Template::default() });
    assert_eq!(Vec::from_iter(draft.headers.iter().map(|it| &*it.name)), [&b"a"[..], b""]);
}
