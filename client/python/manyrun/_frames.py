"""The service's messages as pandas frames. An undefined number is NaN."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Value
from numpy.typing import NDArray

from manyrun._outcomes import Outcomes
from manyrun.v1 import results_pb2, service_pb2

Scenarios = results_pb2.Header | results_pb2.Result
Columns = Mapping[str, Any]

_STATISTICS = ("mean", "sd", "half_width", "min", "max")
_PERCENTILES = ("p1", "p5", "p10", "p25", "p50", "p75", "p90", "p95", "p99")
_INDICES = ("first", "first_half_width", "total", "total_half_width")
_SPELT_OUT = {"Infinity": math.inf, "-Infinity": -math.inf, "None": None}


def parameter_value(value: Value) -> Any:
    """A number, a string, None, a dict, or a tuple, which unlike a list can be grouped by."""
    if value.HasField("list_value"):
        return tuple(parameter_value(item) for item in value.list_value.values)
    if value.HasField("struct_value"):
        return {key: parameter_value(v) for key, v in sorted(value.struct_value.fields.items())}
    if value.HasField("string_value"):
        return _SPELT_OUT.get(value.string_value, value.string_value)
    number = value.number_value
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def stop_reason_name(reason: int) -> str:
    return str(results_pb2.StopReason.Name(reason)).removeprefix("STOP_REASON_").lower()


def state_name(state: int) -> str:
    return str(results_pb2.Result.State.Name(state)).lower()


def metric_names(header: results_pb2.Header) -> list[str]:
    return list(dict.fromkeys(name for metrics in header.metric_lists for name in metrics.names))


def pooled_names(header: results_pb2.Header) -> list[str]:
    lists = header.metric_lists
    return list(dict.fromkeys(name for metrics in lists for name in metrics.pooled_names))


def _doubles(messages: Sequence[Message], names: Iterable[str]) -> Columns:
    return {
        name: np.array([getattr(m, name) if m.HasField(name) else math.nan for m in messages])
        for name in names
    }


def _counts(counts: Iterable[int]) -> NDArray[np.int64]:
    return np.fromiter(counts, dtype=np.int64)


def parameter_heading(name: str, others: Container[str]) -> str:
    """The column of a parameter that stands between "scenario" and `others`."""
    return f"parameter:{name}" if name in others or name == "scenario" else name


def _by_scenario(source: Scenarios, rows: NDArray[np.int64], columns: Columns) -> pd.DataFrame:
    """Puts each row's scenario and varied parameters before `columns`."""
    names = pd.Series([scenario.name for scenario in source.scenarios])
    leading = {"scenario": names.array.take(rows)}
    for name in source.varied_parameters:
        values = pd.Series([parameter_value(s.parameters[name]) for s in source.scenarios])
        leading[parameter_heading(name, columns)] = values.array.take(rows)
    return pd.DataFrame({**leading, **columns}, copy=False)


def _metrics(
    result: results_pb2.Result, having: str | None = None
) -> tuple[NDArray[np.int64], list[results_pb2.MetricSummary]]:
    """Every metric that has a certain field, and the index of its scenario."""
    rows, metrics = [], []
    for row, scenario in enumerate(result.scenarios):
        for metric in scenario.metrics:
            if having is None or metric.HasField(having):
                rows.append(row)
                metrics.append(metric)
    return _counts(rows), metrics


def _raw(result: results_pb2.Result, *names: str) -> tuple[str, ...]:
    """The columns that only a result with control variates has."""
    return names if result.provenance.spec.controls else ()


def scenarios(header: results_pb2.Header) -> pd.DataFrame:
    return _by_scenario(header, _counts(range(len(header.scenarios))), {})


def summary(result: results_pb2.Result) -> pd.DataFrame:
    rows, metrics = _metrics(result)
    columns = {"metric": [m.name for m in metrics], "n": _counts(m.n for m in metrics)}
    inputs = ("input_low", "input_high") if result.provenance.spec.bootstrap else ()
    figures = _doubles(metrics, _STATISTICS + inputs + _raw(result, "raw_mean", "raw_half_width"))
    return _by_scenario(result, rows, {**columns, **figures})


def search(proto: results_pb2.Search) -> pd.DataFrame:
    points = proto.points
    figures = {
        "replications": _counts(point.replications for point in points),
        **_doubles(points, ["mean"]),
        "failed": np.array([point.HasField("failed_replication") for point in points], dtype=bool),
    }
    columns: dict[str, Any] = {}
    for place, variable in enumerate(proto.variables):
        values = [point.values[place] for point in points]
        name = f"parameter:{variable.name}" if variable.name in figures else variable.name
        columns[name] = [variable.choices[int(v)] for v in values] if variable.choices else values
    return pd.DataFrame({**columns, **figures})


