//! The compacted topic `customers`.

use std::collections::HashMap;

use fastrand::Rng;

use super::shop::{CUSTOMERS, HISTORY, MINUTE, Shop, iso, pick};
use super::writer::{partitions, publish};
use crate::{Record, Sandbox};

pub fn fill(kafka: &Sandbox, shop: &Shop) {
    kafka.topic("customers").configure("cleanup.policy", "compact");
    let mut rng = Rng::with_seed(2);
    publish(
        kafka,
        "customers",
        (1..=CUSTOMERS).flat_map(|id| history(&mut rng, id, shop)).collect(),
    );

    // The cleaner has been through the older half: that leaves gaps, and some history in the newer.
    let cleaned = shop.end - HISTORY / 2;
    for partition in partitions(kafka, "customers") {
        let old = partition.records().into_iter().filter(|(_, record)| record.timestamp < cleaned);
        let latest: HashMap<_, _> = old.map(|(offset, record)| (record.key, offset)).collect();
        partition.compact(|offset, record| {
            latest.get(&record.key).is_none_or(|&latest| offset >= latest)
        });
    }
}

fn history(rng: &mut Rng, id: u32, shop: &Shop) -> Vec<Record> {
    let key = format!("CUST-{id}");
    let city =
        pick(rng, &["Köln", "Lyon", "Porto", "Kraków", "Utrecht", "Málaga", "Graz", "Tampere"]);
    let (mut at, mut points) = (shop.end - HISTORY - rng.i64(MINUTE..60 * MINUTE), rng.u32(..900));
    let mut records = Vec::new();
    while at < shop.end - MINUTE {
        let tier = ["bronze", "silver", "gold"][(points as usize / 600).min(2)];
        let contact = format!(r#""email":"cust-{id}@example.com","city":"{city}""#);
        let value = format!(
            r#"{{"id":"{key}",{contact},"tier":"{tier}","points":{points},"updatedAt":"{}"}}"#,
            iso(at)
        );
        records.push(Record::new(value).key(&*key).at(at));
        at += rng.i64(30 * MINUTE..170 * MINUTE);
        points += rng.u32(20..250);
    }
    if id.is_multiple_of(25) {
        records.push(Record::tombstone(key).at(shop.end - rng.i64(1..MINUTE)));
    }
    records
}
