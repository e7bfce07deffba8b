//! The UI's types are generated from a copy of the OpenAPI document, so that building the UI needs
//! no server.

use std::{env, fs};

const COPY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/openapi.json");

#[test]
fn the_uis_copy_of_the_document_is_current() {
    let document = ksift_server::openapi();
    if env::var_os("KSIFT_UPDATE_OPENAPI").is_some() {
        fs::write(COPY, format!("{document:#}\n")).unwrap();
    }
    let copy: serde_json::Value = serde_json::from_slice(&fs::read(COPY).unwrap()).unwrap();
    assert!(copy == document, "the API changed: run this test with KSIFT_UPDATE_OPENAPI=1");
}
