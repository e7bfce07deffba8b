//! A user with Read and Describe on `orders`, Describe on `pay`, and no other right.

use crate::broker::{Client, PASSWORD, has_the_orders, login};

fn reader() -> Client {
    Client::new("SASL", &login("SCRAM-SHA-256", "reader", PASSWORD))
}

#[test]
fn read_and_describe_on_one_topic_are_enough_for_every_way_of_reading_it() {
    let reader = reader();
    for arguments in [
        &[][..],
        &["--newest"],
        &["--from", "1h", "--to", "2100-01-01"],
        &["--isolation", "uncommitted"],
    ] {
        has_the_orders(reader.run(&[&["search", "orders"], arguments].concat()));
    }
    has_the_orders(reader.run(&["tail", "orders", "--from", "earliest", "-n", "9"]));
    assert_eq!(
        reader.run(&["get", "orders", "-p", "1", "--offset", "2"]).complete()[0].text(),
        "orders-7"
    );
    reader.run(&["topics", "orders"]).exits(0);
    reader.run(&["cluster", "check"]).exits(0);
}

#[test]
fn a_topic_that_may_not_be_read_is_never_called_empty() {
    let reader = reader();
    for topic in ["pay", "hidden"] {
        for command in [
            &["search"][..],
            &["search", "--count"],
            &["tail"],
            &["get", "-p", "0", "--offset", "0"],
        ] {
            reader.run(&[command, &[topic]].concat()).exits(2).says("not authorised").says(topic);
        }
    }
}

#[test]
fn a_search_of_both_gives_what_may_be_read_and_names_the_rest() {
    let search = reader()
        .run(&["search", "--topic-regex", ".*"])
        .exits(2)
        .says("pay")
        .says("not authorised");
    assert_eq!(Vec::from_iter(search.records().iter().map(|record| &*record.topic)), ["orders"; 9]);
}

#[test]
fn the_list_of_topics_holds_those_that_may_be_described() {
    let topics = reader().run(&["topics"]).exits(0).json_lines();
    assert_eq!(
        Vec::from_iter(topics.iter().map(|topic| topic["name"].as_str().unwrap())),
        ["orders", "pay"]
    );
}

#[test]
fn a_write_that_is_not_allowed_is_refused_at_once() {
    // Patience would last a day, so a refusal that is retried shows as a hang.
    let produce = ["produce", "orders", "--value", "v", "-X", "delivery.timeout.ms=86400000"];
    reader().run(&produce).exits(2).says("the Write right").says("1 refused");
}
