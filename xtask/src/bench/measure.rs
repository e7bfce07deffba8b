//! Runs a job once.

use std::fs;
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use ksift_testkit::tools;
use tempfile::NamedTempFile;

use super::job::{Job, Output, Question};

/// Long enough to read most of a topic into memory, were a program to do that.
const STALL: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub count: u64,
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    /// Peak resident memory; for a pipeline, that of its largest process.
    pub megabytes: f64,
}

impl Sample {
    /// Each figure's own median. `samples` must not be empty.
    pub fn median(samples: &[Self]) -> Self {
        let median = |figure: fn(&Self) -> f64| {
            let mut figures: Vec<_> = samples.iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            f64::midpoint(figures[(figures.len() - 1) / 2], figures[figures.len() / 2])
        };
        Self {
            count: samples[0].count,
            wall_seconds: median(|sample| sample.wall_seconds),
            cpu_seconds: median(|sample| sample.cpu_seconds),
            megabytes: median(|sample| sample.megabytes),
        }
    }
}

pub fn once(job: &Job) -> Result<Sample> {
    run(job).with_context(|| format!("{} failed on {}: {:?}", job.label, job.topic.name, job.words))
}

fn run(job: &Job) -> Result<Sample> {
    let shell = |line: &String| tools::run(Command::new("sh").args(["-c", line]));
    job.around.as_ref().map(|[before, _]| shell(before)).transpose()?;
    let usage = NamedTempFile::new()?;
    let mut errors = tempfile::tempfile()?;
    let start = Instant::now();
    let mut program = Command::new("time")
        .args(["--format=%U %S %M", "--output"])
        .arg(usage.path())
        .args(&job.words)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(errors.try_clone()?)
        .spawn()?;
    let pipe = program.stdout.take().context("no pipe")?;
    if job.output == Output::StalledLines {
        std::thread::sleep(STALL);
    }
    let answer = match job.output {
        Output::Lines | Output::HeadedLines | Output::StalledLines => {
            String::from_utf8(Command::new("wc").arg("-l").stdin(pipe).output()?.stdout)?
        }
        Output::Count | Output::CountAndOwnTimes => std::io::read_to_string(pipe)?,
    };
    let status = program.wait()?;
    let is_brief = job.question == Question::Newest100 && job.output == Output::Lines;
    let wall_seconds = if is_brief { alone(job)? } else { start.elapsed().as_secs_f64() };

    let mut message = String::new();
    errors.rewind()?;
    errors.read_to_string(&mut message)?;
    ensure!(status.success(), "{status}\n{message}");
    let answer = job.around.as_ref().map_or(Ok(answer), |[_, after]| shell(after))?;
    let [user, system, kibibytes] = numbers(&fs::read_to_string(usage.path())?)?[..] else {
        bail!("GNU time did not give three figures");
    };
    let (count, wall_seconds, cpu_seconds) = match (job.output, &numbers(&answer)?[..]) {
        (Output::CountAndOwnTimes, &[count, wall, cpu]) => (count, wall, cpu),
        (Output::CountAndOwnTimes, &[count, wall]) => (count, wall, user + system),
        (Output::HeadedLines, &[lines]) => (lines - 1.0, wall_seconds, user + system),
        (_, &[count]) => (count, wall_seconds, user + system),
        _ => bail!("expected a count, not {answer:?}"),
    };
    Ok(Sample {
        count: count as u64,
        wall_seconds,
        cpu_seconds,
        megabytes: kibibytes * 1024.0 / 1e6,
    })
}

/// The seconds of a run without GNU time and `wc`, whose starts would be a good part of a brief one.
fn alone(job: &Job) -> Result<f64> {
    let mut command = Command::new(&job.words[0]);
    command.args(&job.words[1..]);
    let start = Instant::now();
    let output = command.output()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(output.status.success(), "{}", output.status);
    Ok(seconds)
}

fn numbers(text: &str) -> Result<Vec<f64>> {
    let parse =
        |word: &str| word.parse().with_context(|| format!("expected numbers, not {text:?}"));
    text.split_whitespace().map(parse).collect()
}
