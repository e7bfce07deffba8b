//! The topics `orders` and `payments`. They are formatted by hand, so that amounts keep both decimals.

use serde_json::json;

use super::shop::{Order, Payment, Shop, iso};
use crate::Record;

/// Beyond 2^53, where a tool that reads numbers as floats starts to change digits.
const FIRST_REFERENCE: u64 = 9_007_199_254_740_992;

pub fn orders(shop: &Shop) -> Vec<Record> {
    let mut records = Vec::new();
    for order in &shop.orders {
        let (id, details) = (order.number, details(order));
        let outcome = if order.payment.error.is_some() { "CANCELLED" } else { "CONFIRMED" };
        for (status, at) in [("PLACED", order.placed_at), (outcome, order.payment.at + 200)] {
            let value = format!(r#"{{"orderId":"ORD-{id}","status":"{status}",{details}}}"#);
            records.push(order.record(at, value).header("source", order.channel));
        }
    }
    records
}

fn details(order: &Order) -> String {
    let items = order.items.iter().map(|item| {
        format!(
            r#"{{"sku":"SKU-{}","qty":{},"price":{}}}"#,
            item.product,
            item.quantity,
            item.price()
        )
    });
    let items = items.collect::<Vec<_>>().join(",");
    let customer = format!(r#"{{"id":"CUST-{0}","email":"cust-{0}@example.com"}}"#, order.customer);
    let (amount, note, placed_at) = (order.total(), json!(order.note), iso(order.placed_at));
    format!(
        r#""amount":{amount},"currency":"EUR","customer":{customer},"items":[{items}],"note":{note},"placedAt":"{placed_at}""#
    )
}

pub fn payments(shop: &Shop) -> Vec<Record> {
    let records = shop.orders.iter().map(|order| {
        let Payment { at, gateway, latency_ms, error, garbled } = order.payment;
        let (id, amount, reference) = (order.number, order.total(), FIRST_REFERENCE + u64::from(order.number));
        let (status, error) = (if error.is_some() { "FAILED" } else { "CAPTURED" }, json!(error));
        let mut value = format!(r#"{{"orderId":"ORD-{id}","status":"{status}","errorCode":{error},"amount":{amount},"#);
        if !garbled {
            value += &format!(r#""currency":"EUR","gateway":"{gateway}","latencyMs":{latency_ms},"reference":{reference}}}"#);
        }
        order.record(at, value)
    });
    records.collect()
}
