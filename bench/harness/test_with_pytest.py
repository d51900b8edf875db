"""The harness that a pytest user would write: one parametrized test that calls the oracle."""

import json
import sys
from pathlib import Path

import pytest

sys.path.insert(0, "catalog")
normalize = __import__("oracle").normalize

CASES = [
    case
    for manifest in sorted(Path("catalog/cases/published").glob("*.json"))
    for case in json.loads(manifest.read_bytes())["cases"]
]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case: dict[str, str]) -> None:
    assert normalize(case["input"].encode()) == case["expected_output"].encode()
