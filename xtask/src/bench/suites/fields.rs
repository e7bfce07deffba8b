//! Filters on fields, and text search, over JSON, Avro and Protobuf.

use std::process::Command;

use anyhow::Result;
use ksift_testkit::tools;

use super::search::text_search;
use crate::bench::job::Question::{self, LargeAmount, Needle};
use crate::bench::row::{Row, Target};
use crate::bench::topic::{Encoding, LZ4, LZ4_TENTH, NEEDLE, Shape};
use crate::bench::{Job, Lab, source};

const AVRO: Shape = Shape { name: "avro", encoding: Encoding::Avro, ..LZ4 };
const PROTOBUF: Shape = Shape { name: "protobuf", encoding: Encoding::Protobuf, ..LZ4 };

/// A question about one field.
struct Field {
    /// As the peers call it.
    name: &'static str,
    question: Question,
    operand: &'static str,
    /// In kJQ.
    filter: &'static str,
}

/// Has a literal, by which most records can be ruled out without being decoded.
const CUSTOMER: Field = Field {
    name: "customer",
    question: Needle,
    operand: NEEDLE,
    filter: r#".value.customer.id == "?""#,
};

/// Has none but the field's name, which helps only in JSON. One order in a thousand matches.
const AMOUNT: Field =
    Field { name: "amount", question: LargeAmount, operand: "4995", filter: ".value.amount > ?" };

/// The same, put so that every record has to be decoded.
const COMPUTED: Field = Field { filter: ".value.amount + 0 > ?", ..AMOUNT };

impl Field {
    fn ksift(&self, lab: &Lab, shape: Shape) -> Job {
        lab.ksift(
            &lab.topic(shape),
            self.question,
            &["-f", &self.filter.replace('?', self.operand)],
        )
    }

    fn test(&self, shape: Shape) -> String {
        format!("{}-{}", shape.encoding.name(), self.name)
    }

    fn franz_go(&self, lab: &Lab, shape: Shape, library: &str) -> Job {
        let schema = format!("-schema={}", source("schemas/order.avsc").display());
        let flags = ["-test", &self.test(shape), "-operand", self.operand, &schema];
        let label = format!("franz-go with {library}, {}", self.name);
        lab.franz_go(&label, &lab.topic(shape), self.question, &flags)
    }

    fn java(&self, lab: &Lab, shape: Shape, class: &str, schema: &str) -> Result<Job> {
        let label = format!("Java {class}, {}", self.name);
        lab.java(
            &label,
            &lab.topic(shape),
            self.question,
            &[&self.test(shape), self.operand, schema],
        )
    }
}

fn faster(times: f64, peers: Vec<Job>, lab: &Lab, shape: Shape) -> Target {
    Target::Faster { times, peers, floor: Some(lab.floor(&lab.topic(shape))) }
}

pub fn rows(lab: &Lab) -> Result<Vec<Row>> {
    Ok([json(lab)?, binary(lab)?, auto(lab)].into_iter().flatten().collect())
}

fn json(lab: &Lab) -> Result<Vec<Row>> {
    let gjson =
        |field: &Field, times| faster(times, vec![field.franz_go(lab, LZ4, "gjson")], lab, LZ4);
    let jq = format!("jq --compact-output 'select(.amount > {})'", AMOUNT.operand);
    let jq = lab.kcat_into(&lab.topic(LZ4_TENTH), LargeAmount, &jq)?;
    Ok(vec![
        Row::new("field, json, customer", CUSTOMER.ksift(lab, LZ4))
            .target(Target::Share { least: 0.8, of: text_search(lab, LZ4) })
            .target(gjson(&CUSTOMER, 3.0)),
        Row::new("field, json, amount", AMOUNT.ksift(lab, LZ4)).target(gjson(&AMOUNT, 2.0)),
        Row::new("field, json, amount in arithmetic", COMPUTED.ksift(lab, LZ4))
            .target(gjson(&AMOUNT, 2.0)),
        Row::new("field, json, amount, a tenth of the records", AMOUNT.ksift(lab, LZ4_TENTH))
            .target(faster(20.0, vec![jq], lab, LZ4_TENTH)),
    ])
}

fn binary(lab: &Lab) -> Result<Vec<Row>> {
    let avsc = source("schemas/order.avsc").display().to_string();
    let descriptor = lab.built("order.desc").display().to_string();
    let mut compile = Command::new(lab.built("descriptor"));
    tools::run(compile.args(["order.proto", &descriptor]).current_dir(source("schemas")))?;

    let mut rows = Vec::new();
    for field in [CUSTOMER, AMOUNT] {
        let avro = vec![
            field.franz_go(lab, AVRO, "hamba/avro"),
            field.java(lab, AVRO, "GenericDatumReader", &avsc)?,
        ];
        let protobuf = vec![field.java(lab, PROTOBUF, "DynamicMessage", &descriptor)?];
        for (shape, peers) in [(AVRO, avro), (PROTOBUF, protobuf)] {
            let row =
                Row::new(format!("field, {}, {}", shape.name, field.name), field.ksift(lab, shape));
            rows.push(row.target(faster(2.0, peers, lab, shape)));
        }
    }
    rows.extend([AVRO, PROTOBUF].map(|shape| {
        Row::new(format!("decoded text, {}", shape.name), text_search(lab, shape))
            .target(Target::Share { least: 0.5, of: CUSTOMER.ksift(lab, shape) })
    }));
    Ok(rows)
}

/// Auto may take a tenth longer than naming every part's format.
fn auto(lab: &Lab) -> Vec<Row> {
    let row = |work: &str, auto: Job| {
        let format = auto.topic.shape.encoding.name();
        let named =
            ["--key-format", "string", "--header-format", "string", "--value-format", format];
        let of = auto.with("formats named", &named);
        Row::new(format!("auto, {format}, {work}"), auto)
            .target(Target::Share { least: 1.0 / 1.1, of })
    };
    let mut rows = vec![row("text", text_search(lab, LZ4))];
    rows.extend([LZ4, AVRO, PROTOBUF].map(|shape| row("amount", AMOUNT.ksift(lab, shape))));
    rows
}
