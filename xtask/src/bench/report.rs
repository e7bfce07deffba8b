//! The results as Markdown: each target beside its figure, then every program's medians.

use super::row::{NEAR_FLOOR, Row, Target, UNCHANGED};
use super::schedule::Results;
use super::{Job, measure::Sample};

/// How a row did against one target.
struct Verdict {
    against: String,
    figure: String,
    target: String,
    met: bool,
}

pub fn markdown(rows: &[Row], results: &Results) -> String {
    let mut lines = vec![
        "| Work | ksift | Against | Figure | Target | |".to_owned(),
        "|---|--:|---|--:|---|---|".to_owned(),
    ];
    for row in rows {
        let mut heading = format!("{} | {}", row.name, seconds(results.median(&row.ksift)));
        for target in &row.targets {
            let Verdict { against, figure, target, met } = judge(&row.ksift, target, results);
            let word = if met { "met" } else { "**missed**" };
            lines.push(format!("| {heading} | {against} | {figure} | {target} | {word} |"));
            heading = "|".to_owned();
        }
    }
    lines.extend([
        "\n| Topic | Program | Runs | Count | Wall | CPU s | Peak MB |".to_owned(),
        "|---|---|--:|--:|--:|--:|--:|".to_owned(),
    ]);
    for (job, samples) in &results.0 {
        let median @ Sample { count, cpu_seconds, megabytes, .. } = results.median(job);
        let (topic, program, runs, wall) =
            (&job.topic.name, label(job), samples.len(), seconds(median));
        lines.push(format!(
            "| {topic} | {program} | {runs} | {count} | {wall} | {cpu_seconds:.2} | {megabytes:.0} |"
        ));
    }
    lines.join("\n") + "\n"
}

fn judge(ksift: &Job, target: &Target, results: &Results) -> Verdict {
    let ours = results.median(ksift);
    let wall = |job: &Job| results.median(job).wall_seconds;
    let timed = |job: &Job| format!("{}, {}", label(job), seconds(results.median(job)));
    match target {
        Target::Faster { times, peers, floor } => {
            let fastest = peers.iter().min_by(|a, b| wall(a).total_cmp(&wall(b)));
            let fastest = fastest.expect("a race has a peer");
            let ratio = wall(fastest) / ours.wall_seconds;
            let mut verdict = Verdict {
                against: timed(fastest),
                figure: format!("{ratio:.2}x"),
                target: format!("{times}x"),
                met: ratio >= *times,
            };
            let out_of_reach = floor.as_ref().filter(|floor| wall(fastest) / wall(floor) < *times);
            if let Some(floor) = out_of_reach.filter(|_| !verdict.met) {
                let share = wall(floor) / ours.wall_seconds;
                verdict.figure += &format!("; {} of the floor", percent(share));
                verdict.target += &format!(" is beyond the floor, so {}", percent(NEAR_FLOOR));
                verdict.met = share >= NEAR_FLOOR;
            }
            verdict
        }
        Target::Share { least, of } => {
            let share = wall(of) / ours.wall_seconds;
            Verdict {
                against: timed(of),
                figure: percent(share),
                target: format!("{} of its speed", percent(*least)),
                met: share >= *least,
            }
        }
        Target::RoundTrips { most, each } => {
            let trips = (ours.wall_seconds / each.as_secs_f64()) as u32;
            Verdict {
                against: format!("round trips of {} ms", each.as_millis()),
                figure: trips.to_string(),
                target: format!("at most {most}"),
                met: trips <= *most,
            }
        }
        Target::Memory(most) => Verdict {
            against: "peak memory".to_owned(),
            figure: format!("{:.0} MB", ours.megabytes),
            target: format!("at most {most} MB"),
            met: ours.megabytes <= *most,
        },
        Target::SameMemory(other) => {
            let theirs = results.median(other).megabytes;
            Verdict {
                against: format!("{} on {}, {theirs:.0} MB", label(other), other.topic.name),
                figure: format!("{:.0} MB", ours.megabytes),
                target: format!("at most {UNCHANGED}x"),
                met: ours.megabytes <= UNCHANGED * theirs,
            }
        }
    }
}

fn label(job: &Job) -> String {
    job.label.replace('|', "\\|")
}

fn seconds(sample: Sample) -> String {
    let digits = if sample.wall_seconds < 1.0 { 3 } else { 2 };
    format!("{:.digits$} s", sample.wall_seconds)
}

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::bench::job::{Output, Question};
    use crate::bench::topic::{LZ4, Topic};

    /// Whether ksift meets a 3x target, given the seconds that it, two peers and the floor take.
    fn meets_3x(seconds: [f64; 4]) -> bool {
        let topic = Topic::new(LZ4, 1);
        let job =
            |name| Job::new(name, &topic, Question::Needle, &Command::new(name), Output::Count);
        let jobs = ["ksift", "one", "other", "floor"].map(job);
        let sample = |wall_seconds| {
            vec![Sample { count: 0, wall_seconds, cpu_seconds: 0.0, megabytes: 0.0 }]
        };
        let results = Results(jobs.iter().cloned().zip(seconds.map(sample)).collect());
        let [ksift, one, other, floor] = jobs;
        let target = Target::Faster { times: 3.0, peers: vec![one, other], floor: Some(floor) };
        judge(&ksift, &target, &results).met
    }

    #[test]
    fn only_the_fastest_peer_counts() {
        assert!(meets_3x([1.0, 9.0, 3.0, 0.5]));
        assert!(!meets_3x([1.0, 9.0, 2.9, 0.5]));
    }

    #[test]
    fn nearness_to_the_floor_counts_only_when_the_multiple_is_beyond_it() {
        assert!(meets_3x([1.0, 9.0, 2.0, 0.9]));
        assert!(!meets_3x([1.0, 9.0, 2.0, 0.8]));
        assert!(!meets_3x([1.0, 9.0, 2.8, 0.9]));
    }
}
