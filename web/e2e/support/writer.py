"""Writes test data, and reads back what ksift wrote, with Confluent's client.

Each line of input is a JSON array: a method of `Writer`, then its arguments. Each line of output is
an object with its `result` or the text of its `error`.
"""

import base64
import json
import sys
import time
import uuid
from typing import Any

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    AdminClient,
    NewPartitions,
    NewTopic,
    ResourcePatternType,
    ResourceType,
)
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

TIMEOUT = 60

Data = str | dict[str, str] | None


def to_bytes(data: Data) -> bytes | None:
    if isinstance(data, dict):
        return base64.b64decode(data["base64"])
    return None if data is None else data.encode()


def to_data(data: bytes | None) -> Data:
    if data is None:
        return None
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}


class Writer:
    def __init__(self, bootstrap: str) -> None:
        self.common = {"bootstrap.servers": bootstrap, "log_level": 0}
        self.admin = AdminClient(self.common)
        self.producer = Producer(
            {
                **self.common,
                "enable.idempotence": True,
                # It would bring a deleted topic back.
                "allow.auto.create.topics": False,
                "message.max.bytes": 64_000_000,
                "topic.metadata.refresh.interval.ms": 500,
            }
        )
        # Dropping a producer would leave nothing to keep its transaction open.
        self.transactions: list[Producer] = []

    def create(self, topic: str, partitions: int) -> None:
        config = {"retention.ms": "-1", "max.message.bytes": "64000000"}
        self.admin.create_topics([NewTopic(topic, partitions, config=config)])[
            topic
        ].result()
        self.await_partitions(topic, partitions)

    def grow(self, topic: str, partitions: int) -> None:
        self.admin.create_partitions([NewPartitions(topic, partitions)])[topic].result()
        self.await_partitions(topic, partitions)

    def await_partitions(self, topic: str, count: int) -> None:
        deadline = time.monotonic() + TIMEOUT
        while (
            len(self.admin.list_topics(topic, TIMEOUT).topics[topic].partitions) < count
        ):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{topic} did not get {count} partitions")
            time.sleep(0.02)

    def delete(self, topics: list[str]) -> None:
        for deletion in self.admin.delete_topics(topics).values():
            deletion.result()

    def truncate(self, topic: str, offset: int) -> None:
        for done in self.admin.delete_records(
            [TopicPartition(topic, 0, offset)]
        ).values():
            done.result()

    def allow(self, user: str, operation: str, topic: str) -> None:
        right = AclBinding(
            ResourceType.TOPIC,
            topic,
            ResourcePatternType.LITERAL,
            f"User:{user}",
            "*",
            AclOperation[operation],
            AclPermissionType.ALLOW,
        )
        self.admin.create_acls([right])[right].result()

    def produce(self, topic: str, records: list[dict[str, Any]]) -> None:
        self.send(self.producer, topic, records)

    def transact(self, topic: str, records: list[dict[str, Any]], outcome: str) -> None:
        producer = Producer({**self.common, "transactional.id": str(uuid.uuid4())})
        self.transactions.append(producer)
        producer.init_transactions(TIMEOUT)
        producer.begin_transaction()
        self.send(producer, topic, records)
        if outcome == "commit":
            producer.commit_transaction(TIMEOUT)
        elif outcome == "abort":
            producer.abort_transaction(TIMEOUT)

    def commit(self, group: str, topic: str, offset: int) -> None:
        consumer = Consumer({**self.common, "group.id": group})
        consumer.commit(offsets=[TopicPartition(topic, 0, offset)], asynchronous=False)
        consumer.close()

    def read(self, topic: str, registry: str | None) -> list[dict[str, Any]]:
        """Every record, by partition and offset. With a registry, values are Avro."""
        consumer = Consumer(
            {
                **self.common,
                "group.id": "unused",
                "enable.auto.commit": False,
                "enable.partition.eof": True,
                "fetch.wait.max.ms": 10,
            }
        )
        unfinished = set(
            self.admin.list_topics(topic, TIMEOUT).topics[topic].partitions
        )
        consumer.assign(
            [TopicPartition(topic, index, OFFSET_BEGINNING) for index in unfinished]
        )
        messages = []
        while unfinished:
            message = consumer.poll(TIMEOUT)
            if message is None:
                raise TimeoutError(f"{topic} was not read to its end")
            if message.error() is None:
                messages.append(message)
            elif message.error().code() == KafkaError._PARTITION_EOF:
                unfinished.discard(message.partition())
        consumer.close()

        def value_of(data: bytes | None) -> object:
            if registry is None:
                return to_data(data)
            deserialize = AvroDeserializer(SchemaRegistryClient({"url": registry}))
            return deserialize(data, SerializationContext(topic, MessageField.VALUE))

        return [
            {
                "key": to_data(message.key()),
                "value": value_of(message.value()),
                "partition": message.partition(),
                "timestamp": message.timestamp()[1],
                "headers": [
                    [name, to_data(value)] for name, value in message.headers() or []
                ],
            }
            for message in sorted(
                messages, key=lambda it: (it.partition(), it.offset())
            )
        ]

    def send(
        self, producer: Producer, topic: str, records: list[dict[str, Any]]
    ) -> None:
        errors: list[KafkaError] = []
        for index, record in enumerate(records, 1):
            producer.produce(
                topic,
                key=to_bytes(record.get("key")),
                value=to_bytes(record["value"]),
                partition=record.get("partition", 0),
                timestamp=record.get("timestamp", 0),
                headers=[
                    (name, to_bytes(value)) for name, value in record.get("headers", [])
                ],
                on_delivery=lambda error, _: error and errors.append(error),
            )
            if index % 50_000 == 0:
                producer.flush(TIMEOUT)
        if producer.flush(TIMEOUT) or errors:
            raise KafkaException(errors[:1] or "the broker did not answer")


def main() -> None:
    writer = Writer(sys.argv[1])
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        try:
            answer = {"result": getattr(writer, method)(*arguments)}
        except (KafkaException, TimeoutError) as error:
            answer = {"error": str(error)}
        print(json.dumps(answer, default=str), flush=True)


if __name__ == "__main__":
    main()
