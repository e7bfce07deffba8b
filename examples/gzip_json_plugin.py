"""A ksift plug-in for JSON that its producer compressed with gzip.

It reads one request from each line of standard input, and writes one answer on each
line of standard output. docs/formats.md gives the protocol and the configuration.
To support another format, replace decode and encode.
"""

import base64
import gzip
import json
import sys
import zlib
from typing import Any

Item = dict[str, Any]


def decode(item: Item) -> Item:
    """The item also has the record's topic, part and headers."""
    payload = base64.b64decode(item["bytes"])
    return {"value": json.loads(gzip.decompress(payload))}


def encode(item: Item) -> Item:
    payload = gzip.compress(json.dumps(item["value"]).encode(), mtime=0)
    return {"bytes": base64.b64encode(payload).decode()}


def result(action: str, item: Item) -> str:
    """A bad payload fails alone, and leaves the rest of its batch readable."""
    try:
        answer = decode(item) if action == "decode" else encode(item)
        return json.dumps(answer, allow_nan=False)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        return json.dumps({"error": str(error)})


def main() -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        results = [result(request["action"], item) for item in request["items"]]
        print('{"results":[' + ",".join(results) + "]}", flush=True)


if __name__ == "__main__":
    main()
