//! The commands that the demo suggests all find something, on `--demo` and exactly as printed.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use ksift_sandbox::demo::SUGGESTIONS;

/// With none of the user's own settings.
fn ksift() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ksift"));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("KSIFT_")) {
        command.env_remove(name);
    }
    command
}

/// Runs a command that must succeed and print something. A tail is told to stop at its first match.
fn output_of(command: &mut Command) -> String {
    if command.get_args().next().is_some_and(|name| name == "tail") {
        command.args(["-n", "1", "--timeout", "60s"]);
    }
    let output = command.output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && !output.stdout.is_empty(),
        "{command:?}: {}\n{complaint}",
        output.status
    );
    String::from_utf8(output.stdout).unwrap()
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn every_suggestion_works_as_the_demo_prints_it() {
    let mut demo =
        Running(ksift().args(["demo", "--no-open"]).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(demo.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let export = lines.find(|line| line.trim_start().starts_with("export ")).unwrap();
    let variables: Vec<_> =
        export.split_whitespace().filter_map(|word| word.split_once('=')).collect();

    // The shell's rules take a comment, like a blank line, for no words.
    let commands = lines.map(|line| shlex::split(&line).unwrap()).filter(|words| !words.is_empty());
    let outputs = commands
        .take(SUGGESTIONS.len())
        .map(|words| output_of(ksift().args(&words[1..]).envs(variables.clone())));
    assert_eq!(outputs.count(), SUGGESTIONS.len());
}

#[test]
fn the_demo_flag_follows_one_order_through_three_formats() {
    let search =
        ["search", "--topic-regex", ".*", "--key", "ORD-42", "--partitioner", "murmur2", "--demo"];
    let output = output_of(ksift().args(search));
    let found: Vec<_> = output
        .lines()
        .map(|line| {
            let record: serde_json::Value = serde_json::from_str(line).unwrap();
            ["topic", "value_format"].map(|field| record[field].as_str().unwrap().to_owned())
        })
        .collect();
    let expected = [
        ["orders", "json"],
        ["payments", "json"],
        ["orders", "json"],
        ["invoices", "avro"],
        ["shipments", "protobuf"],
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_taken_port_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    for flag in ["--kafka-port", "--registry-port"] {
        let output = ksift().args(["demo", flag, &address.port().to_string()]).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(&address.to_string()));
    }
}
