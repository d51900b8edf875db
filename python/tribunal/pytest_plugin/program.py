"""Finds the `tribunal` program that was installed with this package, and talks to its verb `serve-pytest`."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import pytest

# How many seconds the program has to end its workers, before it is asked more firmly.
EXIT_DEADLINE = 10


class CannotRun(Exception):
    """The program gave no answer. The text says why, and is safe to show."""


def find_program() -> Path:
    """The `PATH` is never searched, since a `tribunal` there may be of another version."""
    with contextlib.suppress(metadata.PackageNotFoundError):
        installed = metadata.distribution("tribunal")
        # `pip install --target` puts the program at the first of these, but records another place.
        names = ["bin/tribunal", *(str(file) for file in installed.files or () if file.name == "tribunal")]
        for name in names:
            path = Path(str(installed.locate_file(name)))
            if path.is_file():
                return path
    raise CannotRun("the `tribunal` program that belongs to this plugin is missing; install Tribunal again")


class Program:
    """How to start the program. It is settled during collection, so that no test can change it."""

    def __init__(self, config: pytest.Config) -> None:
        self.path = find_program()
        self.folder = config.invocation_params.dir
        self.environment = dict(os.environ)
        self.environment["TRIBUNAL_PYTHON"] = os.environ.get("TRIBUNAL_PYTHON") or sys.executable
        # Without `pythonpath`, an installed copy of a candidate could be judged in place of its source.
        search_path = [*map(str, config.getini("pythonpath")), os.environ.get("PYTHONPATH", "")]
        if any(search_path):
            self.environment["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))

    def list_cases(self, suite: Path) -> Any:
        with contextlib.closing(Process(self, suite, ["--list"])) as process:
            return process.read()

    def lay_out_progress(self, tables: dict[str, list[Any]]) -> str:
        """The text of the tables of names. Each has a title, and the rows that single results have added."""
        with contextlib.closing(Process(self, None, ["--progress"])) as process:
            process.write(tables)
            return str(process.read())


class Process:
    """The program, running for one suite."""

    def __init__(self, program: Program, suite: Path | None, flags: Sequence[str]) -> None:
        # Failures name the suite as a user in this folder would.
        if suite and suite.is_relative_to(program.folder):
            suite = suite.relative_to(program.folder)
        # A pipe that nobody reads could fill up.
        self.stderr = tempfile.TemporaryFile()
        try:
            self.child = subprocess.Popen(
                [
                    str(program.path),
                    "serve-pytest",
                    "--color=never",
                    *flags,
                    "--",
                    *([str(suite)] if suite else []),
                ],
                cwd=program.folder,
                env=program.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.stderr,
            )
        except OSError as error:
            self.stderr.close()
            raise CannotRun(f"cannot start Tribunal: {error}") from None
        assert self.child.stdin and self.child.stdout
        self.requests, self.replies = self.child.stdin, self.child.stdout

    def write(self, request: Any) -> None:
        """Send a request, such as the ids of the cases to report on."""
        # If the program has ended, `read` says why.
        with contextlib.suppress(BrokenPipeError):
            self.requests.write(json.dumps(request).encode() + b"\n")
            self.requests.flush()

    def read(self) -> Any:
        line = self.replies.readline()
        if line.endswith(b"\n"):
            try:
                return json.loads(line)
            except ValueError:
                raise CannotRun("Tribunal's answer is not JSON; install Tribunal again") from None
        code = self.child.wait()
        self.stderr.seek(0)
        complaint = self.stderr.read().decode(errors="replace").rstrip()
        ending = f"signal {-code}" if code < 0 else f"exit code {code}"
        raise CannotRun(complaint or f"Tribunal ended with {ending} before it answered")

    def interrupt(self) -> None:
        """Have the program kill its workers and end, without finishing its batch."""
        self.child.terminate()

    def close(self) -> None:
        # Closing the pipe would not be enough, since a process that some test forked may hold it too.
        with contextlib.suppress(BrokenPipeError), self.requests:
            self.requests.write(b"\n")
        self.replies.close()
        for insist in (self.child.terminate, self.child.kill):
            try:
                self.child.wait(EXIT_DEADLINE)
            except subprocess.TimeoutExpired:
                insist()
        self.child.wait()
        self.stderr.close()
