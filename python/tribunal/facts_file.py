"""Reports facts from a process whose own streams are not ours to use."""

from __future__ import annotations

from tribunal import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.wire import Reporter


def path_in(hook_folder: str) -> str:
    return f"{hook_folder}/facts"


def reporter(hook_folder: str) -> Reporter:
    """What appends a fact to the file that the bridge reads, in the folder of its `sitecustomize`."""

    def report(fact: object) -> None:
        with open(path_in(hook_folder), "ab") as file:
            file.write(wire.dumps(fact) + b"\n")

    return report
