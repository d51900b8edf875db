"""Lists every mutant of a function, as edits of its source files."""

from __future__ import annotations

import ast
import bisect
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Any

from tribunal.analysis.mutants.edits import Editor, Place
from tribunal.analysis.mutants.reach import EVERYTHING, Module, Reach
from tribunal.analysis.mutants.source import DEFINITIONS, Edit
from tribunal.boot import file_of
from tribunal.loader import Target

MAX_MUTANTS = 20_000
MAX_TEXT = 8 << 20  # in all the lines that mutants change
MAX_PARSED = 16 << 10
NOTHING = {"files": [], "mutants": [], "is_too_large": False}


def analyze(settings: dict[str, Any]) -> dict[str, Any]:
    loaded = set(sys.modules)
    entry = Target(settings).load()
    path = file_of(entry) or ""
    if not path.endswith(".py"):
        return NOTHING
    paths = {name: file_of(it) for name, it in sys.modules.items() if name not in loaded}
    warnings.simplefilter("ignore")
    reach = Reach(entry, path, settings["function"] or EVERYTHING)
    modules = sorted(reach.modules.values(), key=lambda it: (it is not reach.entry, it.name))
    mutants, size = [], 0
    for number, module in enumerate(modules):
        editor = Editor(module, settings["rejects"], settings["options"])
        if module is reach.entry:
            for function in [settings["function"]] if settings["function"] else module.definitions:
                editor.spare_options_of(function)
        for mutant in mutants_of(module, editor):
            mutants.append({"file": number, **mutant})
            size += sum(map(len, mutant["text"][0]))
            if len(mutants) > MAX_MUTANTS or size > MAX_TEXT:
                return {**NOTHING, "is_too_large": True}
    return {
        **NOTHING,
        "files": [
            {"name": it.name, "path": it.path, "label": label(it, settings["dir"]), "text": it.text}
            for it in modules
        ],
        "libraries": [name for name, path in paths.items() if path and not reach.belongs(name, path)],
        "mutants": mutants,
    }


def label(module: Module, folder: str) -> str:
    """A name for the file that is the same on every machine."""
    if module.path.startswith(os.path.join(folder, "")):
        return os.path.relpath(module.path, folder)
    depth = module.name.count(".") + module.path.endswith("/__init__.py")
    return "/".join(module.path.split("/")[-1 - depth :])


def mutants_of(module: Module, editor: Editor) -> Iterator[dict[str, Any]]:
    seen = set()
    for edit, place in sorted(editor.edits(), key=lambda it: (it[0].start, it[0].end, it[0].text)):
        mutant = describe(module, edit, place)
        before, after = mutant["text"]
        identity = (mutant["line"], len(before), *after)
        if identity not in seen and before != after and parses(module, edit):
            seen.add(identity)
            yield mutant


def parses(module: Module, edit: Edit) -> bool:
    """Whether the top-level statement still does. A long one is not tried: at worst, it crashes."""
    top = module.tree.body[bisect.bisect(module.top_starts, edit.start) - 1]
    start, end = module.span(top)
    try:
        if end - start <= MAX_PARSED:
            ast.parse(module.text[start : edit.start] + edit.text + module.text[edit.end : end])
    except SyntaxError:
        return False
    return True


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
    run_at = [place.statement.lineno, line + len(texts[0]) - 1]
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
        "run_at": run_at if place.is_in_function and not isinstance(place.statement, DEFINITIONS) else None,
        "words": [it for it in words if isinstance(it, str) and it.isprintable()],
        "characters": edit.characters,
        "size": max((it for it in about if type(it) is int and it < 1 << 32), default=0),
    }
