"""The oracle of the context contract: SPEC.md, section by section, over a tree from the json module."""

from __future__ import annotations

import hashlib
import itertools
import json
import re
import sys
import unicodedata
from decimal import Decimal
from typing import Any, Callable, NoReturn

MAX_BYTES = 1_048_576
MAX_DEPTH = 32
MAX_NUMBER = 9_007_199_254_740_991

Path = tuple[object, ...]  # the keys and indices that lead from the root to a value
Treatment = Callable[[Any, Path], Any]


class Fault(Exception):
    """The first fault, which ends the run."""

    def __init__(self, code: str, path: Path = ()) -> None:
        self.code = code
        self.path = path


# Reading


class Integer(float):
    """A number written with neither fraction nor exponent. Unlike int, float reads any number of digits."""


def read(body: bytes) -> dict[str, Any]:
    if len(body) > MAX_BYTES:  # CTX-001
        raise Fault("oversized")
    try:
        source = body.decode("utf-8-sig")  # CTX-002, CTX-003
        root = json.loads(source, parse_int=Integer, parse_constant=refuse, object_pairs_hook=unique)
        check_tree(root, 1)
    except (ValueError, RecursionError):  # CTX-003 to CTX-007
        raise Fault("malformed") from None
    if not isinstance(root, dict):  # CTX-008
        raise Fault("malformed")
    return root


def refuse(constant: str) -> NoReturn:
    raise ValueError(constant)  # CTX-004: the json module would take NaN and Infinity


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) != len(pairs):  # CTX-006
        raise ValueError
    return members


def check_tree(value: Any, depth: int) -> None:
    if isinstance(value, str):
        value.encode()  # CTX-005: a lone surrogate has no UTF-8 form
    elif isinstance(value, (dict, list)):
        if depth > MAX_DEPTH:  # CTX-007
            raise ValueError
        for child in [*value, *value.values()] if isinstance(value, dict) else value:
            check_tree(child, depth + 1)


# Treatments

NON_ASCII = re.compile(r"[^\x00-\x7f]+")


def nfc(value: str) -> str:
    return unicodedata.normalize("NFC", NON_ASCII.sub(decompose, value))


def decompose(match: re.Match[str]) -> str:
    """The NFD of a run of characters. Left to unicodedata, sorting its marks would take quadratic time."""
    if "Cn" in map(unicodedata.category, match.group()):  # see "Unicode versions"
        raise NotImplementedError
    parts = "".join(unicodedata.normalize("NFD", char) for char in match.group())
    runs = itertools.groupby(parts, lambda char: bool(unicodedata.combining(char)))
    return "".join(char for _, run in runs for char in sorted(run, key=unicodedata.combining))


def typed(value: Any, kind: type, path: Path) -> Any:
    if not isinstance(value, kind):  # CTX-023
        raise Fault("invalid_type", path)
    return value


def clean(value: Any, path: Path) -> str:
    """CTX-010. With no argument, strip removes exactly the 29 characters of CTX-011."""
    return nfc(typed(value, str, path)).strip()


def fold(value: Any, path: Path) -> str:
    cleaned = clean(value, path)
    if "\u03a3" in cleaned and any(char in cleaned for char in "\u0295\u1734\U0001171e"):
        raise NotImplementedError  # see "Unicode versions"
    return nfc(cleaned.lower())  # CTX-012, CTX-013


def bounded(value: str, limit: int, path: Path) -> str:
    if len(value) > limit:  # CTX-014
        raise Fault("oversized", path)
    return value


def text(limit: int) -> Treatment:
    return lambda value, path: bounded(clean(value, path), limit, path)


def folded(limit: int) -> Treatment:
    return lambda value, path: bounded(fold(value, path), limit, path)


def enum(*words: str) -> Treatment:
    def treat(value: Any, path: Path) -> str:
        word = fold(value, path)
        if word not in words:  # CTX-015
            raise Fault("invalid_enum", path)
        return word

    return treat


def domain(limit: int) -> Treatment:
    return lambda value, path: bounded(fold(value, path).removesuffix("."), limit, path)  # CTX-016


def set_of(limit: int, treat_item: Treatment) -> Treatment:
    def treat(value: Any, path: Path) -> list[str]:
        if len(typed(value, list, path)) > limit:  # CTX-017
            raise Fault("oversized", path)
        items = [treat_item(item, (*path, index)) for index, item in enumerate(value)]
        return sorted(set(items))  # CTX-018

    return treat


def boolean(value: Any, path: Path) -> Any:
    return typed(value, bool, path)


