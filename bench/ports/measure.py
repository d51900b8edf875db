"""Counts the inputs that `tribunal fuzz` and libFuzzer need to expose each mistake in subjects.py.

    python3 bench/ports/measure.py --tribunal target/release/tribunal

Both start from the same examples. A line for a mistake gives the inputs for each seed, or `-` for a miss.
`--witnesses` checks the set itself and fuzzes nothing. A bad witness or a false alarm makes the exit code 1.
"""

from __future__ import annotations

import argparse
import ast
import json
import os
import re
import statistics
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from subjects import SUBJECTS

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[1] / "target" / "bench-ports"
# What `cargo fuzz build -O --sanitizer none` passes.
FUZZ_FLAGS = (
    "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 "
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table "
    "-Cllvm-args=-sanitizer-coverage-trace-compares -Cllvm-args=-sanitizer-coverage-stack-depth "
    "-Cllvm-args=-simplifycfg-branch-fold-threshold=0 -Ccodegen-units=1 --cfg fuzzing"
)


def run(*argv: object, ok: tuple[int, ...] = (0,), stdin: str = "", **env: str) -> tuple[int, str]:
    """Returns a command's exit code and output, and stops the script if the code is not in `ok`."""
    words = [str(word) for word in argv]
    env = {**os.environ, "CARGO_TARGET_DIR": str(TARGET), **env}
    done = subprocess.run(words, input=stdin.encode(), capture_output=True, cwd=HERE, env=env)
    output = (done.stdout + done.stderr).decode(errors="replace")
    if done.returncode not in ok:
        sys.exit(f"{output}\n{' '.join(words)} exited with {done.returncode}")
    return done.returncode, output


def make_suite(tribunal: Path, suite: Path, name: str) -> None:
    subject = SUBJECTS[name]
    run(tribunal, "init", suite, "--oracle", f"oracles/{subject.oracle}", "--io", "values")
    run(tribunal, "add", suite, "example", "--lines", stdin="\n".join(subject.examples))
    with (suite / "suite.toml").open("a") as settings:
        for port in ["right", *(mistake.name for mistake in subject.mistakes)]:
            worker = json.dumps(["ports-worker", name, port])
            settings.write(f'\n[candidates.{port}]\ncargo = "ports-worker"\nworker = {worker}\n')


def check_witnesses(tribunal: Path, suite: Path, name: str) -> bool:
    run(tribunal, "check", suite, "--all")
    all_good = True
    for mistake in SUBJECTS[name].mistakes:
        diff = (tribunal, "diff", suite, "--input", "-", "--candidate")
        codes = [run(*diff, port, ok=(0, 1), stdin=mistake.witness)[0] for port in ("right", mistake.name)]
        print(f"{name} {mistake.name}: {'ok' if codes == [0, 1] else 'BAD WITNESS'}", flush=True)
        all_good &= codes == [0, 1]
    return all_good


def tribunal_trial(tribunal: Path, suite: Path, port: str, budget: int, seed: int) -> int | None:
    report = suite.parent / "report.json"
    search = ("--first", "--runs", budget, "--seed", seed, "--json", report)
    found, _ = run(tribunal, "fuzz", suite, "--candidate", port, *search, ok=(0, 1))
    inputs: int = sum(row["inputs"] for row in json.loads(report.read_text())["names"])
    return max(1, inputs) if found else None


def encode(value: Any) -> bytes:
    """Writes a value as libfuzzer/src/main.rs reads it."""
    if isinstance(value, int):
        tag = next(tag for tag in range(4) if value.bit_length() < 8 << tag)
        return bytes([tag]) + value.to_bytes(1 << tag, "little", signed=True)
    if isinstance(value, float):
        return struct.pack("<d", value)
    if isinstance(value, str):
        return value.encode() + b"\xff"
    if isinstance(value, tuple):
        return b"".join(map(encode, value))
    if isinstance(value, (list, dict)):
        items = value.items() if isinstance(value, dict) else value
        return b"".join(b"\1" + encode(item) for item in items) + b"\0"
    return bytes(value)


