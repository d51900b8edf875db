#!/usr/bin/env python3
"""The catalog contract's oracle: SPEC.md as plain Python. Import `normalize`, or run the file as a filter."""

from __future__ import annotations

import json
import os
import re
import sys
from typing import Any

Table = dict[str, dict[str, Any]]  # id -> its entry in the fixture table
Token = tuple[int, bytes]  # a key or a value: its offset, and its text as written

MAX = 9223372036854775807
MAX_BODY_BYTES = 65536
MAX_LINES = 256
MAX_LINE_BYTES = 512
MAX_DEPTH = 8
MAX_ID_BYTES = 64
MAX_LABEL_BYTES = 256

KEYS = (b'"id"', b'"label"', b'"quantity"')
LOOKUP_FAULTS = {
    "denied": "provider_denied",
    "timeout": "provider_timeout",
    "malformed": "provider_malformed",
}

NOT_BLANK = re.compile(rb"[^ \t\r]")
LITERAL = re.compile(rb"true|false|null")
# As much of a number as is right so far. It is complete if it ends in a digit.
NUMBER_PREFIX = re.compile(rb"-?(?:0|[1-9][0-9]*)(?:\.[0-9]*)?(?:(?<!\.)[eE][+-]?[0-9]*)?")
# An opening quote and every whole character after it. It is complete if a quote comes next.
STRING_PREFIX = re.compile(
    rb'"(?:[^"\\\x00-\x1f]'
    rb'|\\["\\/bfnrt]'
    rb"|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}"
    rb"|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})*"
)

with open(os.path.join(os.path.dirname(__file__), "fixtures", "enrichment.json"), "rb") as default_file:
    DEFAULT_TABLE: Table = json.load(default_file)["ids"]


class Fault(Exception):
    """A line's first failed check. Its arguments are the category and the offset."""


def normalize(body: bytes, enrich: bool = False, table: Table = DEFAULT_TABLE) -> bytes:
    """Answer a batch with its success line or its error line, in the order of CNORM-016."""
    if len(body) > MAX_BODY_BYTES:  # CNORM-002
        return error_line(-1, "oversized_input", MAX_BODY_BYTES)
    content = body.removesuffix(b"\n")  # CNORM-001
    lines = content.split(b"\n") if content else []
    if len(lines) > MAX_LINES:  # CNORM-003, CNORM-022
        return error_line(MAX_LINES, "oversized_input", 0)

    records = []
    seen_ids = set()
    total = 0
    for index, line in enumerate(lines):
        try:
            record, id_offset = check_record(line)
            if record["id"] in seen_ids:  # CNORM-014, CNORM-029
                raise Fault("duplicate_id", id_offset)
            if total + record["quantity"] > MAX:  # CNORM-015, CNORM-029b
                raise Fault("overflow", id_offset)
            if enrich:  # CNORM-060, CNORM-062
                record["category"] = look_up(table, record["id"], id_offset)
        except Fault as fault:
            return error_line(index, *fault.args)
        records.append(record)  # CNORM-013
        seen_ids.add(record["id"])
        total += record["quantity"]
    # CNORM-041
    return answer_line({"status": "ok", "count": len(records), "total_quantity": total, "records": records})


def check_record(line: bytes) -> tuple[dict[str, Any], int]:
    """Run steps 3 to 11 on a line. Return its canonical record and the offset of its id."""
    if len(line) > MAX_LINE_BYTES:  # CNORM-004, CNORM-023
        raise Fault("oversized_input", MAX_LINE_BYTES)
    try:
        line.decode()
    except UnicodeDecodeError as error:  # CNORM-005, CNORM-024
        raise Fault("invalid_utf8", error.start) from None

    start = skip_blanks(line, 0)
    if not line.startswith(b"{", start):  # CNORM-006, and CNORM-021: an empty line fails here, at 0
        raise Fault("malformed_json", start)
    members, end = read_container(line, start, 1)
    end = skip_blanks(line, end)
    if line[end:]:  # CNORM-030 row j
        raise Fault("malformed_json", end)

    values = {}
    for (key_offset, key), value in members:
        if key not in KEYS or key in values:  # CNORM-008, CNORM-026
            raise Fault("schema", key_offset)
        values[key] = value
    if len(values) < len(KEYS):  # CNORM-008, CNORM-026
        raise Fault("schema", start)
    (id_offset, id_text), (label_offset, label_text), quantity_token = (values[key] for key in KEYS)

    record_id = string_value(id_offset, id_text)
    label = string_value(label_offset, label_text)
    quantity = quantity_value(*quantity_token)
    if not record_id:  # CNORM-011, CNORM-025
        raise Fault("schema", id_offset)
    if len(record_id.encode()) > MAX_ID_BYTES:  # CNORM-011, CNORM-023
        raise Fault("oversized_input", id_offset)
    if len(label.encode()) > MAX_LABEL_BYTES:  # CNORM-011, CNORM-023
        raise Fault("oversized_input", label_offset)
    label = label.strip(" \t\n\r")  # CNORM-012
    return {"id": record_id, "label": label, "quantity": quantity}, id_offset


def string_value(offset: int, text: bytes) -> str:
    """Decode a value that has to be a string (CNORM-009, CNORM-025)."""
    if not text.startswith(b'"'):
        raise Fault("schema", offset)
    return str(json.loads(text))


def quantity_value(offset: int, text: bytes) -> int:
    """Decode a value that has to be an integer from 0 to MAX (CNORM-009, CNORM-027, CNORM-028)."""
    if not (text.isdigit() or text == b"-0") or int(text) > MAX:
        raise Fault("schema", offset)
    return int(text)