def count(value: Any, path: Path) -> Any:
    if not 0 <= typed(value, Integer, path) <= MAX_NUMBER:  # CTX-019
        raise Fault("out_of_range", path)
    return value


def ratio(value: Any, path: Path) -> Any:
    if not 0 <= typed(value, float, path) <= 1:  # CTX-020
        raise Fault("out_of_range", path)
    return value


def open_object(value: Any, path: Path) -> Any:
    return open_value(typed(value, dict, path), path)


def open_value(value: Any, path: Path) -> Any:
    if isinstance(value, str):  # CTX-021
        return clean(value, path)
    if isinstance(value, list):
        return [open_value(item, (*path, index)) for index, item in enumerate(value)]
    if isinstance(value, dict):
        return {key: open_value(item, (*path, key)) for key, item in value.items() if item is not None}
    if isinstance(value, float) and abs(value) > MAX_NUMBER:  # CTX-022
        raise Fault("out_of_range", path)
    return value


def version(value: Any, path: Path) -> Any:
    treated = text(16)(value, path)
    if not re.fullmatch(r"2\.[0-9]+", treated):  # CTX-031
        raise Fault("unsupported_version", path)
    return treated


# Checking an object

REQUIRED = object()


def table(**members: Treatment | tuple[Treatment, object]) -> Treatment:
    """An object. Each member is a treatment, or a pair of a treatment and its default or REQUIRED."""

    def treat(value: Any, path: Path) -> dict[str, Any]:
        for key in typed(value, dict, path):  # CTX-050
            if key not in members:  # CTX-051
                raise Fault("unknown_field", (*path, key))
        result = {}
        for key, member in members.items():
            treat_member, if_absent = member if isinstance(member, tuple) else (member, None)
            if value.get(key) is not None:  # CTX-053
                result[key] = treat_member(value[key], (*path, key))
            elif key == "tsc_version" and key not in value:  # CTX-031
                raise Fault("unsupported_version", (key,))
            elif if_absent is REQUIRED:  # CTX-052
                raise Fault("missing_required", (*path, key))
            elif if_absent is not None:  # CTX-054
                result[key] = if_absent
        return result

    return treat


# Fields
# fmt: off

TIER = (enum("trusted", "verified", "unverified", "unknown"), "unknown")
SCOPES = set_of(64, folded(128))

SUBJECT = table(  # CTX-032
    kind=(enum("agent", "human", "service", "unknown"), REQUIRED),
    id=folded(256),
    framework=enum("langchain", "crewai", "autogen", "ag2", "mcp", "openai_assistants", "raw", "other",
                   "unknown"),
    trust_tier=TIER,
)
ACTION = table(  # CTX-033
    kind=(enum("tool_call", "http_request", "data_read", "data_write", "data_egress", "message_post",
               "payment", "code_exec", "file_access", "other"), REQUIRED),
    operation=text(128),
    intent=text(2000),
)
PROVENANCE = table(  # CTX-034
    source=(enum("client_asserted", "adapter_derived", "engine_derived", "trusted_metadata"), REQUIRED),
    as_of=text(40),
    attestation=table(
        method=(enum("none", "signed", "oauth_introspection", "mtls"), "none"),
        verified=(boolean, False),
    ),
    evidence_refs=set_of(32, folded(256)),
)
POLICY = table(id=folded(128), version=text(32))  # CTX-035
TARGET = table(  # CTX-036
    kind=enum("endpoint", "domain", "contract", "account", "file", "dataset", "recipient", "tool", "service",
              "other", "unknown"),
    identifier=text(512),
    domain=domain(253),
    trust_tier=TIER,
)
TOOL = table(  # CTX-037
    id=folded(256),
    capability_class=enum("read", "write", "network", "exec", "financial", "admin", "comms", "filesystem",
                          "other"),
    requested_scopes=SCOPES,
    granted_scopes=SCOPES,
)
PERMISSIONS = table(requested=SCOPES, granted=SCOPES, policy_required=SCOPES)  # CTX-038
DATA = table(  # CTX-039
    classes=set_of(16, enum("public", "internal", "confidential", "pii", "financial", "credential", "secret",
                            "regulated", "unknown")),
    egress=table(to=text(512), destination_trust=TIER),
)
SIGNALS = table(  # CTX-040
    prompt_injection=table(suspected=boolean, patterns=set_of(32, folded(64)), sample_ref=text(128)),
    domain_age_days=count,
    engagement_ratio=ratio,
    scam_keyword_count=count,
    onchain=open_object,
)
ROOT = table(  # CTX-030
    tsc_version=(version, REQUIRED),
    subject=(SUBJECT, REQUIRED),
    action=(ACTION, REQUIRED),
    provenance=(PROVENANCE, REQUIRED),
    policy=POLICY,
    target=TARGET,
    tool=TOOL,
    permissions=PERMISSIONS,
    data=DATA,
    signals=SIGNALS,
    client_request_id=text(128),
)

