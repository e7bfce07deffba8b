"""Confluent's own client and serializers against the sandbox: CHECK ARGUMENT..."""

import base64
import json
import sys

from confluent_kafka import ConsumerGroupTopicPartitions
from confluent_kafka.admin import AdminClient
from confluent_kafka.schema_registry import (
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    SchemaRegistryError,
    header_schema_id_serializer,
    prefix_schema_id_serializer,
)
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import (
    ProtobufDeserializer,
    ProtobufSerializer,
)
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.json_format import MessageToDict
from google.rpc.error_details_pb2 import RetryInfo


def error_of(call, *arguments):
    try:
        call(*arguments)
    except SchemaRegistryError as error:
        return error.http_status_code, error.error_code
    raise AssertionError(f"{call.__name__}{arguments} succeeded")


def subjects(url):
    # A new client each time, so that no answer comes from a cache.
    def client():
        return SchemaRegistryClient({"url": url, "basic.auth.user.info": "user:secret"})

    text, number = Schema('"string"', "AVRO"), Schema('"long"', "AVRO")
    pairs = [("a/b", text), ("a/b", number), ("a/b", text), ("c", number)]
    assert [client().register_schema(*pair) for pair in pairs] == [1, 2, 1, 2]
    assert client().get_subjects() == ["a/b", "c"]
    assert client().get_latest_version("a/b").version == 2
    assert client().lookup_schema("a/b", text).schema_id == 1
    assert [use.subject for use in client().get_schema_versions(2)] == ["a/b", "c"]

    assert client().delete_version("a/b", 2) == 2
    assert client().get_versions("a/b") == [1]
    assert client().get_version("a/b", 2, deleted=True).schema_id == 2
    assert client().delete_subject("c") == [1]
    assert client().get_schema(2).schema_str == '"long"'

    assert error_of(client().get_latest_version, "c") == (404, 40401)
    assert error_of(client().get_version, "a/b", 2) == (404, 40402)
    assert error_of(client().get_schema, 3) == (404, 40403)
    assert error_of(client().get_version, "a/b", 0) == (422, 42202)
    dangling = Schema('"Gone"', "AVRO", [SchemaReference("Gone", "gone", 1)])
    assert error_of(client().register_schema, "d", dangling) == (422, 42201)


def message_class(client, subject, name):
    """The class of a message, built from the descriptors that the registry serves."""
    pool = descriptor_pool.Default()

    def load(file_name, subject):
        schema = client.get_latest_version(subject, fmt="serialized").schema
        for reference in schema.references or []:
            load(reference.name, reference.subject)
        file = FileDescriptorProto.FromString(base64.b64decode(schema.schema_str))
        file.name = file_name
        pool.Add(file)

    load(subject, subject)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def serializers(url):
    def client():
        return SchemaRegistryClient(
            {
                "url": url,
                "bearer.auth.credentials.source": "STATIC_TOKEN",
                "bearer.auth.token": "token",
                "bearer.auth.logical.cluster": "cluster",
                "bearer.auth.identity.pool.id": "pool",
            }
        )

    def round_trip(topic, serializer, deserializer, value):
        context = SerializationContext(topic, MessageField.VALUE, [])
        assert deserializer(serializer(value, context), context) == value, topic

    def record(name, field_type):
        fields = [{"name": "of", "type": field_type}]
        return json.dumps({"type": "record", "name": name, "fields": fields})

    client().register_schema("inner", Schema(record("Inner", "string"), "AVRO"))
    references = [SchemaReference("Inner", "inner", 1)]
    avro = Schema(record("Outer", "Inner"), "AVRO", references)
    for framing in (prefix_schema_id_serializer, header_schema_id_serializer):
        conf = {"schema.id.serializer": framing}
        round_trip(
            "avro",
            AvroSerializer(client(), avro, conf=conf),
            AvroDeserializer(client()),
            {"of": {"of": "a few bytes"}},
        )
        round_trip(
            "json",
            JSONSerializer('{"type": "object"}', client(), conf=conf),
            JSONDeserializer(None, schema_registry_client=client()),
            {"a": 1},
        )
        round_trip(
            "protobuf",
            ProtobufSerializer(RetryInfo, client(), conf),
            ProtobufDeserializer(RetryInfo, {}, client()),
            RetryInfo(retry_delay={"seconds": 3, "nanos": 500}),
        )

    # This client registers descriptors, not source.
    sent = client().get_latest_version("protobuf-value").schema.schema_str
    assert base64.b64decode(sent) == RetryInfo.DESCRIPTOR.file.serialized_pb

    route = message_class(client(), "routes-value", "Route")
    latest = {"auto.register.schemas": False, "use.latest.version": True}
    round_trip(
        "routes",
        ProtobufSerializer(route, client(), latest),
        ProtobufDeserializer(route, {}, client()),
        route(stops={"depot": {"x": 4}}),
    )


def decode(url, invoice, shipment):
    """Prints two payloads of the demo, given in hex, as one JSON array."""
    client = SchemaRegistryClient({"url": url})

    def read(deserializer, topic, payload):
        context = SerializationContext(topic, MessageField.VALUE)
        return deserializer(bytes.fromhex(payload), context)

    kind = message_class(client, "shipments-value", "shop.logistics.Shipment")
    invoice = read(AvroDeserializer(client), "invoices", invoice)
    shipment = read(ProtobufDeserializer(kind, {}, client), "shipments", shipment)
    invoice["total"] = float(invoice["total"])
    invoice["issuedAt"] = round(invoice["issuedAt"].timestamp() * 1000)
    print(json.dumps([invoice, MessageToDict(shipment)]))


def group(bootstrap, name):
    """Prints the committed offset of each partition that a member is assigned."""
    admin = AdminClient({"bootstrap.servers": bootstrap})
    listed = admin.list_consumer_groups().result(30).valid
    assert name in [group.group_id for group in listed]
    members = admin.describe_consumer_groups([name])[name].result(30).members
    assigned = [one for member in members for one in member.assignment.topic_partitions]
    asked = [ConsumerGroupTopicPartitions(name, assigned)]
    found = admin.list_consumer_group_offsets(asked)[name].result(30).topic_partitions
    print(json.dumps({one.partition: one.offset for one in found}))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
