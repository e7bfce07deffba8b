//! Runs the built binary.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread::{self};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::Record;

/// Turns a hang into a failure. No test depends on how long anything takes.
const HANG: Duration = Duration::from_secs(180);
const POLL: Duration = Duration::from_millis(5);

pub struct Ksift(Command);

impl Ksift {
    /// The environment is empty, so that the developer's own settings play no part.
    pub fn new(arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ksift"));
        command.args(arguments).env_clear().env("TZ", "UTC").stdin(Stdio::null());
        Self(command)
    }

    pub fn args(mut self, arguments: &[&str]) -> Self {
        self.0.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn stdin(mut self, file: std::fs::File) -> Self {
        self.0.stdin(file);
        self
    }

    pub fn spawn(mut self) -> Running {
        let stderr = NamedTempFile::new().unwrap();
        self.0.stdout(Stdio::piped()).stderr(stderr.reopen().unwrap());
        let mut child = self.0.spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        // With no buffer here, a test that does not read stalls the pipe, as a slow user would.
        let (sender, lines) = sync_channel(0);
        thread::spawn(move || {
            let mut line = Vec::new();
            while stdout.read_until(b'\n', &mut line).unwrap() > 0 {
                if sender.send(std::mem::take(&mut line)).is_err() {
                    break;
                }
            }
        });
        let command = format!("ksift {:?}", self.0.get_args().collect::<Vec<_>>());
        Running { command, child, lines: Some(lines), stderr }
    }

    pub fn run(self) -> Outcome {
        self.spawn().finish()
    }

    /// Runs with the closing summary as JSON.
    pub fn summarised(self) -> Outcome {
        self.args(&["--summary", "json"]).run()
    }

    /// The records printed by a run that must be complete: status 0, or 1 if there are none.
    #[track_caller]
    pub fn records(self) -> Vec<Record> {
        self.run().complete()
    }
}

/// A process that is killed if the test ends first.
pub struct Running {
    command: String,
    child: Child,
    lines: Option<Receiver<Vec<u8>>>,
    stderr: NamedTempFile,
}

impl Running {
    fn line_within(&self, wait: Duration) -> Result<Vec<u8>, RecvTimeoutError> {
        self.lines.as_ref().ok_or(RecvTimeoutError::Disconnected)?.recv_timeout(wait)
    }

    fn stderr(&self) -> String {
        std::fs::read_to_string(self.stderr.path()).unwrap()
    }

    /// Waits until standard error holds `words`.
    #[track_caller]
    pub fn once_it_says(self, words: &str) -> Self {
        let start = Instant::now();
        while !self.stderr().contains(words) {
            assert!(start.elapsed() < HANG, "{} said only:\n{}", self.command, self.stderr());
            thread::sleep(POLL);
        }
        self
    }

    /// Waits for the next records.
    #[track_caller]
    pub fn take(&mut self, count: usize) -> Vec<Record> {
        let mut records = Vec::new();
        while records.len() < count {
            match self.line_within(HANG) {
                Ok(line) => records.push(Record::from_jsonl(str::from_utf8(&line).unwrap())),
                Err(why) => panic!("{}: {why} after {records:?}\n{}", self.command, self.stderr()),
            }
        }
        records
    }

    /// Stops reading, as `head` does.
    pub fn close_pipe(mut self) -> Outcome {
        self.lines = None;
        self.finish()
    }

    /// Presses Ctrl-C.
    pub fn interrupt(self) -> Outcome {
        kill_process(Pid::from_child(&self.child), Signal::INT).unwrap();
        self.finish()
    }

    /// Waits for the end. The outcome holds only the output that has not been taken.
    pub fn finish(mut self) -> Outcome {
        let start = Instant::now();
        let mut stdout = Vec::new();
        while let Ok(line) = self.line_within(HANG.saturating_sub(start.elapsed())) {
            stdout.extend(line);
        }
        let status = loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                break status;
            }
            assert!(start.elapsed() < HANG, "{} hangs", self.command);
            thread::sleep(POLL);
        };
        let stderr = self.stderr();
        assert!(!stderr.contains("panicked"), "{} panicked:\n{stderr}", self.command);
        let status = status.code().unwrap_or_else(|| panic!("{}: {status}", self.command));
        Outcome { command: self.command.clone(), status, stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if the process has already ended.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Outcome {
    command: String,
    status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "exit status of {}\n{}", self.command, self.stderr);
        self
    }

    /// Checks that standard error holds `words`, in any case.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let said = self.stderr.to_lowercase().contains(&words.to_lowercase());
        assert!(said, "{} does not say {words:?}:\n{}", self.command, self.stderr);
        self
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.stdout).unwrap()
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn records(&self) -> Vec<Record> {
        self.text().lines().map(Record::from_jsonl).collect()
    }

    #[track_caller]
    pub fn complete(self) -> Vec<Record> {
        let records = self.records();
        self.exits(i32::from(records.is_empty()));
        records
    }

    /// The last line of standard error, after [`Ksift::summarised`].
    #[track_caller]
    pub fn summary(&self) -> Value {
        let line = self.stderr.lines().last().unwrap_or_default();
        serde_json::from_str(line)
            .unwrap_or_else(|e| panic!("{}: {e}:\n{}", self.command, self.stderr))
    }

    #[track_caller]
    pub fn cursor(&self) -> Option<String> {
        self.summary()["cursor"].as_str().map(str::to_owned)
    }
}
