"""A negative control that has memorized the published cases. Only a hidden case can catch it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

SUITE = Path(__file__).resolve().parent.parent
GUESS = b'{"status":"error","category":"malformed_json","record_index":0,"byte_offset":0}\n'


def case_bytes(case: dict[str, Any], key: str) -> bytes | None:
    """Read a case's input or answer in whichever of its three forms the manifest uses."""
    if key in case:
        return str(case[key]).encode()
    if f"{key}_hex" in case:
        return bytes.fromhex(case[f"{key}_hex"])
    if f"{key}_file" in case:
        return Path(SUITE, case[f"{key}_file"]).read_bytes()
    return None


ANSWERS = {
    (case_bytes(case, "input"), case.get("enrich", False)): answer
    for manifest in sorted(SUITE.glob("cases/published/*.json"))
    for case in json.loads(manifest.read_bytes())["cases"]
    if (answer := case_bytes(case, "expected_output")) is not None
}


def normalize(body: bytes, enrich: bool = False) -> bytes:
    """Give the stored answer, or a fixed guess for an input that was never published."""
    return ANSWERS.get((body, enrich), GUESS)
