//! One program's work on one topic.

use std::ffi::OsString;
use std::process::Command;

use super::Topic;

/// What is being counted. Jobs that ask one question of one topic must give one answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    Everything,
    Needle,
    LargeAmount,
    Newest100,
}

/// How a program gives its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Output {
    /// A line for each record.
    Lines,
    /// The same, after a heading.
    HeadedLines,
    /// A line for each record, into a pipe that nobody reads for the first few seconds.
    StalledLines,
    Count,
    /// The count, then the wall seconds, and perhaps the CPU seconds, that it took once warm.
    CountAndOwnTimes,
}

/// Rows that name equal jobs share their runs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Job {
    pub topic: Topic,
    pub question: Question,
    pub label: String,
    pub words: Vec<OsString>,
    pub output: Output,
    /// Shell commands to run before and after it, untimed. The second gives the answer in its place.
    pub around: Option<[String; 2]>,
}

impl Job {
    pub fn new(
        label: &str,
        topic: &Topic,
        question: Question,
        command: &Command,
        output: Output,
    ) -> Self {
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        Self {
            topic: topic.clone(),
            question,
            label: label.to_owned(),
            words: words.map(OsString::from).collect(),
            output,
            around: None,
        }
    }

    /// The same job with more arguments.
    pub fn with(&self, remark: &str, arguments: &[&str]) -> Self {
        let mut job = Self { label: format!("{}, {remark}", self.label), ..self.clone() };
        job.words.extend(arguments.iter().map(OsString::from));
        job
    }

    pub fn stalled(&self) -> Self {
        Self { output: Output::StalledLines, ..self.with("stalled pipe", &[]) }
    }
}
