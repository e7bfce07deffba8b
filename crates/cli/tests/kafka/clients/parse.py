"""Reads an export with the standard library, and prints what it holds as JSON.

Usage: parse.py csv|json FILE. Numbers come out as strings of their digits.
"""

import csv
import json
import sys


def main():
    form, path = sys.argv[1:]
    with open(path, newline="", encoding="utf-8") as file:
        if form == "json":
            records = json.load(file, parse_float=str, parse_int=str)
        else:
            heading, *rows = csv.reader(file, strict=True)
            assert len(set(heading)) == len(heading), heading
            records = [dict(zip(heading, row, strict=True)) for row in rows]
    json.dump(records, sys.stdout)


if __name__ == "__main__":
    main()
