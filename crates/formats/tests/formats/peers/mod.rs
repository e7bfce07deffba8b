//! Other people's implementations write what ksift reads, and read what ksift writes.

mod apicurio;
mod clojure;
mod python;

use std::path::PathBuf;

fn file(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/formats/peers", name].iter().collect()
}

/// The words of each line of a peer's output, of which the last is hex.
fn payloads(output: &str) -> Vec<(Vec<&str>, Vec<u8>)> {
    let lines = output.lines().map(|line| line.rsplit_once(' ').unwrap());
    lines
        .map(|(words, payload)| (words.split(' ').collect(), hex::decode(payload).unwrap()))
        .collect()
}
