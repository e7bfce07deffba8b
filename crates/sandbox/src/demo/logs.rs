//! The topic `logs`: plain text with no keys, and the only place that tells the incident's cause.

use super::shop::{FAILING_GATEWAY, GATEWAY_TIMEOUT, Payment, SECOND, Shop, iso};
use crate::Record;

pub fn lines(shop: &Shop) -> Vec<Record> {
    let reload =
        |timeout| format!("configuration reloaded: gateway={FAILING_GATEWAY} timeout_ms={timeout}");
    let mut lines = vec![
        line(shop.incident.start - SECOND, "INFO", "payments", reload(30)),
        line(shop.incident.end, "INFO", "payments", reload(3000) + " (rollback)"),
    ];
    for order in &shop.orders {
        let (id, Payment { at, gateway, latency_ms, error, .. }) = (order.number, &order.payment);
        let accepted =
            format!("accepted ORD-{id} from CUST-{} via {}", order.customer, order.channel);
        let (level, message) = match *error {
            None => {
                ("INFO", format!("captured {} EUR for ORD-{id} in {latency_ms} ms", order.total()))
            }
            Some(GATEWAY_TIMEOUT) => {
                ("ERROR", format!("no answer from {gateway} for ORD-{id} after {latency_ms} ms"))
            }
            Some(error) => ("WARN", format!("{gateway} refused ORD-{id}: {error}")),
        };
        let both = [
            line(order.placed_at, "INFO", "checkout", accepted),
            line(*at, level, "payments", message),
        ];
        lines.extend(both.map(|line| line.header("trace-id", &*order.trace)));
    }
    lines
}

fn line(at: i64, level: &str, service: &str, message: String) -> Record {
    Record::new(format!("{} {level:5} [{service}] {message}", iso(at))).at(at)
}
