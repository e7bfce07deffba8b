//! A setting's value, or where to get it.

use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fmt, thread};

use ksift_kafka::Secret;

use crate::files;

/// Long enough to unlock a password manager.
const COMMAND_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Value {
    Text(String),
    Variable(String),
    /// A program and its arguments. Only the file of saved clusters can give one.
    Command(String, Vec<String>),
}

impl Value {
    /// Reads the variable or runs the command, each time anew.
    pub fn get(&self) -> Result<String, String> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::Variable(name) => (env::var(name).ok())
                .filter(|text| !text.is_empty())
                .ok_or_else(|| match is_usual_variable(name) {
                    true => format!("the environment variable {name} is not set"),
                    false => "its environment variable is not set".to_owned(),
                }),
            // Its arguments may hold secrets too.
            Self::Command(program, arguments) => output(program, arguments)
                .map_err(|reason| format!("the command {program} {reason}")),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Secret::MASK)
    }
}

/// Anything else may be the secret itself, which a shell puts in place of `$VARIABLE`.
fn is_usual_variable(name: &str) -> bool {
    name.bytes().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == b'_')
}

/// What the program says on standard error goes to the user, not into an error of ours.
fn output(program: &str, arguments: &[String]) -> Result<String, String> {
    let started = Instant::now();
    let child =
        Command::new(program).args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let mut child = child.map_err(|error| format!("cannot be run: {error}"))?;
    let stdout = child.stdout.take().expect("piped");
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(files::read_all(stdout)));
    let too_slow = || format!("did not end within {} s", COMMAND_LIMIT.as_secs());
    let mut finish = || {
        let bytes = receiver.recv_timeout(COMMAND_LIMIT).map_err(|_| too_slow())?;
        let bytes = bytes.map_err(|error| format!("printed what cannot be read: {error}"))?;
        loop {
            match child.try_wait().map_err(|error| format!("was lost: {error}"))? {
                Some(status) if status.success() => return Ok(bytes),
                Some(status) => return Err(format!("failed ({status})")),
                None if started.elapsed() > COMMAND_LIMIT => return Err(too_slow()),
                None => thread::sleep(Duration::from_millis(2)),
            }
        }
    };
    let bytes = finish().inspect_err(|_| _ = child.kill().and_then(|()| child.wait()))?;
    match files::text(&bytes).trim_end_matches(['\r', '\n']) {
        "" => Err("printed nothing".to_owned()),
        text => Ok(text.to_owned()),
    }
}
