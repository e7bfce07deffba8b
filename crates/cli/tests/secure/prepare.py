"""Creates the topics, records and rights that the tests of secured listeners expect."""

import sys

from confluent_kafka import Producer
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    AdminClient,
    NewTopic,
    ResourcePatternType,
    ResourceType,
)

settings = {"bootstrap.servers": sys.argv[1]}
admin = AdminClient(settings)

rights = [
    AclBinding(
        ResourceType.TOPIC,
        topic,
        ResourcePatternType.LITERAL,
        "User:reader",
        "*",
        operation,
        AclPermissionType.ALLOW,
    )
    for topic, operation in [
        ("orders", AclOperation.READ),
        ("orders", AclOperation.DESCRIBE),
        ("pay", AclOperation.DESCRIBE),
    ]
]
for done in admin.create_acls(rights).values():
    done.result()

names = ["orders", "pay", "hidden", "large", "live-oauth", "live-scram", "written"]
for done in admin.create_topics([NewTopic(name, 3) for name in names]).values():
    done.result()

producer = Producer(settings)
for topic in ["orders", "pay", "hidden"]:
    for number in range(9):
        producer.produce(topic, f"{topic}-{number}", partition=number % 3)
for number in range(60):
    producer.produce("large", f"{number:07} " * 40_000, partition=number % 3)
assert producer.flush(120) == 0
