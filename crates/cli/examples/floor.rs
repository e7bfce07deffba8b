//! The benchmark's floor: fetches a whole topic, checks and decompresses its batches, and prints
//! how many records they hold. It looks at no record, keeps no order and survives no fault.
//!
//! Usage: `floor BOOTSTRAP TOPIC [PROPERTIES]`

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use ksift_config::{Profile, Properties};
use ksift_kafka::batch::{Batches, Unpacker};
use ksift_kafka::{Ask, Client, Isolation, Lookup, Partition};
use tokio::task::JoinSet;

type Stripe = (Partition, Range<i64>);

const FETCH_BYTES: usize = 2 << 20;
/// Enough stripes that the lanes finish together.
const STRIPES: i64 = 48;

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [bootstrap, topic, properties @ ..] = &arguments[..] else {
        bail!("usage: floor BOOTSTRAP TOPIC [PROPERTIES]");
    };
    let mut profile = Profile::default();
    if let [file] = properties {
        profile.properties = Properties::read(file.as_ref())?;
    }
    profile.properties.set("bootstrap.servers", bootstrap);
    let client = profile.set_up()?.into_cluster().client().clone();
    let mut partitions = client.topics(&[topic]).await?.remove(0)?.partitions;
    let bounds = client.offsets(&mut partitions, &[Lookup::Start, Lookup::End]).await;

    let cuts = (STRIPES / partitions.len() as i64).max(1);
    let mut stripes = Vec::new();
    for (partition, bounds) in partitions.into_iter().zip(bounds) {
        let bounds = bounds?;
        let cut = |place: i64| bounds[0] + (bounds[1] - bounds[0]) * place / cuts;
        stripes.extend((0..cuts).map(|place| (partition.clone(), cut(place)..cut(place + 1))));
    }
    let stripes = Arc::new(Mutex::new(stripes));
    let lanes = client.fetches_at_once();
    let lanes: JoinSet<_> = (0..lanes).map(|_| lane(client.clone(), stripes.clone())).collect();
    println!("{}", lanes.join_all().await.into_iter().sum::<Result<u64>>()?);
    Ok(())
}

/// A stripe owns the batches that end in it.
async fn lane(client: Client, stripes: Arc<Mutex<Vec<Stripe>>>) -> Result<u64> {
    let mut unpacker = Unpacker::default();
    let mut records = 0;
    let next_stripe = || stripes.lock().expect("not poisoned").pop();
    'stripes: while let Some((partition, mut offsets)) = next_stripe() {
        let leader = partition.leader.context("a partition has no leader")?;
        while !offsets.is_empty() {
            let asks = [Ask {
                partition: partition.clone(),
                offset: offsets.start,
                max_bytes: FETCH_BYTES,
            }];
            let fetched = client
                .fetch(leader, &asks, Isolation::Committed, FETCH_BYTES, Duration::ZERO)
                .await?
                .remove(0)?;
            for batch in Batches::new(&fetched.batches) {
                let batch = batch?;
                if batch.end_offset() > offsets.end {
                    continue 'stripes;
                }
                batch.verify()?;
                records += u64::from(unpacker.records(batch)?.left());
                offsets.start = batch.end_offset();
            }
        }
    }
    Ok(records)
}
