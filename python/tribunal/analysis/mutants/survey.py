"""Lists every mutant of a function, as edits of its source files."""

from __future__ import annotations

import ast
import bisect
import gc
import sys
import warnings
from binascii import crc32
from collections.abc import Iterator
from typing import Any

from tribunal.analysis.mutants.edits import Editor, Place
from tribunal.analysis.mutants.guards import Guards
from tribunal.analysis.mutants.left_out import LeftOut, is_metadata
from tribunal.analysis.mutants.pieces import Pieces
from tribunal.analysis.mutants.reach import EVERYTHING, Module, Reach
from tribunal.analysis.mutants.source import Edit
from tribunal.boot import file_of
from tribunal.loader import Target, is_own
from tribunal.mutants.loading import Loading
from tribunal.probes.nodes import first_line
from tribunal.probes.program import Program
from tribunal.probes.survey import Calls
from tribunal.scope import label, submodules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.settings import SurveyTask

MAX_MUTANTS = 50_000
MAX_TEXT = 32 << 20  # in all the lines that mutants change
# Of the mutants in one table, the first number are scored, and up to the second serve to grow a corpus.
TABLE_SCORED, TABLE_KEPT = 24, 256
TABLE_KINDS = ("dropped entry", "changed constant", "off by one")
NOTHING = {"files": [], "mutants": [], "libraries": [], "is_too_large": False}


def analyze(settings: SurveyTask) -> dict[str, Any]:
    before = set(sys.modules)
    with Loading() as loading:
        entry = Target(settings).load()
        parts = [it.__name__ for it in submodules(entry, settings)]
    loaded = {name: path for name, it in sys.modules.items() if name not in before and (path := file_of(it))}
    path = file_of(entry) or ""
    if not path.endswith(".py"):
        return NOTHING
    warnings.simplefilter("ignore")
    gc.disable()  # Syntax trees are many small objects that stay alive.
    program = Program(entry, settings)
    scope, unused = program.scope, Calls(program).out_of_reach(settings)
    unused_places = {(it.source.path, it.line) for it in unused}
    reach, guards = Reach(program, path, settings["function"] or EVERYTHING, parts), Guards(program)
    modules = sorted(reach.modules.values(), key=lambda it: (it is not reach.entry, it.name))
    left_out = LeftOut(modules, settings)
    files, mutants, size = [], [], 0
    for number, module in enumerate(modules):
        editor, pieces = Editor(module, settings["rejects"], settings["options"]), Pieces(module, loading)
        if module is reach.entry:
            for function in [settings["function"]] if settings["function"] else module.definitions:
                editor.spare_options_of(function)
        for mutant, place in (
            mutants_of(module, editor, pieces) if scope.holds(module.name, module.path) else ()
        ):
            is_unused = place.outer and (module.path, first_line(place.outer)) in unused_places
            if is_metadata(place) or left_out.is_behind_parameter(module, *mutant["edit"][:2]):
                mutant["role"] = "left-alone"
            elif mutant["role"] == "scored" and (is_unused or left_out.holds(module, mutant["edit"][0])):
                mutant["role"] = "scored-if-run"
            guard = None if pieces.runs_at_load(place) else guards.of(module.path, place)
            mutants.append({"file": number, "guard": guard, **mutant})
            size += sum(map(len, mutant["text"][0]))
            if len(mutants) > MAX_MUTANTS or size > MAX_TEXT:
                return {**NOTHING, "is_too_large": True}
        files.append(
            {
                "label": label(module.name, module.path, settings["dir"]),
                "path": module.path,
                "is_wrapped": scope.is_wrapped(module.name, module.path),
                "source": pieces.describe(),
            }
        )
    return {
        **NOTHING,
        "files": files,
        "mutants": mutants,
        "libraries": sorted(program.libraries),
        "loading": {
            "seconds": loading.seconds,
            "modules": [name for name, path in loaded.items() if not scope.leads_through(name, path)],
            "own_files": [path for path in loaded.values() if path.endswith(".py") and is_own(path)],
        },
    }


def mutants_of(module: Module, editor: Editor, pieces: Pieces) -> Iterator[tuple[dict[str, Any], Place]]:
    seen = set()
    edits = sorted(editor.edits(), key=lambda it: (it[0].start, it[0].end, it[0].text))
    for (edit, place), rank in zip(edits, ranks_in_tables(edits)):
        if rank >= TABLE_KEPT:
            continue
        mutant = describe(module, edit, place)
        before, after = mutant["text"]
        identity = (mutant["line"], len(before), *after)
        if identity in seen or before == after:
            continue
        seen.add(identity)
        try:
            mutant["function"] = pieces.function_to_swap(edit, place)
        except SyntaxError:
            continue
        mutant["role"] = "pitfall" if edit.is_pitfall else "scored" if rank < TABLE_SCORED else "unsampled"
        yield mutant, place


def ranks_in_tables(edits: list[tuple[Edit, Place]]) -> list[int]:
    """For each edit of a literal, its turn among those of its statement, in a fixed shuffle. Others get 0."""
    tables: dict[ast.stmt, list[int]] = {}
    for index, (edit, place) in enumerate(edits):
        if edit.kind in TABLE_KINDS:
            tables.setdefault(place.statement, []).append(index)
    ranks = [0] * len(edits)
    for indices in tables.values():
        turns = sorted(range(len(indices)), key=lambda it: crc32(str(it).encode()))
        for rank, turn in enumerate(turns):
            ranks[indices[turn]] = rank
    return ranks


def describe(module: Module, edit: Edit, place: Place) -> dict[str, Any]:
    start, end = module.text.rfind("\n", 0, edit.start) + 1, module.text.index("\n", edit.end)

    def before_and_after(text: str, new: str) -> list[list[str]]:
        return [
            it.split("\n") for it in (text[start:end], text[start : edit.start] + new + text[edit.end : end])
        ]

    texts, codes = (
        before_and_after(module.text, edit.text),
        before_and_after(module.code, edit.code or edit.text),
    )
    line = bisect.bisect(module.line_starts, edit.start)
    # An entry that had a line to itself leaves its neighbour's line as it was.
    for side in (0, -1):
        if all(texts) and texts[0][side] == texts[1][side] and len(texts[0]) > len(texts[1]):
            line += side == 0
            for lines in texts + codes:
                del lines[side]
    about = [it.value for it in ast.walk(edit.about or ast.Pass()) if isinstance(it, ast.Constant)]
    words = [edit.about.arg] if isinstance(edit.about, ast.keyword) else about
    return {
        "kind": edit.kind,
        "edit": [edit.start, edit.end, edit.text],
        "line": line,
        "scope": place.scope,
        "text": texts,
        "code": [" ".join(" ".join(lines).split()) for lines in codes],
        "words": [it for it in words if isinstance(it, str) and it.isprintable()],
        "size": max((it for it in about if type(it) is int and it < 1 << 32), default=0),
    }
