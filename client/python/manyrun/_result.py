"""What `run` and `validate` return."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
from google.protobuf.struct_pb2 import Value

from manyrun import _display, _frames, _log, _patterns, _program, _report
from manyrun._errors import Error
from manyrun._outcomes import Outcomes
from manyrun._rpc.endpoint import Endpoint
from manyrun.v1 import results_pb2, service_pb2
from manyrun.v1.spec_pb2 import ExperimentSpec


class Result:
    """The statistics of an experiment. `proto` is the message that they came in.

    Each frame starts with the scenario's name and the parameters that vary.
    """

    _endpoint: Endpoint | None = None  # For a pickle that lacks it.
    # If the model is a function, this turns a parameter's label back into the user's object.
    _value_of: Callable[[str, Value], Any] | None = None

    def __init__(
        self,
        proto: results_pb2.Result,
        header: results_pb2.Header,
        outcomes: Outcomes | None = None,
        endpoint: Endpoint | None = None,
    ) -> None:
        self.proto = proto
        self._header = header
        self._outcomes = outcomes
        # Of the server that stores it, or that stands in for the program.
        self._endpoint = endpoint if header.id or not _program.IS_BUNDLED else None

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the server's token, and objects that may not be picklable."""
        return self.__dict__ | {"_endpoint": None, "_value_of": None}

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each metric of each scenario: n, mean, sd, half_width, min, max.

        With control variates, raw_mean and raw_half_width are the figures without them.
        """
        return _frames.summary(self.proto)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Each later scenario minus the first, by metric: n, mean, half_width, significant."""
        return _frames.differences(self.proto)

    @cached_property
    def percentiles(self) -> pd.DataFrame:
        """How each metric varies between replications: p1 to p99."""
        return _frames.percentiles(self.proto)

    @cached_property
    def series(self) -> pd.DataFrame:
        """A row for each interval of each series: time, mean, half_width."""
        return _frames.series(self.proto)

    @cached_property
    def search(self) -> Search:
        """What `optimize` tried."""
        if not self.proto.HasField("search"):
            raise Error("this result has no search: give over and optimize")
        search = self.proto.search
        return Search(search.replications, search.budget, _frames.search(search))

    @cached_property
    def sensitivity(self) -> pd.DataFrame:
        """A row for each metric and variable: its indices `first` and `total`, with half-widths."""
        return _frames.sensitivity(self.proto)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each replication, with a column for each metric."""
        if self.proto.HasField("search"):
            raise Error("a search keeps no runs: run its winner, with parameters=result.best")
        if self._outcomes is None:
            raise Error("this result has no runs: use run or watch, without statistics_only")
        frame, self._outcomes = _frames.runs(self._header, self._outcomes), None
        return frame

    def log(
        self, name: str = "requests", *, scenario: str = "", replication: int | range | None = None
    ) -> pd.DataFrame:
        """Replays the experiment for a log: "requests", "processes", or a Log of the model.

        It covers every scenario and replication, unless one scenario, or one or a range of
        replications, is given. Each call replays them again.
        """
        id = self.id if self._endpoint else ""
        request = _log.make_request(self.proto, id, name, scenario, replication)
        return _log.read(self._endpoint, request, self.spec.model_name)

    def __getitem__(self, metric: str) -> pd.DataFrame:
        """One metric's rows of `summary`, indexed by scenario.

        A pattern with a `*` gives the rows of all that it matches, indexed by scenario and metric.
        """
        names = self.summary["metric"]
        if not (rows := self.summary[names == metric]).empty:
            return rows.drop(columns="metric").set_index("scenario")
        if "*" in str(metric):
            matched = [name for name in self.metrics if _patterns.matches(metric, name)]
            if matched:
                return self.summary[names.isin(matched)].set_index(["scenario", "metric"])
        raise self._no_such_metric(metric)

    __iter__ = None  # Otherwise Python would iterate by trying result[0].

    def mean(self, metric: str, scenario: str | None = None) -> float:
        """A metric's mean, or NaN if it was never defined. With several scenarios, name one."""
        # Building `summary` would take longer than a small experiment does.
        if metric not in self._means:
            self._means[metric] = {
                each.name: figure.mean if figure.HasField("mean") else math.nan
                for each in self.proto.scenarios
                for figure in each.metrics
                if figure.name == metric
            }
        means = self._means[metric]
        if not means:
            raise self._no_such_metric(metric)
        if scenario is None and len(self.proto.scenarios) > 1:
            raise ValueError(f"name one of the scenarios, or use result[{metric!r}]")
        return means[self.proto.scenarios[0].name if scenario is None else scenario]

    @cached_property
    def _means(self) -> dict[str, dict[str, float]]:
        """By metric and scenario, for the metrics that `mean` was asked for."""
        return {}

    def _no_such_metric(self, metric: object) -> KeyError:
        hint = _patterns.hint(str(metric), self.metrics)
        return KeyError(f"no metric is named {metric!r}; {hint}")

    @property
    def metrics(self) -> list[str]:
        """The name of every metric of any scenario."""
        return list(self.summary["metric"].unique())

    @property
    def winner(self) -> str | None:
        """The scenario that `select` or `optimize` chose, if it could."""
        return self.proto.selection.winner or None

    @property
    def best(self) -> dict[str, Any] | None:
        """The winner's value of each parameter or part that was varied."""
        for scenario in self.proto.scenarios:
            if scenario.name == self.winner:
                value_of = self._value_of or (lambda _, value: _frames.parameter_value(value))
                varied = self.proto.varied_parameters
                return {name: value_of(name, scenario.parameters[name]) for name in varied}
        return None

    @property
    def notes(self) -> list[str]:
        """Reasons to doubt the figures."""
        return [note.text for note in self.proto.notes]

    @property
    def state(self) -> str:
        """One of done, cancelled, failed, running and queued. Only the first is not partial."""
        return _frames.state_name(self.proto.state)

    @property
    def id(self) -> str:
        """The experiment's id, if a server stores it."""
        return self._header.id

    @property
    def spec(self) -> ExperimentSpec:
        """What was run, with the model's text. `run` and `trace` take it."""
        return self.proto.provenance.spec

    def report(self, path: _program.StrPath | None = None) -> _display.Page | None:
        """Writes the page that --report does. With no path, returns it for a notebook to show."""
        return _report.write(self.proto.SerializeToString(), path, self._endpoint)

    def __repr__(self) -> str:
        return _display.as_text(self.proto)

    def _repr_html_(self) -> str:
        return _display.as_html(self.proto)


@dataclass(frozen=True, eq=False)
class Search:
    """What `optimize` tried."""

    replications: int  # Those that the budget paid for.
    budget: int
    points: pd.DataFrame  # A row for each: its variables, replications, mean and failed.


@dataclass(frozen=True, eq=False)
class Validation:
    """What a spec would run."""

    parameters: dict[str, Any]  # As in the first scenario, defaults included.
    scenarios: pd.DataFrame
    metrics: list[str]

    @staticmethod
    def of(proto: service_pb2.Validation) -> Validation:
        header = proto.header
        first = header.scenarios[0].parameters
        return Validation(
            {p.name: _frames.parameter_value(first[p.name]) for p in proto.parameters},
            _frames.scenarios(header),
            _frames.metric_names(header) + _frames.pooled_names(header),
        )
