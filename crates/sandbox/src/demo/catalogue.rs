//! What the demo holds, and what to try on it.

/// A sample topic.
#[derive(Clone, Copy, Debug)]
pub struct DemoTopic {
    pub name: &'static str,
    pub partitions: i32,
    pub description: &'static str,
}

const fn topic(name: &'static str, partitions: i32, description: &'static str) -> DemoTopic {
    DemoTopic { name, partitions, description }
}

/// Every sample topic.
pub const TOPICS: &[DemoTopic] = &[
    topic("orders", 6, "JSON: each order as placed, then confirmed or cancelled"),
    topic("payments", 3, "JSON: one for each order, with the same trace-id header"),
    topic(
        "payments.dlq",
        1,
        "dead letters, a few of them undecodable; headers name source and error",
    ),
    topic("invoices", 3, "Avro, through the registry: one for each paid order"),
    topic("shipments", 3, "Protobuf, through the registry: the parcels sent so far"),
    topic("customers", 3, "JSON, compacted, with tombstones"),
    topic("logs", 2, "plain text from the services"),
    topic("clicks", 3, "JSON, live: four new records a second"),
];

/// A command that always finds something in the demo.
#[derive(Clone, Copy, Debug)]
pub struct Suggestion {
    pub purpose: &'static str,
    /// What follows `ksift`, unquoted, and with no connection flag.
    pub arguments: &'static [&'static str],
}

const fn suggest(purpose: &'static str, arguments: &'static [&'static str]) -> Suggestion {
    Suggestion { purpose, arguments }
}

/// Commands to try, the simplest first. All but `tail` end by themselves.
pub const SUGGESTIONS: &[Suggestion] = &[
    suggest("List the topics", &["topics"]),
    suggest("Find text in keys, values and headers", &["search", "orders", "--text", "ORD-42"]),
    suggest(
        "Follow one order across topics",
        &["search", "--topic-regex", ".*", "--key", "ORD-42"],
    ),
    suggest(
        "Count the last hour's gateway failures",
        &["search", "payments", "--from", "1h", "--text", "GATEWAY_TIMEOUT", "--count"],
    ),
    suggest("Find their cause", &["search", "logs", "-e", r"timeout_ms=\d+"]),
    suggest(
        "Filter by field",
        &[
            "search",
            "orders",
            "--newest",
            "-n",
            "10",
            "-f",
            r#".value.status == "CANCELLED" and .value.amount > 500"#,
        ],
    ),
    suggest(
        "Filter Avro or Protobuf the same way",
        &["search", "invoices", "-f", ".value.total > 2000"],
    ),
    suggest("See a group's lag", &["groups", "ledger"]),
    suggest("Find the records that do not decode", &["search", "payments", "--poison", "only"]),
    suggest("Watch records arrive", &["tail", "clicks", "--text", "checkout"]),
];
