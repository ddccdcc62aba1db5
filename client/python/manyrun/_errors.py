"""What the package raises and warns of."""

from __future__ import annotations

import os
import traceback
from collections.abc import Sequence
from typing import TYPE_CHECKING

from manyrun.v1.results_pb2 import Diagnostic, Failure, SourceSpan

if TYPE_CHECKING:
    from manyrun._result import Result


class Error(Exception):
    """The base of manyrun's exceptions."""

    def __reduce__(self) -> tuple[object, ...]:
        # Crosses a process pool whole, whatever a subclass's constructor takes.
        return Exception.__new__, (type(self), *self.args), self.__dict__

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows: the caller's frames and the cause, and none of our frames."""
        frames = [f for f in traceback.extract_tb(self.__traceback__) if not is_ours(f.filename)]
        lines = [*traceback.format_list(frames[1:]), f"manyrun.{type(self).__name__}: {self}"]
        return [line.rstrip("\n") for line in lines]


class SpecError(Error, ValueError):
    """The spec, or a file that it names, is wrong or past a limit. Nothing ran."""


class ModelError(Error):
    """The model is at fault. `diagnostic` says where and why."""

    def __init__(self, text: str, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(text)
        self.diagnostics = list(diagnostics)
        self.diagnostic = diagnostics[0]
        self.line = self.diagnostic.span.line
        self.column = self.diagnostic.span.column


class CompileError(ModelError):
    """The model was refused before it ran. `diagnostics` has every fault that was found."""

    def __init__(self, diagnostics: Sequence[Diagnostic], model_name: str) -> None:
        super().__init__("\n".join(_describe(d, model_name) for d in diagnostics), diagnostics)


class RunError(ModelError):
    """A replication failed. `trace` replays it from `scenario` and `replication`."""

    def __init__(self, failure: Failure, model_name: str, result: Result | None = None) -> None:
        lines = [_describe(failure.diagnostic, model_name)]
        for depth, call in enumerate(failure.diagnostic.calls):
            function = f"{call.function}()" if call.function else "the top level"
            link = "called from" if depth else "in"
            lines.append(f"  {link} {function} at {_place(call.span, model_name)}")
        lines.append(
            f"  at time {failure.time:.10g} in replication {failure.replication}"
            f" of scenario {failure.scenario!r}"
        )
        super().__init__("\n".join(lines + _what_is_kept(result)), [failure.diagnostic])
        self.scenario = failure.scenario
        self.replication = failure.replication
        self.time = failure.time
        self.result = result


class ServerError(Error):
    """The server could not be reached, or refused. `code` is gRPC's name for the status."""

    def __init__(self, text: str, code: str = "UNAVAILABLE") -> None:
        super().__init__(text)
        self.code = code


class HaltedError(ServerError):
    """The server could not go on with an experiment. `result` has what it had finished."""

    def __init__(self, result: Result) -> None:
        lines = [result.proto.failure.diagnostic.message, *_what_is_kept(result)]
        super().__init__("\n".join(lines), "ABORTED")
        self.result = result


class BusyError(ServerError):
    """The server has no room for the call just now. The same call may succeed later."""


class NotFoundError(ServerError, LookupError):
    """The server has no experiment with that id."""


class NoteWarning(UserWarning):
    """A result carries a reason to doubt its figures."""


def is_ours(filename: str) -> bool:
    return os.path.dirname(filename) == os.path.dirname(__file__)


def printable(text: str) -> str:
    """Escapes what a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _what_is_kept(result: Result | None) -> list[str]:
    if result is None or not any(scenario.replications for scenario in result.proto.scenarios):
        return []
    earlier = [note.text for note in result.proto.notes if note.kind == "earlier_revision"]
    return ["This error's `result` has the replications that came before.", *earlier]


def _place(span: SourceSpan, model_name: str) -> str:
    numbers = [str(number) for number in (span.line, span.column) if number]
    return ":".join([printable(model_name or "model"), *numbers])


def _describe(diagnostic: Diagnostic, model_name: str) -> str:
    span = diagnostic.span
    lines = [f"{_place(span, model_name)}: error: {printable(diagnostic.message)}"]
    if code := diagnostic.source_line.replace("\t", " "):
        lines.append(f"{span.line:>5} | {printable(code)}")
        if span.column:
            indent = " " * len(printable(code[: span.column - 1]))
            lines.append(f"      | {indent}{'^':~<{span.length}}")
    if diagnostic.hint:
        lines.append(f"  hint: {printable(diagnostic.hint)}")
    return "\n".join(lines)
