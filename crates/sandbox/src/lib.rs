//! A small in-memory Kafka broker for the demo and for scripted faults.
