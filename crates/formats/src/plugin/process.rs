//! A child process that answers each line with a line.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::outage::lock;

const MAX_ANSWER_BYTES: u64 = 256 << 20;
const MAX_COMPLAINT_BYTES: u64 = 500;

/// How long a process that closed its output may take to finish its last words.
const FAREWELL: Duration = Duration::from_millis(500);

/// Each pipe has a thread, so that a process which stops reading or writing holds nobody up.
#[derive(Debug)]
pub(super) struct Process {
    child: Child,
    requests: Sender<Vec<u8>>,
    answers: Receiver<Vec<u8>>,
    /// The last line of its standard error.
    complaint: Arc<Mutex<String>>,
    /// Disconnects when its standard error closes.
    complaining: Receiver<()>,
}

pub(super) enum Failure {
    Hung,
    Broke(String),
}

impl Process {
    pub fn start(command: &[String]) -> Result<Self, Failure> {
        let program = &command[0];
        let mut child = Command::new(program)
            .args(&command[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| {
                Failure::Broke(format!("could not be started ({program}: {error})"))
            })?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("all three were piped");
        };
        let (requests, to_send) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || to_send.iter().try_for_each(|request| stdin.write_all(&request)));
        let (received, answers) = mpsc::sync_channel(0);
        thread::spawn(move || {
            lines(stdout, MAX_ANSWER_BYTES).try_for_each(|line| received.send(line))
        });
        let complaint = Arc::new(Mutex::new(String::new()));
        let (last_line, (open, complaining)) = (complaint.clone(), mpsc::channel());
        thread::spawn(move || {
            for line in
                lines(stderr, MAX_COMPLAINT_BYTES).filter(|line| !line.trim_ascii().is_empty())
            {
                *lock(&last_line) = String::from_utf8_lossy(line.trim_ascii()).into_owned();
            }
            drop(open);
        });
        Ok(Self { child, requests, answers, complaint, complaining })
    }

    pub fn ask(&mut self, request: Vec<u8>, timeout: Duration) -> Result<Vec<u8>, Failure> {
        // If the process has stopped reading, waiting for its answer says why.
        self.requests.send(request).ok();
        match self.answers.recv_timeout(timeout) {
            Ok(answer) => Ok(answer),
            Err(RecvTimeoutError::Timeout) => Err(Failure::Hung),
            Err(RecvTimeoutError::Disconnected) => {
                self.complaining.recv_timeout(FAREWELL).ok();
                let status =
                    self.stop().map_or_else(|error| error.to_string(), |status| status.to_string());
                Err(Failure::Broke(match lock(&self.complaint).as_str() {
                    "" => format!("stopped ({status})"),
                    complaint => format!("stopped ({status}): {complaint}"),
                }))
            }
        }
    }

    fn stop(&mut self) -> std::io::Result<std::process::ExitStatus> {
        self.child.kill()?;
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop().ok();
    }
}

/// A line that is longer than `limit` comes in pieces.
fn lines(pipe: impl Read, limit: u64) -> impl Iterator<Item = Vec<u8>> {
    let mut pipe = BufReader::new(pipe);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = pipe.by_ref().take(limit).read_until(b'\n', &mut line).ok()?;
        (length > 0).then_some(line)
    })
}
