//! Decides which job runs when, and checks that all agree.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::job::{Job, Output, Question};
use super::measure::{self, Sample};
use super::row::Row;

/// A peer whose first run takes this many times as long as its fastest rival's is not run again.
const OUT_OF_THE_RACE: f64 = 1.5;

/// Reading the newest records takes milliseconds, and kcat now and then half a second more, so it
/// is run this many times as often.
const BRIEF_REPEATS: u32 = 7;

#[derive(Default)]
pub struct Results(pub BTreeMap<Job, Vec<Sample>>);

impl Results {
    pub fn median(&self, job: &Job) -> Sample {
        Sample::median(&self.0[job])
    }

    /// Runs, in turns, those of the rows' jobs that read the same topic as `warm_up`.
    pub fn measure(&mut self, warm_up: &Job, rows: &[Row], runs: u32) -> Result<()> {
        let topic = &warm_up.topic;
        eprintln!("{}", topic.name);
        // Brings the topic into the page cache, and the broker's fetch path through its compiler.
        self.check(warm_up, measure::once(warm_up)?.count)?;
        let mut jobs: BTreeSet<&Job> = rows.iter().flat_map(Row::jobs).collect();
        jobs.retain(|job| job.topic == *topic);
        for _ in 0..runs {
            for job in &jobs {
                let Sample { wall_seconds: wall, cpu_seconds, megabytes, .. } =
                    self.take_sample(job)?;
                eprintln!("{wall:8.3} s {cpu_seconds:7.2} CPU s {megabytes:6.0} MB  {}", job.label);
                if job.question == Question::Newest100 {
                    (1..BRIEF_REPEATS).try_for_each(|_| self.take_sample(job).map(drop))?;
                }
            }
            jobs.retain(|job| job.output != Output::StalledLines && !self.has_lost(job, rows));
        }
        Ok(())
    }

    fn take_sample(&mut self, job: &Job) -> Result<Sample> {
        let sample = measure::once(job)?;
        self.check(job, sample.count)?;
        self.0.entry(job.clone()).or_default().push(sample);
        Ok(sample)
    }

    fn check(&self, job: &Job, count: u64) -> Result<()> {
        let known = match job.question {
            Question::Everything => Some(("the loader", job.topic.records)),
            Question::Needle => Some(("the loader", job.topic.needles())),
            Question::Newest100 => Some(("the limit", 100)),
            Question::LargeAmount => None,
        };
        let alike =
            self.0.iter().filter(|(j, _)| j.topic == job.topic && j.question == job.question);
        let others = alike.map(|(other, samples)| (other.label.as_str(), samples[0].count));
        for (source, expected) in known.into_iter().chain(others) {
            ensure!(
                count == expected,
                "on {}, {} counts {count}, but {source} says {expected}",
                job.topic.name,
                job.label
            );
        }
        Ok(())
    }

    /// Whether `job` is a peer that is far behind in every race that it is in.
    fn has_lost(&self, job: &Job, rows: &[Row]) -> bool {
        let seconds = |job| self.median(job).wall_seconds;
        let mut races =
            rows.iter().flat_map(Row::races).filter(|race| race.contains(job)).peekable();
        races.peek().is_some()
            && races.all(|race| race.iter().any(|r| seconds(job) > OUT_OF_THE_RACE * seconds(r)))
    }
}
