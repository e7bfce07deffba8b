"""Writes the same orders in several formats with Confluent's serializers.

Usage: serialize.py BOOTSTRAP REGISTRY TOPIC. Order n, from 0 to 19, is written once in
each format, to partition n % 2. A header names the format.
"""

import gzip
import json
import sys

import msgpack
from confluent_kafka import Producer
from confluent_kafka import schema_registry as sr
from confluent_kafka.schema_registry import avro, json_schema, protobuf
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

Field = descriptor_pb2.FieldDescriptorProto
FIELDS = [
    ("id", "long", Field.TYPE_INT64),
    ("city", "string", Field.TYPE_STRING),
    ("amount", "double", Field.TYPE_DOUBLE),
    ("paid", "boolean", Field.TYPE_BOOL),
]


def order(n):
    city = "Köln" if n % 5 == 0 else f"Town {n}"
    return {"id": 2**53 + n, "city": city, "amount": n + 0.25, "paid": n % 2 == 1}


def protobuf_class():
    file = descriptor_pb2.FileDescriptorProto(name="order.proto", syntax="proto3")
    file.message_type.add(name="Unused")
    message = file.message_type.add(name="ProtoOrder")
    for number, (name, _, kind) in enumerate(FIELDS, 1):
        message.field.add(name=name, number=number, type=kind, label=1)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("ProtoOrder"))


def serializers(registry):
    by_record = {"subject.name.strategy": sr.record_subject_name_strategy}
    in_header = {**by_record, "schema.id.serializer": sr.header_schema_id_serializer}
    fields = [{"name": name, "type": kind} for name, kind, _ in FIELDS]
    record = json.dumps({"type": "record", "name": "AvroOrder", "fields": fields})
    titled = json.dumps({"title": "JsonOrder", "type": "object"})
    message = protobuf_class()
    as_protobuf = protobuf.ProtobufSerializer(message, registry, by_record)
    return {
        "json": lambda value, _: json.dumps(value).encode(),
        "avro": avro.AvroSerializer(registry, record, conf=by_record),
        "avro-by-header": avro.AvroSerializer(registry, record, conf=in_header),
        "protobuf": lambda value, context: as_protobuf(message(**value), context),
        "json-schema": json_schema.JSONSerializer(titled, registry, conf=by_record),
        "msgpack": lambda value, _: msgpack.packb(value),
        "gzip": lambda value, _: gzip.compress(json.dumps(value).encode()),
    }


def main():
    bootstrap, url, topic = sys.argv[1:]
    producer = Producer({"bootstrap.servers": bootstrap, "compression.type": "lz4"})
    writers = serializers(sr.SchemaRegistryClient({"url": url}))
    for n in range(20):
        for name, write in writers.items():
            context = SerializationContext(topic, MessageField.VALUE, [("as", name)])
            value = write(order(n), context)
            producer.produce(topic, value, f"K{n}", n % 2, headers=context.headers)
    assert producer.flush(120) == 0


if __name__ == "__main__":
    main()
