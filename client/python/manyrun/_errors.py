"""The exceptions and warnings, except those that carry a Result, which are in _run_errors."""

from __future__ import annotations

import os
import traceback
import unicodedata
from collections.abc import Sequence

from manyrun.v1.results_pb2 import Diagnostic, RelatedPlace, SourceSpan


class Error(Exception):
    """The base of manyrun's exceptions."""

    def __reduce__(self) -> tuple[object, ...]:
        # Lets every subclass be pickled, as in a process pool, whatever its constructor takes.
        return Exception.__new__, (type(self), *self.args), self.__dict__

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows: the caller's frames and the cause, and none of our frames."""
        frames = [
            f for f in traceback.extract_tb(self.__traceback__) if not is_in_package(f.filename)
        ]
        lines = [*traceback.format_list(frames[1:]), f"manyrun.{type(self).__name__}: {self}"]
        return [line.rstrip("\n") for line in lines]


class SpecError(Error, ValueError):
    """The spec, or a file that it names, is wrong or past a limit. Nothing ran."""


class ModelError(Error):
    """The model is at fault. `diagnostic` says where and why."""

    def __init__(self, text: str, diagnostics: Sequence[Diagnostic], model_name: str = "") -> None:
        super().__init__(text)
        self.diagnostics = list(diagnostics)
        self.diagnostic = diagnostics[0]
        self.file = self.diagnostic.span.file or model_name or "model"
        self.line = self.diagnostic.span.line
        self.column = self.diagnostic.span.column


class CompileError(ModelError):
    """The model was refused before it ran. `diagnostics` has every fault that was found."""

    def __init__(self, diagnostics: Sequence[Diagnostic], model_name: str) -> None:
        super().__init__(
            "\n".join(format_diagnostic(d, model_name) for d in diagnostics),
            diagnostics,
            model_name,
        )


class ServerError(Error):
    """The server could not be reached, or refused. `code` is gRPC's name for the status."""

    def __init__(self, text: str, code: str = "UNAVAILABLE") -> None:
        super().__init__(text)
        self.code = code


class BusyError(ServerError):
    """The server has no room for the call just now. The same call may succeed later."""


class NotFoundError(ServerError, LookupError):
    """The server has no experiment with that id."""


class NoteWarning(UserWarning):
    """A result carries a reason to doubt its figures."""


def is_in_package(filename: str) -> bool:
    return filename.startswith(os.path.dirname(__file__) + os.sep)


def printable(text: str) -> str:
    """Escapes control characters, which a terminal would act on."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def format_location(span: SourceSpan, model_name: str) -> str:
    numbers = [str(number) for number in (span.line, span.column) if number]
    return ":".join([printable(span.file or model_name or "model"), *numbers])


def format_diagnostic(diagnostic: Diagnostic, model_name: str) -> str:
    lines = _format_place(diagnostic, "error", model_name)
    for place in diagnostic.related:
        lines += _format_place(place, "note", model_name)
    if diagnostic.hint:
        lines.append(f"  hint: {printable(diagnostic.hint)}")
    return "\n".join(lines)


def _format_place(place: Diagnostic | RelatedPlace, label: str, model_name: str) -> list[str]:
    span = place.span
    lines = [f"{format_location(span, model_name)}: {label}: {printable(place.message)}"]
    if code := place.source_line.replace("\t", " "):
        lines.append(f"{span.line:>5} | {printable(code)}")
        if span.column:
            indent = " " * _width(printable(code[: span.column - 1]))
            length = _width(printable(code[span.column - 1 :][: span.length]))
            lines.append(f"      | {indent}{'^':~<{length}}")
    return lines


def _width(text: str) -> int:
    """How many columns of a terminal it takes."""
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me"))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in spacing)
