"""Start each fuzz target's corpus from the suites' published cases."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

HERE = Path(__file__).resolve().parent
MAX_SEED_BYTES = 4096
REPLY_KINDS = ["ready/1", "output", "rejected", "abstained", "fault", "undecodable", "unencodable"]


def save(target: str, seed: bytes) -> None:
    folder = HERE / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    (folder / hashlib.sha256(seed).hexdigest()).write_bytes(seed)


def main() -> None:
    for suite in ["catalog", "context", "preview"]:
        for manifest in (HERE.parent / "corpus" / suite / "cases" / "published").glob("*.json"):
            for case in json.loads(manifest.read_bytes())["cases"]:
                seed = case.get("input", "").encode() or bytes.fromhex(case.get("input_hex", ""))
                if len(seed) <= MAX_SEED_BYTES:
                    save(suite, seed)
                    save("json", seed)
    for kind in REPLY_KINDS:
        # The first three bytes are the sizes of the pieces that the stream is cut into.
        save("protocol", f"\1\5\11log reply M 1 {kind} 2\nabend\nreply M 2 output 0\nend\nrep".encode())


if __name__ == "__main__":
    main()