# fmt: on
# The verdict


def verdict(context: dict[str, Any]) -> tuple[str, str]:
    """The decision and the reason of the first rule that holds (CTX-064)."""
    kind = context["action"]["kind"]
    provenance = context["provenance"]
    tool = context.get("tool", {})
    permissions = context.get("permissions", {})
    data = context.get("data", {})
    classes = set(data.get("classes", ()))
    needed = set(permissions.get("policy_required", ()))

    verified = provenance.get("attestation", {}).get("verified")
    attested = verified or provenance["source"] in ("engine_derived", "trusted_metadata")  # CTX-060
    risky_action = kind in ("payment", "code_exec", "data_egress", "data_write", "file_access")
    risky_tool = tool.get("capability_class") in ("financial", "admin", "exec", "write", "filesystem")
    sensitive = risky_action or risky_tool  # CTX-061
    grants = {*permissions.get("granted", ()), *tool.get("granted_scopes", ())}  # CTX-062
    untrusted = data.get("egress", {}).get("destination_trust") in ("unverified", "unknown", None)
    exposed = untrusted and kind in ("data_egress", "message_post", "http_request")  # CTX-063

    if exposed and classes & {"credential", "secret"}:  # CTX-065
        return "BLOCK", "EGRESS_SECRET_UNTRUSTED"
    if needed - grants or (needed and not attested):  # CTX-066
        return "BLOCK" if sensitive else "REVIEW", "PRIVILEGE_MISMATCH"
    if sensitive and grants and not attested:  # CTX-067
        return "REVIEW", "UNVERIFIED_GRANT"
    if context.get("signals", {}).get("prompt_injection", {}).get("suspected"):  # CTX-068
        return "REVIEW", "PROMPT_INJECTION_SUSPECTED"
    if exposed and classes & {"pii", "financial", "regulated"}:  # CTX-069
        return "REVIEW", "PII_EGRESS_REVIEW"
    if kind == "other" and not any(map(context.get, ("target", "tool", "data", "signals"))):  # CTX-070
        return "SKIP", "INSUFFICIENT_CONTEXT"
    return "PASS", "NO_ADVERSE_SIGNAL"  # CTX-071


# Output

literal = json.JSONEncoder(ensure_ascii=False).encode  # CTX-082; also true, false and null


def canonical(value: Any) -> str:
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be"))  # CTX-081
        return "{" + ",".join(f"{literal(key)}:{canonical(value[key])}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, float):
        return number(value)
    return literal(value)


def number(value: float) -> str:
    """CTX-083. repr finds the digits; Decimal, like ECMAScript, writes an exponent only below 0.000001."""
    return str(int(value)) if value.is_integer() else str(Decimal(repr(value))).lower()


def pointer(path: Path) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)  # CTX-086


def normalize(body: bytes) -> bytes:
    """The contract's line for one input. Raises NotImplementedError where the oracle abstains."""
    try:
        context = ROOT(read(body), ())
    except Fault as fault:  # CTX-085
        where = literal(pointer(fault.path))
        return f'{{"status":"error","code":"{fault.code}","pointer":{where}}}\n'.encode()
    context.pop("client_request_id", None)  # CTX-041
    decision, reason = verdict(context)
    written = canonical(context)
    digest = hashlib.sha256(written.encode()).hexdigest()  # CTX-084
    return (  # CTX-080
        f'{{"status":"ok","decision":"{decision}","reason":"{reason}",'
        f'"input_snapshot_hash":"{digest}","context":{written}}}\n'
    ).encode()


def main() -> int:
    import argparse

    parser = argparse.ArgumentParser(
        description="Read a security context from stdin and write the contract's line to stdout.",
        epilog="Exit 0: accepted. Exit 1: rejected. Exit 2: bad usage, or the oracle abstains.",
    )
    parser.parse_args()
    try:
        line = normalize(sys.stdin.buffer.read(MAX_BYTES + 1))
    except NotImplementedError:
        parser.exit(2, f"no answer: it depends on the Unicode version, here {unicodedata.unidata_version}\n")
    sys.stdout.buffer.write(line)
    return 1 if json.loads(line)["status"] == "error" else 0


if __name__ == "__main__":
    sys.exit(main())
