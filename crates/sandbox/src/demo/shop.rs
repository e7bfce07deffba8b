//! What happened in the shop. Each topic tells a part of it.

use std::fmt;
use std::ops::Range;

use fastrand::Rng;
use jiff::Timestamp;

use crate::Record;

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HISTORY: i64 = 360 * MINUTE;
pub const CUSTOMERS: u32 = 400;
pub const PRODUCTS: u32 = 120;
const ORDERS: u32 = 3600;

/// The order that the suggested commands follow. Nothing goes wrong with it.
const SHOWCASE: u32 = 42;
/// The orders whose payment record is cut short. They share a partition, so the others keep up.
const GARBLED: [u32; 3] = [2421, 2916, 3504];

pub const FAILING_GATEWAY: &str = "acquirer-b";
pub const GATEWAY_TIMEOUT: &str = "GATEWAY_TIMEOUT";

pub struct Shop {
    /// When history ends.
    pub end: i64,
    pub incident: Range<i64>,
    pub orders: Vec<Order>,
}

pub struct Order {
    pub number: u32,
    pub trace: String,
    pub customer: u32,
    pub channel: &'static str,
    pub note: Option<&'static str>,
    pub items: Vec<Item>,
    pub placed_at: i64,
    pub payment: Payment,
}

pub struct Item {
    pub product: u32,
    pub quantity: u32,
}

pub struct Payment {
    pub at: i64,
    pub gateway: &'static str,
    pub latency_ms: i64,
    pub error: Option<&'static str>,
    pub garbled: bool,
}

impl Shop {
    pub fn simulate(end: i64) -> Self {
        let mut rng = Rng::with_seed(1);
        let incident = end - 55 * MINUTE..end - 25 * MINUTE;
        // The last order has time to be paid and confirmed.
        let interval = (HISTORY - 10 * SECOND) / i64::from(ORDERS);
        let orders = (1..=ORDERS).map(|number| {
            let placed_at = end - HISTORY + interval * i64::from(number) - rng.i64(0..interval);
            let item = |rng: &mut Rng| Item {
                product: rng.u32(1..=PRODUCTS),
                quantity: pick(rng, &[1, 1, 1, 2, 3]),
            };
            Order {
                number,
                trace: format!("{:032x}", rng.u128(..)),
                customer: rng.u32(1..=CUSTOMERS),
                channel: pick(&mut rng, &["web", "web", "ios", "android"]),
                note: ["Gift wrap, please", "Leave at reception", "Bitte im Büro abgeben"]
                    .get(rng.usize(..30))
                    .copied(),
                items: (0..rng.u32(1..=3)).map(|_| item(&mut rng)).collect(),
                placed_at,
                payment: pay(&mut rng, number, placed_at, &incident),
            }
        });
        Self { end, orders: orders.collect(), incident }
    }
}

fn pay(rng: &mut Rng, number: u32, placed_at: i64, incident: &Range<i64>) -> Payment {
    let at = placed_at + rng.i64(SECOND..3 * SECOND);
    let gateway = pick(rng, &["acquirer-a", FAILING_GATEWAY, FAILING_GATEWAY]);
    let (error, latency_ms) = if gateway == FAILING_GATEWAY && incident.contains(&at) {
        (Some(GATEWAY_TIMEOUT), rng.i64(30..34))
    } else {
        let errors = ["CARD_DECLINED", "CARD_DECLINED", "INSUFFICIENT_FUNDS", "CARD_EXPIRED"];
        (errors.get(rng.usize(..100)).copied().filter(|_| number != SHOWCASE), rng.i64(120..900))
    };
    Payment { at, gateway, latency_ms, error, garbled: GARBLED.contains(&number) }
}

impl Order {
    pub fn key(&self) -> String {
        format!("ORD-{}", self.number)
    }

    pub fn total(&self) -> Money {
        Money(self.items.iter().map(|item| item.price().0 * item.quantity).sum())
    }

    /// A record about this order, with its key and its trace id.
    pub fn record(&self, timestamp: i64, value: impl Into<Vec<u8>>) -> Record {
        Record::new(value).key(self.key()).at(timestamp).header("trace-id", &*self.trace)
    }
}

impl Item {
    /// From 4.90 to about 500, mostly low.
    pub fn price(&self) -> Money {
        Money(self.product.pow(3) / 3500 * 100 + 490)
    }
}

/// Cents, shown with two decimals.
pub struct Money(pub u32);

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:02}", self.0 / 100, self.0 % 100)
    }
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Shown in ISO 8601, with milliseconds.
pub fn iso(timestamp: i64) -> String {
    format!("{:.3}", Timestamp::from_millisecond(timestamp).unwrap_or_default())
}
