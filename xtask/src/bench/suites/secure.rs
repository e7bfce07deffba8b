//! Searching over TLS with SCRAM, nearby and from afar.

use anyhow::Result;

use super::search::{ONE_PARTITION, text_peers, text_search};
use crate::bench::job::Question::Needle;
use crate::bench::row::{Row, Target};
use crate::bench::secure::ROUND_TRIP;
use crate::bench::topic::{LZ4, NEEDLE, Shape};
use crate::bench::{Job, Lab};

/// How many clients a peer runs from afar, and the megabytes that each fetches at a time.
const FAR_TUNINGS: [(u32, u32); 2] = [(6, 8), (12, 4)];

const FAR_KCAT_TUNING: &str = "-X fetch.message.max.bytes=8388608";

/// There are none on a broker given with `--bootstrap`, which has no secured listeners.
pub fn rows(lab: &Lab) -> Result<Vec<Row>> {
    let Some([near, far]) = lab.secured() else { return Ok(Vec::new()) };
    let twice = |name: &str, lab: &Lab, shape, peers| {
        Row::new(format!("TLS, {name}"), text_search(lab, shape)).target(Target::Faster {
            times: 2.0,
            peers,
            floor: Some(lab.floor(&lab.topic(shape))),
        })
    };
    Ok(vec![
        twice("text", &near, LZ4, text_peers(&near, LZ4)?),
        twice("text from afar, 6 partitions", &far, LZ4, far_peers(&far, LZ4)?),
        twice("text from afar, 1 partition", &far, ONE_PARTITION, far_peers(&far, ONE_PARTITION)?),
        Row::new("TLS, newest 100 from afar, warm", far.warm_newest(&far.topic(LZ4)))
            .target(Target::RoundTrips { most: 4, each: ROUND_TRIP }),
    ])
}

/// Distance is made up for by keeping more bytes on the way, which the peers' defaults do not.
fn far_peers(lab: &Lab, shape: Shape) -> Result<Vec<Job>> {
    let topic = lab.topic(shape);
    let mut peers = Vec::new();
    for (clients, megabytes) in FAR_TUNINGS {
        let (remark, bytes) =
            (format!("{clients} clients, {megabytes} MB fetches"), megabytes << 20);
        let flags = [
            format!("-clients={clients}"),
            format!("-fetch-bytes={bytes}"),
            format!("-partition-bytes={bytes}"),
        ];
        let go =
            lab.franz_go("franz-go", &topic, Needle, &["-test", "contains", "-operand", NEEDLE]);
        peers.push(go.with(&remark, &flags.each_ref().map(String::as_str)));

        let mut java = lab.java("Java", &topic, Needle, &["contains", NEEDLE])?.with(&remark, &[]);
        let options = [
            format!("-Dconsumers={clients}"),
            format!("-Dfetch.bytes={bytes}"),
            format!("-Dpartition.bytes={bytes}"),
        ];
        java.words.splice(1..1, options.map(Into::into));
        peers.push(java);
    }
    let filter = format!("rg --text --fixed-strings {NEEDLE}");
    peers.push(lab.tuned_kcat_into(&topic, Needle, FAR_KCAT_TUNING, &filter)?);
    Ok(peers)
}
