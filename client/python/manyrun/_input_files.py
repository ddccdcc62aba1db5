"""The files that this process has read for experiments, which no output may replace."""

from __future__ import annotations

import contextlib
import os

from manyrun._errors import SpecError

_paths: set[str] = set()


def remember(*paths: str | os.PathLike[str]) -> None:
    _paths.update([os.path.realpath(path) for path in paths])


def forget(path: str) -> None:
    _paths.discard(os.path.realpath(path))


def check_output(path: str | os.PathLike[str]) -> None:
    """Raises SpecError if writing to `path` would replace an input, by any name or link."""
    if not os.path.isfile(path):
        return
    for read in _paths.copy():
        with contextlib.suppress(OSError):  # The input may have been deleted since.
            if os.path.samefile(path, read):
                raise SpecError(
                    f"{os.fspath(path)!r} would replace {read!r}, which an experiment has read; "
                    "give another name"
                )
