"""The oracle of the preview contract: the gates of SPEC.md, in order, over a tree from the json module."""

from __future__ import annotations

import json
import sys
import unicodedata
from typing import Any, NoReturn

MAX_BYTES = 128
MAX_TITLE = 40
ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;"})

# PREV-018. Every line has these members, in this order.
NOT_COMPUTED: dict[str, Any] = {
    "decision": "NOT-COMPUTED",
    "reason": None,
    "schemaValid": None,
    "domainValid": None,
    "previewRecord": None,
    "parsed": None,
    "normalizedTitle": None,
}


class Members(list[tuple[str, Any]]):
    """A JSON object as its pairs, so that a repeated key and both of its values are still there to check."""


def refuse(constant: str) -> NoReturn:
    raise ValueError(constant)  # PREV-005: the json module would take NaN and Infinity


def repeats_a_key(value: Any) -> bool:
    if isinstance(value, Members) and len(dict(value)) != len(value):
        return True
    return isinstance(value, (list, tuple)) and any(map(repeats_a_key, value))


def reject(reason: str, parsed: bool = False, title: str | None = None) -> dict[str, Any]:
    """PREV-016. A request has an NFC title exactly when it has passed the schema gate."""
    return NOT_COMPUTED | {
        "decision": "REJECT",
        "reason": reason,
        "schemaValid": title is not None,
        "domainValid": False,
        "parsed": parsed,
        "normalizedTitle": title,
    }


def accept(title: str, quantity: int) -> dict[str, Any]:
    """PREV-015."""
    return {
        "decision": "ACCEPT",
        "reason": "public-preview-valid",
        "schemaValid": True,
        "domainValid": True,
        "previewRecord": {"title": title, "quantity": quantity},
        "parsed": True,
        "normalizedTitle": title,
    }


def run_gates(body: bytes) -> dict[str, Any]:
    """The result of the first check that fails, or the accepted record (PREV-001)."""
    if len(body) > MAX_BYTES:  # PREV-002
        return reject("byte-budget")
    try:
        source = body.decode("utf-8-sig")  # PREV-004
    except UnicodeDecodeError:  # PREV-003
        return reject("invalid-utf8")

    try:
        value = json.loads(source, parse_constant=refuse, object_pairs_hook=Members)  # PREV-005, PREV-007
        json.dumps(value, ensure_ascii=False).encode()  # PREV-006: a lone surrogate has no UTF-8 form
    except ValueError:
        return reject("malformed-json")
    if repeats_a_key(value):  # PREV-008
        return reject("duplicate-member")

    fields = dict(value) if isinstance(value, Members) else {}
    if fields.keys() != {"title", "quantity"}:  # PREV-009
        return reject("closed-shape", parsed=True)
    title, quantity = fields["title"], fields["quantity"]
    if type(title) is not str or type(quantity) is not int:  # PREV-010, PREV-011
        return reject("field-type", parsed=True)

    if "Cn" in map(unicodedata.category, title):  # see "Unicode versions"
        raise NotImplementedError
    title = unicodedata.normalize("NFC", title)  # PREV-012
    if not 1 <= len(title) <= MAX_TITLE or quantity not in (1, 2, 3):  # PREV-013, PREV-014
        return reject("domain-range", parsed=True, title=title)
    return accept(title, quantity)


def normalize(body: bytes, absent: bool = False, html: bool = False) -> bytes:
    """The contract's line for one request. Raises NotImplementedError where the oracle abstains."""
    result = NOT_COMPUTED if absent else run_gates(body)  # PREV-018
    if html:  # PREV-019, PREV-020
        record = result["previewRecord"]
        result = result | {"htmlText": record["title"].translate(ENTITIES) if record else None}
    line = json.dumps(result, ensure_ascii=False, separators=(",", ":"))  # PREV-017
    return (line + "\n").encode()


def main() -> int:
    import argparse

    parser = argparse.ArgumentParser(
        description="Read a preview request from stdin and write the contract's line to stdout.",
        epilog="Exit 0: accepted or not computed. Exit 1: rejected. "
        "Exit 2: bad usage, or the oracle abstains.",
    )
    parser.add_argument("--absent", action="store_true", help="no input was supplied; stdin is not read")
    parser.add_argument("--html", action="store_true", help="add the title as HTML text")
    options = parser.parse_args()
    body = b"" if options.absent else sys.stdin.buffer.read(MAX_BYTES + 1)
    try:
        line = normalize(body, absent=options.absent, html=options.html)
    except NotImplementedError:
        parser.exit(2, f"no answer: a character is unassigned in Unicode {unicodedata.unidata_version}\n")
    sys.stdout.buffer.write(line)
    return 1 if json.loads(line)["decision"] == "REJECT" else 0


if __name__ == "__main__":
    sys.exit(main())
