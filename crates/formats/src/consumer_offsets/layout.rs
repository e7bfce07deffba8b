//! The layouts of the group coordinator's records, as of Kafka 4.4.

use std::ops::RangeInclusive;

use Kind::{ConsumerProtocol, Int8, Int32, Int64, List, Struct, Text, TopicId};

pub(super) enum Kind {
    Int8,
    Int32,
    Int64,
    Text,
    TopicId,
    List(&'static Kind),
    Struct(&'static [Field]),
    /// Bytes that begin with a version and this, when the group is one of consumers.
    ConsumerProtocol(&'static Kind),
}

/// A name, a kind and the versions that have it.
pub(super) struct Field(pub &'static str, pub Kind, pub RangeInclusive<i16>);

pub(super) struct Layout {
    pub name: &'static str,
    pub key: &'static [Field],
    /// `None` where values are left as bytes.
    pub value: Option<&'static [Field]>,
    /// The first version of the value that has compact lengths and tagged fields. It is also the
    /// latest that is known.
    pub flexible_from: i16,
}

const fn always(name: &'static str, kind: Kind) -> Field {
    Field(name, kind, 0..=i16::MAX)
}

const fn since(version: i16, name: &'static str, kind: Kind) -> Field {
    Field(name, kind, version..=i16::MAX)
}

pub(super) const PROTOCOL_TYPE: &str = "protocol_type";

const GROUP_KEY: &[Field] = &[always("group", Text)];
const MEMBER_KEY: &[Field] = &[always("group", Text), always("member_id", Text)];
const REGEX_KEY: &[Field] = &[always("group", Text), always("regex", Text)];
const OFFSET_KEY: &[Field] =
    &[always("group", Text), always("topic", Text), always("partition", Int32)];

const OFFSET: &[Field] = &[
    always("offset", Int64),
    since(3, "leader_epoch", Int32),
    always("metadata", Text),
    always("commit_timestamp", Int64),
    Field("expire_timestamp", Int64, 1..=1),
];

const PARTITIONS_BY_NAME: Kind =
    List(&Struct(&[always("topic", Text), always("partitions", List(&Int32))]));
const PARTITIONS_BY_ID: Kind =
    List(&Struct(&[always("topic_id", TopicId), always("partitions", List(&Int32))]));

const CLASSIC_MEMBER: &[Field] = &[
    always("member_id", Text),
    since(3, "group_instance_id", Text),
    always("client_id", Text),
    always("client_host", Text),
    since(1, "rebalance_timeout", Int32),
    always("session_timeout", Int32),
    always("subscription", ConsumerProtocol(&List(&Text))),
    always("assignment", ConsumerProtocol(&PARTITIONS_BY_NAME)),
];

const CLASSIC_GROUP: &[Field] = &[
    always(PROTOCOL_TYPE, Text),
    always("generation", Int32),
    always("protocol", Text),
    always("leader", Text),
    since(2, "current_state_timestamp", Int64),
    always("members", List(&Struct(CLASSIC_MEMBER))),
];

const RACKS: &[Field] = &[always("partition", Int32), always("racks", List(&Text))];
const TOPIC: &[Field] = &[
    always("topic_id", TopicId),
    always("topic", Text),
    always("partitions", Int32),
    always("racks", List(&Struct(RACKS))),
];
const TOPICS: &[Field] = &[always("topics", List(&Struct(TOPIC)))];

const MEMBER: &[Field] = &[
    always("instance_id", Text),
    always("rack_id", Text),
    always("client_id", Text),
    always("client_host", Text),
    always("subscribed_topics", List(&Text)),
    always("subscribed_regex", Text),
    always("rebalance_timeout", Int32),
    always("server_assignor", Text),
];

const CURRENT_ASSIGNMENT: &[Field] = &[
    always("member_epoch", Int32),
    always("previous_member_epoch", Int32),
    always("state", Int8),
    always("assigned", PARTITIONS_BY_ID),
    always("pending_revocation", PARTITIONS_BY_ID),
];

const EPOCH: &[Field] = &[always("epoch", Int32)];
const TARGET_ASSIGNMENT: &[Field] = &[always("assigned", PARTITIONS_BY_ID)];
const REGEX: &[Field] =
    &[always("topics", List(&Text)), always("version", Int64), always("timestamp", Int64)];

/// The layout for the number that opens a key.
pub(super) fn of(record_type: i16) -> Option<Layout> {
    let (name, key, value) = match record_type {
        0 | 1 => ("offset-commit", OFFSET_KEY, Some(OFFSET)),
        2 => ("group-metadata", GROUP_KEY, Some(CLASSIC_GROUP)),
        3 => ("consumer-group-metadata", GROUP_KEY, Some(EPOCH)),
        4 => ("consumer-group-partition-metadata", GROUP_KEY, Some(TOPICS)),
        5 => ("consumer-group-member-metadata", MEMBER_KEY, Some(MEMBER)),
        6 => ("consumer-group-target-assignment-metadata", GROUP_KEY, Some(EPOCH)),
        7 => ("consumer-group-target-assignment-member", MEMBER_KEY, Some(TARGET_ASSIGNMENT)),
        8 => ("consumer-group-current-member-assignment", MEMBER_KEY, Some(CURRENT_ASSIGNMENT)),
        16 => ("consumer-group-regular-expression", REGEX_KEY, Some(REGEX)),
        11 | 12 | 15 => ("share-group", GROUP_KEY, None),
        10 | 13 | 14 => ("share-group-member", MEMBER_KEY, None),
        17 | 20 | 23 => ("streams-group", GROUP_KEY, None),
        19 | 21 | 22 => ("streams-group-member", MEMBER_KEY, None),
        _ => return None,
    };
    Some(Layout { name, key, value, flexible_from: if record_type <= 2 { 4 } else { 0 } })
}
