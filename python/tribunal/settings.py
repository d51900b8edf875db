"""What the bridge tells a process as it starts. Only a type checker imports this file.

The bridge's `python/settings.rs` writes these, and says what each means.
"""

from typing import Any, Literal, Optional, TypedDict

Encoding = Literal["bytes", "text", "json", "values"]


class Replacement(TypedDict):
    file: str
    text: str


class Port(TypedDict):
    file: Optional[str]
    module: str


class Settings(TypedDict):
    dir: str
    file: Optional[str]
    module: str
    function: Optional[str]
    oracle_name: Optional[str]
    code: list[str]
    used_names: list[str]
    input: Encoding
    output: Encoding
    json_input: Optional[Literal["value", "arguments"]]
    options: list[str]
    rejects: list[str]
    names_class: bool
    shows_blanks: bool
    source: Optional[Replacement]
    is_oracle: bool
    oracle: Optional[dict[str, Any]]
    ports: list[Port]


class Extension(TypedDict):
    library: str
    modules: list[str]
    environment: tuple[str, str]


class FunctionTask(Settings):
    has_probes: bool
    reports_survey: bool
    will_fork: bool
    hook_folder: Optional[str]
    extension: Optional[Extension]


class AnalysisTask(Settings):
    analysis: str


class SurveyTask(AnalysisTask):
    kept: list[str]
    left_out: list[str]


class ConstantsTask(TypedDict):
    dir: str
    files: list[str]
    modules: list[str]


class RecordTask(Settings):
    log: str


class DoctestsTask(RecordTask):
    skipped: list[str]


class HostTask(Settings):
    sources: list[dict[str, Any]]
    edits: list[tuple[int, int, tuple[int, int, str]]]
    loading: dict[str, Any]
    reloads: bool


class MutantTask(TypedDict):
    mutants: list[int]
    load_seconds: float
    allowance: list[tuple[int, float]]


class ProgramTask(TypedDict):
    dir: str
    hook_folder: str
    is_oracle: bool
    oracle: Optional[dict[str, Any]]
