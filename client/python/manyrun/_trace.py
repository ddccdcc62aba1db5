"""What `trace` and `profile` return."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from manyrun import _frames
from manyrun._run_errors import RunError
from manyrun.v1 import service_pb2


@dataclass(frozen=True, eq=False)
class Trace:
    """One replication, event by event. If it failed, `error` says why and `metrics` is empty."""

    events: pd.DataFrame
    metrics: dict[str, float]
    stop_reason: str
    end_time: float
    error: RunError | None

    @staticmethod
    def of(events: list[service_pb2.TraceEvent], end: service_pb2.TraceEnd, name: str) -> Trace:
        frame = _frames.trace(events)
        if end.HasField("failure"):
            return Trace(frame, {}, "failed", end.failure.time, RunError(end.failure, name))
        metrics = dict(zip(end.metric_names, end.values, strict=True))
        return Trace(frame, metrics, _frames.stop_reason_name(end.stop_reason), end.end_time, None)

    def _repr_html_(self) -> str:
        return self.events.to_html(max_rows=60, index=False, border=0)


@dataclass(frozen=True, eq=False)
class Profile:
    """The work of each line, the costliest first. If the model failed, `error` says why."""

    lines: pd.DataFrame
    steps: int
    error: RunError | None

    @staticmethod
    def of(profile: service_pb2.WorkProfile, name: str) -> Profile:
        rows = [
            (each.steps / profile.steps, each.steps, each.times, each.file, each.line, each.text)
            for each in profile.lines
        ]
        lines = pd.DataFrame(rows, columns=["share", "steps", "times", "file", "line", "text"])
        error = RunError(profile.failure, name) if profile.HasField("failure") else None
        return Profile(lines, profile.steps, error)

    def _repr_html_(self) -> str:
        return self.lines.to_html(max_rows=60, index=False, border=0)
