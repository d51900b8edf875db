"""Searches for one mistake with atheris. Usage, in a subject's folder: REPORT BUDGET SEED MISTAKE."""

from __future__ import annotations

import io
import sys
from pathlib import Path

import atheris  # type: ignore[import-untyped, unused-ignore]
import byte_codec
import peer


def main(report: str, budget: int, seed: int, mistake: str) -> None:
    peer.prepare()
    # The experimental hooks stay off, as they are by default, because they change what a subject does.
    # With "RegEx", `pattern.match(text, position)` raises; "str" reads a prefix as a regular expression.
    with atheris.instrument_imports(include=["oracle", mistake]):
        oracle, port = peer.load("oracle"), peer.load(mistake)

    codec = byte_codec.record(peer.argument_types(oracle))
    corpus = Path("corpus")
    corpus.mkdir()
    for index, arguments in enumerate(peer.seeds(oracle)):
        data = codec.encode(arguments)
        assert codec.decode(io.BytesIO(data)) == arguments, f"the seed {arguments} does not survive encoding"
        (corpus / str(index)).write_bytes(data)

    calls = 0

    def compare(data: bytes) -> None:
        nonlocal calls
        calls += 1
        arguments = codec.decode(io.BytesIO(data))
        if peer.differs(port, arguments, peer.expected(oracle, arguments)):
            peer.finish(report, {"found_at": calls})
        if calls == budget:
            peer.finish(report, {"found_at": None})

    # Reloading the corpus each second would make the search depend on the clock. `peer` limits memory.
    flags = [f"-seed={seed}", "-reload=0", "-rss_limit_mb=0", "-verbosity=0"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], compare)
    atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
