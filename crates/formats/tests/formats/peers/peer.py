"""Python's serializers as peers of ksift's formats: COMMAND ARGUMENT...

Each command prints lines of words that end with a payload in hex.
"""

import datetime as dt
import json
import sys
import uuid
from decimal import Decimal
from importlib import import_module, resources
from pathlib import Path

import cbor2
import msgpack
from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka import schema_registry as sr
from confluent_kafka.admin import AdminClient, NewTopic
from confluent_kafka.schema_registry import avro, json_schema, protobuf
from confluent_kafka.serialization import MessageField, SerializationContext
from grpc_tools import protoc

WHEN = dt.datetime(2026, 1, 1, 0, 0, 0, 123000, dt.UTC)
ID = uuid.UUID("b7b4a7f0-9c96-4e4a-a687-fb5de9ef0c63")


def logical(base, name, **more):
    return {"type": base, "logicalType": name, **more}


def avro_sample(client):
    size = {"type": "enum", "name": "Size", "namespace": "shop", "symbols": ["S", "L"]}
    client.register_schema("size", sr.Schema(json.dumps(size), "AVRO"))
    fields = {
        "id": ("long", 9007199254740993),
        "city": ("string", "Köln"),
        "size": ("shop.Size", "L"),
        "price": (
            ["null", logical("bytes", "decimal", precision=6, scale=2)],
            Decimal("-12.34"),
        ),
        "note": (["null", "string"], None),
        "day": (logical("int", "date"), WHEN.date()),
        "at": (logical("long", "timestamp-micros"), WHEN),
        "trace": (logical("string", "uuid"), ID),
        "blob": ("bytes", b"\xff\x00"),
        "rates": ({"type": "map", "values": "double"}, {"vat": 0.19}),
    }
    declared = [{"name": name, "type": kind} for name, (kind, _) in fields.items()]
    text = json.dumps({"type": "record", "name": "Order", "fields": declared})
    schema = sr.Schema(text, "AVRO", [sr.SchemaReference("shop.Size", "size", 1)])
    return schema, {name: value for name, (_, value) in fields.items()}


def protobuf_sample(folder):
    known = resources.files("grpc_tools") / "_proto"
    arguments = [f"-I{Path(__file__).parent}", f"-I{known}", f"--python_out={folder}"]
    arguments += [f"--descriptor_set_out={folder}/invoice.desc", "--include_imports"]
    assert protoc.main(["protoc", *arguments, "invoice.proto", "money.proto"]) == 0
    sys.path.append(folder)
    invoice = import_module("invoice_pb2").Invoice(
        notes={-1: "late"},
        invoice_id=2**64 - 1,
        total={"currency": "EUR", "cents": -5},
        lines=[{"sku": "X1", "sizes": [0.1]}],
        state="PAID",
        token=b"\xff",
    )
    invoice.sent_at.FromDatetime(WHEN)
    invoice.extra.Pack(invoice.total)
    invoice.labels.update({"tags": [1.5, None]})
    return invoice


def samples(url, folder):
    """Each topic's value, a maker of its serializer, and its deserializer."""
    client = sr.SchemaRegistryClient({"url": url})
    schema, order = avro_sample(client)
    invoice = protobuf_sample(folder)
    shape = json.dumps({"title": "Shape", "type": "object", "required": ["id"]})

    def by_protobuf(value):
        return (
            value,
            lambda conf: protobuf.ProtobufSerializer(type(value), client, conf),
            protobuf.ProtobufDeserializer(type(value)),
        )

    def by_avro(schema, value):
        return (
            value,
            lambda conf: avro.AvroSerializer(client, schema, conf=conf),
            avro.AvroDeserializer(client),
        )

    return {
        "avro": by_avro(schema, order),
        "bytes": by_avro('"bytes"', b"\xff\x00"),
        "invoice": by_protobuf(invoice),
        "line": by_protobuf(invoice.lines[0]),
        "json": (
            {"id": 9007199254740993},
            lambda conf: json_schema.JSONSerializer(shape, client, conf=conf),
            json_schema.JSONDeserializer(shape),
        ),
    }


def serialize(url, folder):
    for topic, (value, serializer, _) in samples(url, folder).items():
        for naming in sr.prefix_schema_id_serializer, sr.header_schema_id_serializer:
            context = SerializationContext(topic, MessageField.VALUE, [])
            payload = serializer({"schema.id.serializer": naming})(value, context)
            header = dict(context.headers).get("__value_schema_id", b"")
            print(topic, header.hex(), payload.hex())


def deserialize(url, folder, *pairs):
    known = samples(url, folder)
    for topic, payload in zip(pairs[::2], pairs[1::2]):
        value, _, deserializer = known[topic]
        context = SerializationContext(topic, MessageField.VALUE)
        found = deserializer(bytes.fromhex(payload), context)
        assert found == value, (topic, found)


def binary(packed, concise):
    plain = {"id": 2**64 - 1, "n": [-(2**63), -200, 0.5, 1e300, None], "s": "ö" * 200}
    assert msgpack.unpackb(bytes.fromhex(packed)) == plain
    assert cbor2.loads(bytes.fromhex(concise)) == plain
    print("plain msgpack", msgpack.packb(plain).hex())
    print("plain cbor", cbor2.dumps(plain, canonical=True).hex())
    rich = [WHEN, b"\xff", {1: True}, msgpack.ExtType(5, b"x")]
    print("rich msgpack", msgpack.packb(rich, datetime=True).hex())
    rich = [WHEN, b"\xff", {1: True}, -(2**70), Decimal("12.50"), ID, {3}]
    rich += [cbor2.CBORTag(999, 1)]
    options = {"datetime_as_timestamp": True, "indefinite_containers": True}
    print("rich cbor", cbor2.dumps(rich, **options).hex())


def offsets(bootstrap, name):
    """Has a group of each protocol commit, then prints what the broker wrote."""
    settings = {"bootstrap.servers": bootstrap, "log_level": 2}
    admin = AdminClient(settings)
    admin.create_topics([NewTopic(name, 1)])[name].result(120)
    producer = Producer(settings)
    producer.produce(name, b"x")
    assert producer.flush(120) == 0
    for protocol in "classic", "consumer":
        group = {"group.id": f"{name}-{protocol}", "group.protocol": protocol}
        consumer = Consumer({**settings, **group, "auto.offset.reset": "earliest"})
        consumer.subscribe([name])
        consumer.commit(consumer.poll(120), asynchronous=False)
        consumer.close()
    topic = "__consumer_offsets"
    reader = Consumer({**settings, "group.id": name, "enable.partition.eof": True})
    unread = set(reader.list_topics(topic, 120).topics[topic].partitions)
    reader.assign([TopicPartition(topic, p, OFFSET_BEGINNING) for p in unread])
    while unread:
        record = reader.poll(120)
        if record.error():
            unread.discard(record.partition())
        elif name.encode() in record.key() and record.value():
            print(record.key().hex(), record.value().hex())
    reader.close()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
