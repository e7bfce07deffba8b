//! The live topic `clicks`.

use std::time::Duration;

use fastrand::Rng;

use super::shop::{CUSTOMERS, MINUTE, PRODUCTS, pick};
use super::writer::{partition_of, partitions, publish};
use crate::{Record, Sandbox};

const INTERVAL_MS: i64 = 250;
const HISTORY: i64 = 5 * MINUTE;
/// Records kept in each partition, about an hour's worth, so that a demo left running does not grow.
const RETAINED: i64 = 5000;

/// Writes a little history, then goes on writing until the cluster stops.
pub fn start(kafka: &Sandbox, now: i64) {
    let mut rng = Rng::with_seed(3);
    let past = (1..=HISTORY / INTERVAL_MS)
        .map(|step| click(&mut rng).at(now - HISTORY + step * INTERVAL_MS));
    publish(kafka, "clicks", past.collect());

    let partitions: Vec<_> = partitions(kafka, "clicks").collect();
    kafka.background.spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_millis(INTERVAL_MS as u64)).await;
            let record = click(&mut rng);
            let partition = &partitions[partition_of(&record, partitions.len())];
            let offset = partition.append([record]);
            partition.delete_before(offset - RETAINED);
        }
    });
}

fn click(rng: &mut Rng) -> Record {
    let customer = format!("CUST-{}", rng.u32(1..=CUSTOMERS));
    let product = format!("/products/SKU-{}", rng.u32(1..=PRODUCTS));
    let page = pick(rng, &["/", "/search", &product, &product, "/cart", "/checkout"]);
    let (device, load_ms) = (pick(rng, &["desktop", "phone", "phone", "tablet"]), rng.u32(40..700));
    Record::new(format!(
        r#"{{"customerId":"{customer}","page":"{page}","device":"{device}","loadMs":{load_ms}}}"#
    ))
    .key(customer)
}
