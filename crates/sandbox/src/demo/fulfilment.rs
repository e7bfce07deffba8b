//! What follows a paid order: `invoices` in Avro and `shipments` in Protobuf, framed for the registry.

use std::io;

use fastrand::Rng;
use ksift_formats::{Encoder, SchemaKind};

use super::shop::{MINUTE, Order, SECOND, Shop, iso, pick};
use crate::Record;
use crate::registry::{Registry, Schema};

const INVOICE: &str = include_str!("schemas/invoice.avsc");
const SHIPMENT: &str = include_str!("schemas/shipment.proto");

pub fn invoices(shop: &Shop, registry: &Registry) -> io::Result<Vec<Record>> {
    let id = registry.register("invoices-value", Schema::avro(INVOICE)).id;
    let mut rng = Rng::with_seed(4);
    encode(shop, SchemaKind::Avro, INVOICE, id, |order| {
        let at = order.payment.at + rng.i64(SECOND..30 * SECOND);
        let (number, customer, total) = (order.number, order.customer, order.total());
        let ids = format!(
            r#""invoiceId":"INV-{number}","orderId":"ORD-{number}","customerId":"CUST-{customer}""#
        );
        let (delivery, purchase_order) = match customer % 10 {
            0 => ("PORTAL", format!(r#""PO-{}""#, rng.u32(1000..10_000))),
            1 => ("POST", "null".into()),
            _ => ("EMAIL", "null".into()),
        };
        let terms =
            format!(r#""delivery":"{delivery}","total":{total},"purchaseOrder":{purchase_order}"#);
        (at, format!(r#"{{{ids},{terms},"issuedAt":"{}"}}"#, iso(at)))
    })
}

pub fn shipments(shop: &Shop, registry: &Registry) -> io::Result<Vec<Record>> {
    let id = registry.register("shipments-value", Schema::protobuf(SHIPMENT)).id;
    let mut rng = Rng::with_seed(5);
    encode(shop, SchemaKind::Protobuf, SHIPMENT, id, |order| {
        let (service, minutes) =
            pick(&mut rng, &[("EXPRESS", 4), ("STANDARD", 12), ("STANDARD", 20)]);
        let at = order.payment.at + rng.i64(MINUTE..minutes * MINUTE);
        let lines = order.items.iter().map(|item| {
            format!(r#"{{"sku":"SKU-{}","quantity":{}}}"#, item.product, item.quantity)
        });
        let lines = lines.collect::<Vec<_>>().join(",");
        let grams: u32 =
            order.items.iter().map(|item| (80 + item.product * 15) * item.quantity).sum();
        let (warehouse, insured) = (pick(&mut rng, &["north", "south"]), order.total().0 > 50_000);
        let route = format!(
            r#""order_id":"{}","warehouse":"{warehouse}","service":"{service}""#,
            order.key()
        );
        let parcel = format!(r#""lines":[{lines}],"weight_grams":{grams},"insured":{insured}"#);
        (at, format!(r#"{{{route},{parcel},"shipped_at":"{}"}}"#, iso(at)))
    })
}

/// A record for each paid order, from the time and the JSON that `event` gives, unless it is yet to come.
fn encode(
    shop: &Shop,
    kind: SchemaKind,
    schema: &str,
    id: u32,
    mut event: impl FnMut(&Order) -> (i64, String),
) -> io::Result<Vec<Record>> {
    let encoder = Encoder::from_schema(kind, schema, id, None).map_err(io::Error::other)?;
    let mut records = Vec::new();
    for order in shop.orders.iter().filter(|order| order.payment.error.is_none()) {
        let (at, json) = event(order);
        if at <= shop.end {
            records.push(order.record(at, encoder.encode(&json).map_err(io::Error::other)?));
        }
    }
    Ok(records)
}
