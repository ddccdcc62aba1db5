"""What `trace` returns."""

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