def look_up(table: Table, record_id: str, id_offset: int) -> int | None:
    """Give an id's category. Only a `found` entry has a code (CNORM-061)."""
    entry = table.get(record_id, {})
    if entry.get("kind") in LOOKUP_FAULTS:
        raise Fault(LOOKUP_FAULTS[entry["kind"]], id_offset)
    return entry.get("category_code")


# Syntax (CNORM-006, CNORM-030). Each function takes an offset and returns the offset after what it read.


def skip_blanks(line: bytes, at: int) -> int:
    found = NOT_BLANK.search(line, at)
    return found.start() if found else len(line)


def skip_mark(line: bytes, at: int, mark: bytes) -> int:
    """Pass a punctuation mark that has to be there (rows b and i)."""
    if not line.startswith(mark, at):
        raise Fault("malformed_json", at)
    return at + len(mark)


def skip_string(line: bytes, at: int) -> int:
    """Pass a string (CNORM-010). Rows b to e all point to where its run of whole characters stops."""
    prefix = STRING_PREFIX.match(line, at)
    if not prefix:
        raise Fault("malformed_json", at)
    return skip_mark(line, prefix.end(), b'"')


def skip_value(line: bytes, at: int, depth: int) -> int:
    """Pass a value that stands inside `depth` open containers."""
    if line.startswith((b"{", b"["), at):
        _, end = read_container(line, at, depth + 1)
        return end
    if number := NUMBER_PREFIX.match(line, at):
        if number.group().endswith((b".", b"e", b"E", b"+", b"-")):  # row h
            raise Fault("malformed_json", number.end())
        return number.end()
    if literal := LITERAL.match(line, at):
        return literal.end()
    return skip_string(line, at)  # anything else fails at its first byte: rows f, g and i


def read_container(line: bytes, start: int, depth: int) -> tuple[list[tuple[Token, Token]], int]:
    """Read the object or array that opens at `start`. Return an object's members too."""
    if depth > MAX_DEPTH:  # CNORM-007
        raise Fault("malformed_json", start)
    is_object = line.startswith(b"{", start)
    closer = b"}" if is_object else b"]"
    members = []
    at = skip_blanks(line, start + 1)
    more = not line.startswith(closer, at)
    while more:
        if is_object:
            key_end = skip_string(line, at)
            value_at = skip_blanks(line, skip_mark(line, skip_blanks(line, key_end), b":"))
            end = skip_value(line, value_at, depth)
            members.append(((at, line[at:key_end]), (value_at, line[value_at:end])))
        else:
            end = skip_value(line, at, depth)
        at = skip_blanks(line, end)
        more = line.startswith(b",", at)
        if more:
            at = skip_blanks(line, at + 1)
    return members, skip_mark(line, at, closer)


# The answer (CNORM-020).


def answer_line(answer: dict[str, Any]) -> bytes:
    """Write an answer. With these settings the json module escapes exactly as CNORM-040 does."""
    return json.dumps(answer, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def error_line(index: int, category: str, offset: int) -> bytes:
    """Write a rejection (CNORM-042)."""
    fields = {"status": "error", "category": category, "record_index": index, "byte_offset": offset}
    return answer_line(fields)


# The command. `normalize` calls nothing below.


def load_table(path: str) -> Table:
    """Read a user's fixture table. A ValueError says which part of it is wrong."""

    def as_object(value: Any, name: str) -> dict[str, Any]:
        if not isinstance(value, tuple):
            raise ValueError(f"{name} must be a JSON object")
        fields = {}
        for key, field in value:
            if key in fields:
                raise ValueError(f"{name} repeats the key {json.dumps(key)}")
            fields[key] = field
        return fields

    with open(path, "rb") as file:
        document = json.load(file, object_pairs_hook=tuple)  # pairs, so that a repeated key is seen
    table = {}
    for record_id, value in as_object(as_object(document, "the table").get("ids"), '"ids"').items():
        name = f"entry {json.dumps(record_id)}"
        entry = table[record_id] = as_object(value, name)
        kinds = ["found", "missing", *LOOKUP_FAULTS]
        if entry.get("kind") not in kinds:
            raise ValueError(f'{name} needs a "kind" that is one of {", ".join(kinds)}')
        extra = entry.keys() - {"kind"}
        if entry["kind"] == "found":
            code = entry.get("category_code")
            if type(code) is not int or not 0 <= code <= MAX:
                raise ValueError(f'{name} needs a "category_code" that is an integer from 0 to {MAX}')
            extra.remove("category_code")
        if extra:
            raise ValueError(f"{name} must not have the key {json.dumps(min(extra))}")
    return table


def main() -> int:
    """Exit 0 for an accepted batch, 1 for a rejected one and 2 for a usage error."""
    import argparse

    parser = argparse.ArgumentParser(description="Normalize the catalog batch on stdin.", allow_abbrev=False)
    parser.add_argument("--enrich", action="store_true", help="look up each record's category")
    parser.add_argument("--fixture", metavar="FILE", help="the table to look categories up in")
    args = parser.parse_args()
    try:
        table = DEFAULT_TABLE if args.fixture is None else load_table(args.fixture)
    except (OSError, ValueError, RecursionError) as error:
        parser.error(f"cannot use the fixture {args.fixture!r}: {error}")
    answer = normalize(sys.stdin.buffer.read(MAX_BODY_BYTES + 1), args.enrich, table)
    sys.stdout.buffer.write(answer)
    return 0 if answer.startswith(b'{"status":"ok"') else 1


if __name__ == "__main__":
    sys.exit(main())
