"""A result or a frame of observations, as scenarios that each have estimates."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from manyrun import _frames, _patterns
from manyrun._compare import estimates
from manyrun._compare.estimates import Estimate
from manyrun._errors import SpecError
from manyrun._result import Result
from manyrun.v1 import results_pb2


@dataclass(frozen=True)
class Scenario:
    name: str
    parameters: dict[str, Any]
    estimate: Callable[[str], Estimate]  # Of the metric with that name.


@dataclass(frozen=True)
class Side:
    role: str  # "original" or "port".
    scenarios: list[Scenario]
    varied: list[str]
    metrics: list[str]
    unusable: dict[str, str]  # A frame's other columns, and why they cannot be metrics.

    def check_metric(self, name: str) -> None:
        if name in self.unusable:
            raise SpecError(f"metrics: the {self.role}'s column {name!r} {self.unusable[name]}")
        if name not in self.metrics:
            hint = _patterns.hint(name, self.metrics, otherwise=f"it has {listed(self.metrics)}")
            raise SpecError(f"metrics: the {self.role} has no metric {name!r}; {hint}")


def listed(names: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return (", ".join(map(repr, names[:most])) or "none") + rest


def read(role: str, source: object, other: object) -> Side:
    """`other` is what `source` is compared with. Its varied parameters divide a frame's rows."""
    if isinstance(source, Result):
        return _of_result(role, source.proto)
    if isinstance(source, pd.DataFrame):
        varied = other.proto.varied_parameters if isinstance(other, Result) else []
        return _of_frame(role, source, [name for name in varied if name in source])
    raise SpecError(f"{role}: expected a Result or a data frame, not {type(source).__name__}")


def _of_result(role: str, result: results_pb2.Result) -> Side:
    def scenario(proto: results_pb2.ScenarioResult) -> Scenario:
        metrics = {metric.name: metric for metric in proto.metrics}
        absent = results_pb2.MetricSummary()
        return Scenario(
            proto.name,
            {name: _frames.parameter_value(value) for name, value in proto.parameters.items()},
            lambda name: estimates.of_metric(result, proto.replications, metrics.get(name, absent)),
        )

    names = dict.fromkeys(metric.name for each in result.scenarios for metric in each.metrics)
    if not names:
        raise SpecError(f"{role}: the result has no statistics")
    scenarios = [scenario(each) for each in result.scenarios]
    return Side(role, scenarios, list(result.varied_parameters), list(names), {})


def _of_frame(role: str, frame: pd.DataFrame, varied: list[str]) -> Side:
    frame = frame.rename(columns=str)
    if frame.empty:
        raise SpecError(f"{role}: the frame is empty")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise SpecError(f"{role}: the frame has two columns named {repeated!r}")

    keys = ["scenario"] if "scenario" in frame else varied
    for key in keys:
        if (blanks := np.flatnonzero(frame[key].isna())).size:
            raise SpecError(f"{role}: row {blanks[0]} has no {key!r}, so it is in no scenario")
    scenarios = []
    groups = (
        frame.groupby(keys, sort=False, observed=True).indices.values() if keys else [slice(None)]
    )
    for positions in groups:
        rows = frame.iloc[positions]
        parameters = {name: rows[name].tolist()[0] for name in varied}
        name = ", ".join(f"{name}={value}" for name, value in parameters.items()) or "observed"
        name = str(rows["scenario"].iloc[0]) if "scenario" in frame else name
        scenarios.append(Scenario(name, parameters, partial(_estimate_column, rows)))

    faults = {
        name: "says which scenario a row is in" if name in keys + varied else _fault(frame[name])
        for name in frame.columns
    }
    metrics = [name for name, fault in faults.items() if not fault]
    return Side(role, scenarios, varied, metrics, {k: v for k, v in faults.items() if v})


def _estimate_column(rows: pd.DataFrame, name: str) -> Estimate:
    return estimates.of_column(rows[name])


def _fault(column: pd.Series[Any]) -> str:
    """Why a column cannot be a metric. Empty if it can."""
    values = column.dropna().infer_objects()
    if values.dtype.kind == "m":
        return 'holds durations: divide it by the model\'s unit, such as pd.Timedelta("1min")'
    if len(values) and values.dtype.kind not in "biuf":
        return "does not hold only numbers"
    return "has an infinite value" if np.isinf(values.to_numpy(dtype=float)).any() else ""