def sensitivity(result: results_pb2.Result) -> pd.DataFrame:
    rows = result.sensitivity
    names = {"metric": [row.metric for row in rows], "variable": [row.variable for row in rows]}
    return pd.DataFrame({**names, **_doubles(rows, _INDICES)})


def percentiles(result: results_pb2.Result) -> pd.DataFrame:
    rows, metrics = _metrics(result, having="spread")
    figures = _doubles([m.spread for m in metrics], _PERCENTILES)
    return _by_scenario(result, rows, {"metric": [m.name for m in metrics], **figures})


def differences(result: results_pb2.Result) -> pd.DataFrame:
    rows, metrics = _metrics(result, having="difference")
    pairs = [m.difference for m in metrics]
    figures = _doubles(pairs, ("mean", "half_width"))
    columns = {"metric": [m.name for m in metrics], "n": _counts(p.n for p in pairs), **figures}
    trusted = np.array([not pair.doubt for pair in pairs], dtype=bool)
    columns["significant"] = trusted & (np.abs(figures["mean"]) > figures["half_width"])
    columns |= _doubles(pairs, _raw(result, "raw_mean"))
    return _by_scenario(result, rows, columns)


def series(result: results_pb2.Result) -> pd.DataFrame:
    rows = [row for row, scenario in enumerate(result.scenarios) for _ in scenario.series]
    lines = [line for scenario in result.scenarios for line in scenario.series]
    lengths = _counts(len(line.time) for line in lines)
    columns = {"series": np.repeat(np.array([line.name for line in lines], dtype=object), lengths)}
    for name in ("time", "mean", "half_width"):
        columns[name] = np.array([x for line in lines for x in getattr(line, name)], dtype=float)
    return _by_scenario(result, np.repeat(_counts(rows), lengths), columns)


def runs(header: results_pb2.Header, outcomes: Outcomes) -> pd.DataFrame:
    rows = outcomes.integers("scenario")
    reasons = pd.Series([stop_reason_name(reason) for reason in results_pb2.StopReason.values()])
    frame = _by_scenario(
        header,
        rows,
        {
            "replication": outcomes.integers("replication"),
            "stop_reason": reasons.array.take(outcomes.integers("stop_reason")),
            "end_time": outcomes.doubles("end_time"),
            "events": outcomes.integers("events"),
        },
    )
    names, values = _metric_table(header, rows, outcomes.doubles("values"))
    headings = [f"metric:{name}" if name in frame else name for name in names]
    # Adding the few columns to the many copies none of them.
    table = pd.DataFrame(values, columns=headings, copy=False)
    for position, name in enumerate(frame):
        table.insert(position, name, frame[name])
    return table


def _metric_table(
    header: results_pb2.Header, rows: NDArray[np.int64], values: NDArray[np.float64]
) -> tuple[list[str], NDArray[np.float64]]:
    """Lays each row's values under the metrics of all scenarios together."""
    lists = [list(metrics.names) for metrics in header.metric_lists]
    names = metric_names(header)
    if all(metrics == names for metrics in lists):
        return names, values.reshape(len(rows), len(names))

    column_of = {name: column for column, name in enumerate(names)}
    list_of_row = _counts(scenario.metric_list for scenario in header.scenarios)[rows]
    widths = _counts(map(len, lists))[list_of_row]
    starts = np.cumsum(widths) - widths
    table = np.full((len(rows), len(names)), np.nan)
    for index, metrics in enumerate(lists):
        chosen = np.flatnonzero(list_of_row == index)[:, np.newaxis]
        columns = _counts(column_of[name] for name in metrics)
        table[chosen, columns] = values[starts[chosen] + np.arange(len(metrics))]
    return names, table


def trace(events: Iterable[service_pb2.TraceEvent]) -> pd.DataFrame:
    kinds = {number: name.lower() for name, number in service_pb2.TraceEvent.Kind.items()}
    return pd.DataFrame(
        [
            (
                e.time,
                kinds[e.kind],
                e.process,
                e.function,
                e.line,
                e.object,
                e.value,
                e.text,
                e.file,
            )
            for e in events
        ],
        columns=["time", "kind", "process", "function", "line", "object", "value", "text", "file"],
    )


def experiments(infos: Iterable[service_pb2.ExperimentInfo]) -> pd.DataFrame:
    def moment(info: service_pb2.ExperimentInfo, name: str) -> int | None:
        return getattr(info, name).ToNanoseconds() if info.HasField(name) else None

    times = ["submit_time", "end_time"]
    frame = pd.DataFrame(
        [
            (i.id, i.name, state_name(i.state), i.progress.done, i.progress.expected, i.error)
            + tuple(moment(i, name) for name in times)
            + (i.owner,)
            for i in infos
        ],
        columns=["id", "name", "state", "done", "expected", "error", *times, "owner"],
    )
    return frame.assign(**{name: pd.to_datetime(frame[name], utc=True) for name in times})
