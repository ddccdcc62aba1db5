"""Makes a FitRequest from data and keywords, and presents its result."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sized
from datetime import timedelta
from functools import cached_property
from typing import Any, TypedDict

import pandas as pd
from google.protobuf import json_format

from manyrun import _display, _program, _report
from manyrun._errors import SpecError, printable
from manyrun._rpc.endpoint import Endpoint
from manyrun._spec.files import read_reference
from manyrun._spec.frames import as_text, fill_table
from manyrun._spec.values import names_file
from manyrun.v1.fit_pb2 import FitGroup, FitRequest, FitResult

Data = _program.StrPath | Mapping[str, Any] | pd.DataFrame | Iterable[Any]

_COLUMN_FIELDS = ("column", "start", "end", "arrivals", "by")
_FIT_COLUMNS = (
    "group distribution expression log_likelihood bic aic distance p_value acceptable mean"
)
_SHOWN_FITS = 5


class FitFields(TypedDict, total=False):
    """What to fit, as the flags of `manyrun fit` say it."""

    column: str | None
    start: str | None
    end: str | None
    arrivals: str | None
    by: str | None
    unit: str | None
    every: float | str | timedelta | None
    period: float | str | timedelta | None
    missing: str | float | Iterable[str | float] | None


class Fit:
    """What `fit` found. `proto` has all of it, as `--format json` does."""

    _endpoint: Endpoint | None = None  # For a pickle that lacks it.

    def __init__(self, proto: FitResult, endpoint: Endpoint | None = None) -> None:
        self.proto = proto
        self._endpoint = endpoint

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the server's token."""
        return self.__dict__ | {"_endpoint": None}

    @cached_property
    def fits(self) -> pd.DataFrame:
        """A row for each group and distribution, with each group's best first."""
        names = _FIT_COLUMNS.split()
        rows = [
            [*(getattr(fit, name) for name in names), {p.name: p.value for p in fit.parameters}]
            for fit in self.proto.fits
        ]
        return pd.DataFrame(rows, columns=[*names, "parameters"])

    @cached_property
    def groups(self) -> pd.DataFrame:
        """What to use for each group, and why."""
        names = ["group", "count", "distribution", "expression", "verdict"]
        rows = [[getattr(group, name) for name in names] for group in self.proto.groups]
        return pd.DataFrame(rows, columns=names).set_index("group")

    @cached_property
    def notes(self) -> pd.DataFrame:
        """What may spoil a fit. Those about rows that were left out have no group."""
        rows = [("", note.kind, note.message) for note in self.proto.notes]
        rows += [(g.group, n.kind, n.message) for g in self.proto.groups for n in g.notes]
        return pd.DataFrame(rows, columns=["group", "kind", "message"])

    @property
    def code(self) -> str:
        """Text to paste into a model."""
        return self.proto.code

    @property
    def distribution(self) -> str:
        """The name of the best fit, or "empirical" or "choice" if none fits."""
        return self._only_group().distribution

    @property
    def expression(self) -> str:
        """Model code that draws a value; or for arrivals, their rate."""
        return self._only_group().expression

    def report(self, path: _program.StrPath | None = None) -> _display.Page | None:
        """Writes the page that --report does. With no path, returns it for a notebook to show."""
        return _report.write(json_format.MessageToJson(self.proto), path, self._endpoint)

    def __repr__(self) -> str:
        lines = [self.proto.title, *(f"note: {note.message}" for note in self.proto.notes)]
        for group in self.proto.groups:
            lines += ["", f"{group.group or 'All'}: {group.count:,} rows"]
            fits = self.fits[self.fits.group == group.group].head(_SHOWN_FITS)
            if len(fits) and not group.rates:
                shown = fits[["expression", "bic", "distance", "acceptable"]]
                lines += shown.to_string(index=False).split("\n")
            lines += [group.verdict, *(f"note: {note.message}" for note in group.notes)]
        return "\n".join(map(printable, [*lines, "", *self.code.rstrip().split("\n")]))

    def _only_group(self) -> FitGroup:
        if len(self.proto.groups) > 1:
            raise ValueError("there are several groups: see `groups`")
        return self.proto.groups[0]


def build_request(data: Data, fields: Mapping[str, Any], endpoint: Endpoint) -> FitRequest:
    request = FitRequest(charts=True)
    for name, value in fields.items():
        if name not in FitFields.__annotations__:
            raise TypeError(f"fit() got an unexpected keyword argument {name!r}")
        if name == "missing":
            texts = [value] if isinstance(value, str | int | float) else value or []
            request.missing.extend(map(str, texts))
        elif value is not None:
            setattr(request, name, as_text(value, name) or str(value))
    if isinstance(data, str | os.PathLike):
        is_workbook = os.fspath(data).lower().endswith((".xlsx", ".xlsm"))
        data = {"xlsx" if is_workbook else "csv": data}
    if isinstance(data, Mapping) and names_file(data):
        if "column" in data or "columns" in data:
            raise SpecError("data: name the column with the keyword column=")
        read = read_reference(data, "data", ["parameters", "data"], endpoint)
        request.data.CopyFrom(read.tables[0])
    else:
        fill_table(request.data, _frame_of(data, request), "data")
    return request


def _frame_of(data: Any, request: FitRequest) -> pd.DataFrame:
    """Only the columns that are needed, since the others may hold what a table cannot."""
    if data is None or isinstance(data, Sized) and len(data) == 0:
        raise SpecError("data: there are no values to fit")
    try:
        is_table = isinstance(data, Mapping) or getattr(data, "ndim", 1) > 1
        frame = pd.DataFrame(data if is_table else pd.Series(data).reset_index(drop=True))
    except (TypeError, ValueError) as error:
        raise SpecError(f"data: expected numbers, a data frame or a file's name: {error}") from None
    wanted = list(dict.fromkeys(filter(None, (getattr(request, name) for name in _COLUMN_FIELDS))))
    if not is_table and str(frame.columns[0]) == "0":
        frame.columns = pd.Index(wanted[:1] or ["value"])
    frame = frame.rename(columns=str).infer_objects()
    if wanted != [request.by] and wanted and set(wanted) <= set(frame.columns):
        return frame[wanted].reset_index(drop=True)
    return frame if wanted else frame.reset_index(drop=True)
