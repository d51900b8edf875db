"""Follows one recorded call to its end."""

from __future__ import annotations

from tribunal.record.arguments import Written, new_variable
from tribunal.record.wrappers import Sequel
from tribunal.values.writing import write_str

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tribunal.record.steps import StepRecorder


class Step(Sequel):
    """A step that has been written, and whose call is under way."""

    def __init__(self, recorder: StepRecorder, operation: str, written: Written | None = None) -> None:
        """It is written before the call, which may never return."""
        self.recorder, self.operation, self.variable = recorder, operation, new_variable()
        self.watches = written.watches if written else []
        # The object whose method it calls, and the one that it initializes.
        self.holder: object = None
        self.made: object = None
        # Whether it calls `__new__`, and whether a case gets just what the program does.
        self.is_new, self.has_same_result = False, True
        # After a step that only reads, no attribute is read.
        self.is_read = False
        for variable, preparation in written.preparations if written else ():
            recorder.write_step(variable, preparation)
        # A call that uses no object is written once, unless it gives one.
        self.is_written = '"$variable"' in operation or recorder.log.is_new(operation)
        if self.is_written:
            recorder.write_step(self.variable, operation)
        if self.watches:
            recorder.ear.open(self.watches)

    def returned(self, result: object) -> None:
        recorder, made = self.recorder, result if self.made is None else self.made
        try:
            if self.is_new:
                recorder.just_made = id(result)
            if made is not self.holder:
                self.bind(made)
            if recorder.ear.all and not self.is_read:
                literal = recorder.arguments.literal(result) if self.has_same_result else None
                self.end("returned", f'{{"value":{literal}}}' if literal else "", bool(literal))
            for value in () if self.is_read else (self.holder, made):
                if type(value) in recorder.arguments.classes:
                    recorder.read_attributes(value)
        except Exception:  # The disk is full, or the stack is.
            pass

    def raised(self, error: BaseException) -> None:
        try:
            if self.recorder.ear.all:
                self.end("raised", write_str(type(error).__name__), True)
        except Exception:
            pass

    def end(self, word: str, text: str, is_over: bool) -> None:
        """Says how the call ended, since its replay, with stand-ins for what is watched, must end so too."""
        if '"$variable"' in self.operation:
            self.recorder.log.write(word, f"{self.variable}\t{text}")
        # Otherwise the result or an object may go on using them.
        if is_over and '{"$variable":"v' not in self.operation:
            self.recorder.ear.close(self.watches)

    def bind(self, result: object) -> None:
        if type(result) in self.recorder.arguments.classes:
            if not self.is_written:
                self.recorder.write_step(self.variable, self.operation)
            self.recorder.arguments.variables[id(result)] = (type(result), self.variable)
