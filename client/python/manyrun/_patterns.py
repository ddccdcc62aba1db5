"""The patterns of `metrics=`, which are those of the command line's --metrics."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import Any

from manyrun._errors import SpecError
from manyrun.v1 import results_pb2

Metrics = str | Iterable[str]

_SEPARATOR = re.compile(r"(?<!\\),(?![^\[]*\])")  # A comma that is not escaped, or in brackets.
# A note of these kinds is of no use without its metrics. It lists at most so many of them.
_NOTES_ON_INTERVALS = ("skewed", "never_seen", "doubtful_difference")
_MOST_SUBJECTS = 100


class Patterns:
    """`*` stands for any text, and an object's name for all its metrics. None matches all."""

    def __init__(self, metrics: Metrics | None) -> None:
        if isinstance(metrics, str):
            metrics = [part.strip().replace("\\,", ",") for part in _SEPARATOR.split(metrics)]
        self._patterns = list(metrics) if isinstance(metrics, Iterable) else []
        if metrics is not None and not (
            self._patterns and all(isinstance(pattern, str) for pattern in self._patterns)
        ):
            raise SpecError("metrics: expected a name or pattern, or a list of them")

    def matches(self, name: str) -> bool:
        return not self._patterns or any(matches(pattern, name) for pattern in self._patterns)

    def check(self, names: Sequence[str]) -> None:
        """Refuses a pattern that matches none of the names."""
        for pattern in self._patterns:
            if not any(matches(pattern, name) for name in names):
                raise SpecError(f"metrics: no metric matches {pattern!r}; {hint(pattern, names)}")

    def filter(self, result: results_pb2.Result) -> None:
        """Removes the other metrics and series, except for the objective of a selection."""
        if not self._patterns:
            return

        def is_kept(name: str) -> bool:
            return name == result.selection.metric or self.matches(name)

        for scenario in result.scenarios:
            _keep(scenario.metrics, [is_kept(metric.name) for metric in scenario.metrics])
            _keep(scenario.series, [is_kept(series.name) for series in scenario.series])
        concerns_kept = [
            note.kind not in _NOTES_ON_INTERVALS
            or len(note.subjects) >= _MOST_SUBJECTS
            or any(map(is_kept, note.subjects))
            for note in result.notes
        ]
        _keep(result.notes, concerns_kept)


def matches(pattern: str, name: str) -> bool:
    expression = ".*".join(map(re.escape, pattern.split("*")))
    return re.match(rf"{expression}(?:[.\[]|\Z)", name, re.DOTALL) is not None


def hint(
    metric: str, known: Sequence[str], otherwise: str = "validate().metrics lists them"
) -> str:
    """Lists the statistics of a known owner, since `wait.p95` is not a typo for `wait.max`."""
    owner = metric.rpartition(".")[0] + "."
    if siblings := [name for name in known if name.startswith(owner)]:
        return f"there are {', '.join(siblings)}"
    nearest = difflib.get_close_matches(metric, known, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else otherwise


def _keep(items: Any, wanted: Sequence[bool]) -> None:
    for index in reversed(range(len(wanted))):
        if not wanted[index]:
            del items[index]
