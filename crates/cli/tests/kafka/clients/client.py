"""Confluent's Python client, driven by the Rust tests.

Usage: client.py BOOTSTRAP. Each line of standard input is a JSON array of a method
of Client and its arguments, and is answered by one line of JSON. Bytes are base64.
A failure ends the process with a traceback.
"""

import json
import sys
import time
from base64 import b64decode, b64encode

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic, OffsetSpec

PATIENCE = 120

# A new cluster creates and loads its offsets topic at the first commit.
COORDINATOR_NOT_READY = (
    KafkaError.NOT_COORDINATOR,
    KafkaError.COORDINATOR_NOT_AVAILABLE,
    KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
    KafkaError._WAIT_COORD,
)


def from_text(text):
    return None if text is None else b64decode(text)


def to_text(data):
    return None if data is None else b64encode(data).decode()


def results(futures):
    return [future.result(PATIENCE) for future in futures.values()]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.05)


class Client:
    def __init__(self, bootstrap):
        self.settings = {
            "bootstrap.servers": bootstrap,
            "allow.auto.create.topics": False,
            "log_level": 2,
        }
        self.admin = AdminClient(self.settings)
        self.transactional = {}
        self.members = []

    def create_topic(self, topic, replicas, config):
        """replicas lists each partition's brokers, the leader first."""
        new = NewTopic(topic, len(replicas), replica_assignment=replicas, config=config)
        results(self.admin.create_topics([new]))
        self.wait_for_leaders(topic, len(replicas))

    def add_partitions(self, topic, total):
        results(self.admin.create_partitions([NewPartitions(topic, total)]))
        self.wait_for_leaders(topic, total)

    def wait_for_leaders(self, topic, partitions):
        def all_answer():
            try:
                self.ends(topic, partitions)
            except KafkaException:
                # The client may have cached a broker's word that the topic is unknown.
                self.admin = AdminClient(self.settings)
                return False
            return True

        wait_until(all_answer)

    def ends(self, topic, partitions):
        asks = {
            TopicPartition(topic, p): OffsetSpec.latest() for p in range(partitions)
        }
        return [found.offset for found in results(self.admin.list_offsets(asks))]

    def delete_topics(self, topics):
        results(self.admin.delete_topics(topics))
        wait_until(lambda: not set(topics) & set(self.topics()))

    def delete_records(self, topic, partition, before):
        results(self.admin.delete_records([TopicPartition(topic, partition, before)]))

    def topics(self):
        return list(self.admin.list_topics(timeout=PATIENCE).topics)

    def groups(self):
        listing = self.admin.list_consumer_groups().result(PATIENCE)
        return [group.group_id for group in listing.valid]

    def producer(self, settings):
        defaults = {"linger.ms": 1000, "message.max.bytes": 50_000_000}
        return Producer({**self.settings, **defaults, **settings})

    def produce(self, records, settings):
        """Writes a batch for each partition, unless the settings limit its size."""
        self.send(self.producer({"enable.idempotence": True, **settings}), records)

    def send(self, producer, records):
        errors = []
        for topic in {record["topic"] for record in records}:
            # Records queued before the topic is known would not share a batch.
            producer.list_topics(topic, PATIENCE)
        for record in records:
            producer.produce(
                record["topic"],
                key=from_text(record["key"]),
                value=from_text(record["value"]),
                partition=record["partition"],
                timestamp=record["timestamp"],
                headers=[(name, from_text(v)) for name, v in record["headers"]],
                on_delivery=lambda error, _: errors.append(error),
            )
        assert producer.flush(PATIENCE) == 0
        assert not any(errors), errors

    def begin(self, name):
        if name not in self.transactional:
            settings = {"transactional.id": name, "transaction.timeout.ms": 900_000}
            self.transactional[name] = self.producer(settings)
            self.transactional[name].init_transactions(PATIENCE)
        self.transactional[name].begin_transaction()

    def produce_in(self, name, records):
        self.send(self.transactional[name], records)

    def finish(self, name, commit, topic):
        """Ends a transaction on a topic of one partition, and waits for its marker."""
        before = self.ends(topic, 1)
        producer = self.transactional[name]
        (producer.commit_transaction if commit else producer.abort_transaction)(
            PATIENCE
        )
        wait_until(lambda: self.ends(topic, 1) != before)

    def consumer(self, group, settings):
        defaults = {"group.id": group, "enable.auto.commit": False}
        return Consumer({**self.settings, **defaults, **settings})

    def read(self, topic, isolation):
        """Every record that a consumer sees, without joining a group."""
        settings = {
            "isolation.level": isolation,
            "enable.partition.eof": True,
            "check.crcs": True,
            "fetch.wait.max.ms": 10,
        }
        consumer = self.consumer("never-joined", settings)
        unread = set(consumer.list_topics(topic, PATIENCE).topics[topic].partitions)
        consumer.assign([TopicPartition(topic, p, OFFSET_BEGINNING) for p in unread])
        records = []
        while unread:
            message = consumer.poll(PATIENCE)
            if message.error() is None:
                records.append(describe(message))
            elif message.error().code() == KafkaError._PARTITION_EOF:
                unread.discard(message.partition())
            else:
                raise KafkaException(message.error())
        consumer.close()
        return records

    def commit(self, group, topic, offsets):
        consumer = self.consumer(group, {})
        places = [TopicPartition(topic, *place) for place in enumerate(offsets)]

        def accepted():
            try:
                consumer.commit(offsets=places, asynchronous=False)
            except KafkaException as refusal:
                if refusal.args[0].code() not in COORDINATOR_NOT_READY:
                    raise
                return False
            return True

        wait_until(accepted)
        consumer.close()

    def committed(self, group, topic, partitions):
        consumer = self.consumer(group, {})
        asks = [TopicPartition(topic, p) for p in range(partitions)]
        offsets = [place.offset for place in consumer.committed(asks, PATIENCE)]
        consumer.close()
        return offsets

    def join(self, group, protocol, topic):
        """Joins a group for as long as this process lives, and commits nothing."""
        member = self.consumer(group, {"group.protocol": protocol})
        member.subscribe([topic])
        self.members.append(member)

        def assigned():
            member.poll(0)
            return member.assignment()

        wait_until(assigned)


def describe(message):
    return {
        "topic": message.topic(),
        "partition": message.partition(),
        "offset": message.offset(),
        "timestamp": message.timestamp()[1],
        "key": to_text(message.key()),
        "value": to_text(message.value()),
        "headers": [(name, to_text(v)) for name, v in message.headers() or []],
    }


def main():
    client = Client(sys.argv[1])
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(client, method)(*arguments)), flush=True)


if __name__ == "__main__":
    main()