def encode_case(name: str, case: str) -> bytes:
    def arguments(call: ast.Call) -> bytes:
        values = map(ast.literal_eval, call.args)
        return encode(tuple(sorted(values, key=lambda value: {int: 0, str: 1}.get(type(value), 2))))

    first, *steps = (node for node in ast.walk(ast.parse(case)) if isinstance(node, ast.Call))
    if ":" in SUBJECTS[name].oracle:
        return arguments(first)
    source = (HERE / "oracles" / SUBJECTS[name].oracle).read_text()
    names = re.findall(r"^(?:def|class) ([^_]\w*)", source, re.MULTILINE)
    methods = re.findall(r"^    def (?!__init__)(\w+)", source, re.MULTILINE)
    data = bytes([names.index(ast.unparse(first.func))]) + arguments(first)
    for step in steps:
        if isinstance(step.func, ast.Attribute):
            data += bytes([1, methods.index(step.func.attr)]) + arguments(step)
        else:
            data += bytes([1, methods.index(f"__{ast.unparse(step.func)}__")])
    return data


def build_libfuzzer() -> Path:
    # Naming the target keeps the flags away from build scripts.
    host = run("rustc", "--print", "host-tuple")[1].strip()
    run("cargo", "build", "--release", "-p", "ports-libfuzzer", "--target", host, RUSTFLAGS=FUZZ_FLAGS)
    return TARGET / host / "release" / "ports-libfuzzer"


def libfuzzer_trial(program: Path, name: str, port: str, budget: int, seed: int) -> int | None:
    with tempfile.TemporaryDirectory() as corpus:
        for number, example in enumerate(SUBJECTS[name].examples):
            Path(corpus, str(number)).write_bytes(encode_case(name, example))
        search = ("-len_control=0", "-max_len=16384", f"-runs={budget}", f"-seed={seed}")
        rest = ("-reload=0", "-print_final_stats=1", "-print_funcs=0", f"-artifact_prefix={corpus}/", corpus)
        found, output = run(program, *search, *rest, ok=(0, 77), PORTS_SUBJECT=name, PORTS_MISTAKE=port)
    if found and "the ports differ" not in output:
        sys.exit(f"{output}\nlibFuzzer crashed with no difference")
    return int(re.findall(r"number_of_executed_units: (\d+)", output)[-1]) if found else None


def print_table(trials: dict[str, list[int | None]], budget: int) -> None:
    limits = [limit for limit in (1000, 10_000) if limit < budget] + [budget]
    print("\n| tool | trials |" + "".join(f" found within {limit:,} |" for limit in limits))
    print("|---|--:|" + "--:|" * len(limits))
    for tool, counts in trials.items():
        found = [sum(min(count, budget) <= limit for count in counts if count) for limit in limits]
        print(f"| {tool} | {len(counts)} |" + "".join(f" {number} |" for number in found))
    ratios = [b / a for a, b in zip(trials.get("tribunal", []), trials.get("libfuzzer", [])) if a and b]
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"\nlibFuzzer's inputs over Tribunal's: {mean:.2f} (geometric mean of {len(ratios)} trials)")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tribunal", required=True, metavar="BIN", type=lambda path: Path(path).resolve())
    parser.add_argument("--tools", default="tribunal,libfuzzer")
    parser.add_argument("--budget", type=int, default=100_000)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=SUBJECTS)
    parser.add_argument("--witnesses", action="store_true")
    args = parser.parse_args()
    trials: dict[str, list[int | None]] = {tool: [] for tool in args.tools.split(",")}
    if not set(trials) <= {"tribunal", "libfuzzer"}:
        parser.error("the tools are tribunal and libfuzzer")
    program = build_libfuzzer() if "libfuzzer" in trials and not args.witnesses else Path()
    all_good = True
    for name in [args.only] if args.only else SUBJECTS:
        # A suite must be inside the workspace for Tribunal to find the worker's package.
        with tempfile.TemporaryDirectory(prefix=".suite-", dir=HERE) as folder:
            suite = Path(folder, name)
            if args.witnesses or "tribunal" in trials:
                make_suite(args.tribunal, suite, name)
            if args.witnesses:
                all_good &= check_witnesses(args.tribunal, suite, name)
                continue
            if "tribunal" in trials and tribunal_trial(args.tribunal, suite, "right", args.budget, 1):
                print(f"{name}: FALSE ALARM on the right port", flush=True)
                all_good = False
            for port, _, _ in SUBJECTS[name].mistakes:
                line = f"{name + ' ' + port:28}"
                for tool, counts in trials.items():
                    line += f"  {tool}"
                    for seed in range(1, args.seeds + 1):
                        if tool == "tribunal":
                            counts.append(tribunal_trial(args.tribunal, suite, port, args.budget, seed))
                        else:
                            counts.append(libfuzzer_trial(program, name, port, args.budget, seed))
                        line += f" {counts[-1] or '-':>6}"
                print(line, flush=True)
    if not args.witnesses:
        print_table(trials, args.budget)
    return 0 if all_good else 1


if __name__ == "__main__":
    sys.exit(main())
