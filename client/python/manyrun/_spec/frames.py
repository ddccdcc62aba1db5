"""Turns data frames into the tables and scenarios of a spec, and Python's values into its text."""

from __future__ import annotations

import datetime
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from manyrun._errors import SpecError
from manyrun.v1.spec_pb2 import FrameColumn, Table

_NO_ZONES = "a model has no time zones; remove it, as with .dt.tz_localize(None)"


def as_text(value: object, path: str) -> str | None:
    """A string, an enum's member, a date, a time or a duration, as a spec writes it."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, str):
        return value
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = pd.Series([value]).iloc[0]
    if value is pd.NaT:
        return None
    if isinstance(value, datetime.timedelta):
        return f"{np.format_float_positional(value.total_seconds(), trim='-')}s"
    if getattr(value, "tzinfo", None) is not None:
        raise SpecError(f"{path}: {_NO_ZONES}")
    return str(value) if isinstance(value, datetime.date | datetime.time) else None


def fill_table(table: Table, frame: pd.DataFrame, path: str) -> None:
    """Only the model knows whether it wants a table or a list of rows, so this serves both."""
    if frame.columns.nlevels > 1:
        raise SpecError(f"{path}: the columns have several levels; give each one name")
    has_headings = not types.is_integer_dtype(frame.columns)
    columns = [(str(name) if has_headings else "", column) for name, column in frame.items()]
    if frame.size and all(_is_plain(column) and not column.hasnans for _, column in columns):
        table.values.extend(frame.to_numpy(np.float64).ravel().tolist())
        table.columns = frame.shape[1]
        table.headings.extend(heading for heading, _ in columns if has_headings)
        columns = []
    if has_headings:
        columns += _named_levels(frame)
    for heading, column in columns:
        _fill_column(table.frame.add(heading=heading), column, f"{path}.{heading}")


def scenarios_of(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A scenario for each row. One without a name is named as in a sweep."""
    if frame.empty:
        raise SpecError("scenarios: the frame is empty")
    if frame.index.name is None and types.infer_dtype(frame.index) == "string":
        frame = frame.rename_axis("name")
    columns = [(str(name), column) for name, column in frame.items()] + _named_levels(frame)
    headings = [heading for heading, _ in columns]
    if repeated := [heading for heading in headings if headings.count(heading) > 1]:
        raise SpecError(f"scenarios: two columns are named {repeated[0]!r}")
    scenarios = []
    for row in zip(*(column for _, column in columns), strict=True):
        cells = {k: v for k, v in zip(headings, row, strict=True) if not _is_blank(v)}
        names = [_cell_text(cells.pop(k), "scenarios") for k in list(cells) if k.lower() == "name"]
        settings = [f"{k}={_cell_text(v, 'scenarios')}" for k, v in cells.items()]
        scenarios.append({"name": ", ".join(names or settings) or "base", "parameters": cells})
    return scenarios


def _named_levels(frame: pd.DataFrame) -> list[tuple[str, pd.Series[Any]]]:
    """What `set_index` has taken out of the columns."""
    return [
        (str(name), pd.Series(frame.index.get_level_values(level)))
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]


def _is_plain(column: pd.Series[Any]) -> bool:
    """Whether floats can hold it. They would round a long code."""
    column = column.infer_objects()
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _is_plain(dtype.categories.to_series())
    return dtype.kind in "bf" or (dtype.kind in "iu" and not (column.abs() > 2**53).any())


def _is_blank(value: Any) -> bool:
    return types.is_scalar(value) and bool(pd.isna(value))


def _cell_text(value: object, path: str) -> str:
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    text = as_text(value, path)
    return str(value) if text is None else text


def _seconds(durations: pd.Series[Any]) -> pd.Series[Any]:
    """`total_seconds` multiplies by 1e-9, and so misses some whole numbers."""
    return pd.Series(durations.to_numpy() / np.timedelta64(1, "s"))


def _fill_column(target: FrameColumn, column: pd.Series[Any], path: str) -> None:
    is_blank = column.isna().to_numpy()
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        raise SpecError(f"{path}: {_NO_ZONES}")
    if column.dtype.kind == "M":
        target.are_dates = True
        column = _seconds(column - pd.Timestamp(0))
    elif column.dtype.kind == "m":
        target.are_durations = True
        column = _seconds(column)
    elif not _is_plain(column):
        try:
            codes, distinct = pd.factorize(column.array)
        except TypeError:
            raise SpecError(f"{path}: a cell holds a list or a dict, not one value") from None
        texts = list(np.asarray(distinct, dtype=object))
        if set(map(type, texts)) != {str}:
            texts = [_cell_text(value, path) for value in texts]
        target.texts.extend(texts)
        column = pd.Series(codes)
    target.numbers.extend(np.where(is_blank, 0.0, column.astype(np.float64)).tolist())
    target.blanks.extend(np.flatnonzero(is_blank).tolist())
