"""Start each fuzz target's corpus from the suites' published cases, or from a few examples."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

HERE = Path(__file__).resolve().parent
MAX_SEED_BYTES = 4096
REPLY_KINDS = ["ready/1", "output", "rejected", "abstained", "fault", "undecodable", "unencodable"]
NOTATION = [
    "m = Matcher(None, 'ab', junk=True); m.set_seq1('xb'); m.a[1:-1]; m.b = 1, 2; del m[0]",
    "x = f(); x[1] = -2 ** ~x % 3 << 1; not x < 1; 1 not in x; x is not None; len(str(x))(1)",
    "[0x_ff, 0o7, 0b1, 1_000, .5e-3, (1+2j), -float('inf'), nan, complex('1-j'), int('z', 36)]",
    r"""('a\n\x00\u00e9\U0001f600\101' "b", rb'\d', '''c''', bytearray(b'\xff'), bytes([1]))""",
    "{1: {2.5, (3,)}, frozenset({Decimal('1.10E+3')}): dict(a=set()), Fraction('1/3'): tuple('ab')}",
    "datetime.datetime(2024, 2, 29, 3, tzinfo=timezone(timedelta(hours=1.5), 'CET'), fold=1)",
    "{date(1, 1, 1), time(1, tzinfo=ZoneInfo(key='UTC')), time(2, tzinfo=timezone.utc)}  # note\r\n",
    "f(io.BytesIO(b''), str.lower, lambda x, _: -x, lambda *a: tuple(a), date, (date).min, (abs)(1))",
    "pickle.loads(pickle.dumps(type('Sub', (str,), {})('a'))); hash(f) == hash(uuid.UUID(int=5))",
    '{"value":{"$recipe":{"name":"lambda","parameters":["x"],"args":[{"$recipe":{"name":"abs"}}]}}}',
    "bound; raises KeyError(LookupError) with f.arg1=iter([1], raises=E); time(tzinfo=<z offset=None>)",
    "[Point(x=1), <Color.RED: 1>, `my dict`({}), <Version 'v1'>, <Stack size=1 top='a'>]",
    '{"$steps":[{"bound":true},{"raised":["E"],"changed":[["k",{"$set":[1.5,{"$bytes":"ff"}]}]]}]}',
    '{"$object":{"class":"P","fields":[["x",{"$time":[1,2,3,4,0,{"offset":[0,1,0]}]}]]}}',
    '{"$dict":[[{"$fraction":[{"$int":"f"},2]},{"$iterator":{"items":[{"$str":[55296]}]}}]]}',
    '{"steps":[{"call":"f","args":[],"bind":"x"},{"operator":"neg","args":[{"$variable":"x"}]}]}',
]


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
    for text in NOTATION:
        save("notation", text.encode())
    for kind in REPLY_KINDS:
        # The first three bytes are the sizes of the pieces that the stream is cut into.
        save("protocol", f"\1\5\11log reply M 1 {kind} 2\nabend\nreply M 2 output 0\nend\nrep".encode())


if __name__ == "__main__":
    main()
