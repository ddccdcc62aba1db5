"""Fills protobuf messages from the values that Python, NumPy and pandas use."""

from __future__ import annotations

import difflib
import json
import numbers
import os
import reprlib
import tempfile
from collections.abc import Iterable, Mapping, MutableMapping, MutableSequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Value

from manyrun import _input_files, _program
from manyrun._errors import SpecError
from manyrun.v1.spec_pb2 import ExperimentSpec

_MAX_DEPTH = 24
_LONGEST_UNPACKED = 100


class Filler:
    """Fills messages from dicts. Long lists are stored in the `tables` of the given spec."""

    def __init__(self, spec: ExperimentSpec) -> None:
        self._spec = spec

    def fill(self, message: Message, fields: object, path: str = "") -> None:
        """Sets each field that is named, unless its value is None."""
        known = message.DESCRIPTOR.fields_by_name
        for name, value in _items(fields, path):
            here = f"{path}.{name}" if path else name
            if name not in known:
                nearest = difflib.get_close_matches(name, list(known), n=1)
                advice = f"did you mean {nearest[0]!r}?" if nearest else f"use {', '.join(known)}"
                raise SpecError(f"{here}: unknown key; {advice}")
            if value is not None:
                self._set(message, known[name], value, here)

    def _set(self, message: Message, field: Any, value: object, path: str) -> None:
        target = getattr(message, field.name)
        if isinstance(target, Value):
            self._value(target, value, path)
        elif isinstance(target, MutableMapping):
            is_parameters = field.name == "parameters"
            for name, item in _items(value, path):
                set_value = self._parameter if is_parameters else self._value
                set_value(target[name], item, f"{path}.{name}")
        elif isinstance(target, MutableSequence):
            for index, item in enumerate([value] if isinstance(value, str) else _list(value, path)):
                if field.message_type:
                    self.fill(getattr(message, field.name).add(), item, f"{path}[{index}]")
                else:
                    target.append(_scalar(field, item, f"{path}[{index}]"))
        elif isinstance(target, Message):
            target.SetInParent()
            self.fill(target, value, path)
        elif isinstance(value, str) and hasattr(message, f"{field.name}_duration"):
            setattr(message, f"{field.name}_duration", value)
        else:
            scalar = _scalar(field, value, path)
            try:
                setattr(message, field.name, scalar)
            except ValueError:
                raise SpecError(f"{path}: {reprlib.repr(scalar)} is out of range") from None

    def _parameter(self, target: Value, value: object, path: str) -> None:
        table = _as_table(value)
        if table is None:
            self._value(target, value, path)
            return
        target.struct_value["table"] = len(self._spec.tables)
        columns = table.shape[1] if table.ndim == 2 else 0
        self._spec.tables.add(values=table.ravel().tolist(), columns=columns)

    def _value(self, target: Value, value: object, path: str, depth: int = 0) -> None:
        if depth > _MAX_DEPTH:
            raise SpecError(f"{path}: lists are nested more than {_MAX_DEPTH} deep")
        if isinstance(value, str):
            target.string_value = value
        elif isinstance(value, Mapping) and "csv" in value:
            self._read_csv(target, value, path)
        elif isinstance(value, Mapping):
            target.struct_value.SetInParent()
            for name, item in _items(value, path):
                self._value(target.struct_value.fields[name], item, f"{path}.{name}", depth + 1)
        elif isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0:
            target.list_value.SetInParent()
            for index, item in enumerate(_list(value, path)):
                self._value(target.list_value.values.add(), item, f"{path}[{index}]", depth + 1)
        elif np.isinf(number := _number(value, path)):
            target.string_value = "Infinity" if number > 0 else "-Infinity"  # As JSON needs it.
        else:
            target.number_value = number

    def _read_csv(self, target: Value, request: Mapping[str, Any], path: str) -> None:
        """Has the program read the file, as it would for a spec file."""
        section = "sweep" if path.startswith("sweep.") else "parameters"
        name = path.rpartition(".")[2]
        request = {**request, "csv": str(Path(request["csv"]).absolute())}
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".json") as file:
            json.dump({section: {name: request}}, file, default=_as_json, ensure_ascii=False)
            file.flush()
            try:
                read = read_file(file.name)
            except SpecError as error:
                raise SpecError(str(error).replace(file.name, path)) from None
            _input_files.forget(file.name)
        target.CopyFrom(getattr(read, section)[name])
        if read.tables:
            target.struct_value["table"] = len(self._spec.tables)
            self._spec.tables.extend(read.tables)


def read_file(path: _program.StrPath) -> ExperimentSpec:
    """A spec file or a bare model, with the files that it names."""
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "files")
        spec = _program.call("spec", "--format=binary", f"--list-files={listing}", "--", path)
        _input_files.remember(*map(os.fsdecode, listing.read_bytes().split(b"\0")[:-1]))
    return ExperimentSpec.FromString(spec)


def _as_json(value: Any) -> object:
    return value.item() if isinstance(value, np.generic) else list(value)


def _type_error(path: str, expected: str, value: object) -> SpecError:
    return SpecError(f"{path}: expected {expected}, but found {reprlib.repr(value)}")


def _items(value: object, path: str) -> list[tuple[str, Any]]:
    if not isinstance(value, Mapping | pd.Series | pd.DataFrame):
        raise _type_error(path, "a dict", value)
    items: dict[str, Any] = {}
    for name, item in value.items():
        if not isinstance(name, str):
            raise _type_error(path, "a name", name)
        if name in items:
            raise SpecError(f"{path}.{name}: given twice")
        items[name] = item
    return list(items.items())


def _list(value: object, path: str) -> Iterable[object]:
    if isinstance(value, pd.DataFrame):
        return value.itertuples(index=False, name=None)
    if isinstance(value, np.matrix):  # Its rows are matrices too.
        return np.asarray(value)
    is_unordered = isinstance(value, set | frozenset)
    if is_unordered or isinstance(value, Mapping | bytes) or not isinstance(value, Iterable):
        raise _type_error(path, "a list", value)
    return value


def _number(value: Any, path: str) -> float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    # NumPy counts a duration as an integer, in a unit that the model knows nothing of.
    if not isinstance(value, numbers.Real | Decimal | np.bool_) or isinstance(
        value, np.timedelta64
    ):
        raise _type_error(path, "a number", value)
    try:
        number = float(value)
    except OverflowError:
        raise SpecError(f"{path}: {reprlib.repr(value)} is out of range") from None
    if np.isnan(number):
        raise SpecError(f"{path}: expected a number, but the value is missing (NaN)")
    return number


def _scalar(field: FieldDescriptor, value: Any, path: str) -> str | bool | int | float:
    if field.type == field.TYPE_STRING:
        if not isinstance(value, str):
            raise _type_error(path, "text", value)
        return value
    if field.type == field.TYPE_BOOL:
        if not isinstance(value, bool | np.bool_):
            raise _type_error(path, "True or False", value)
        return bool(value)
    if isinstance(value, str):  # Protobuf's JSON has these numbers as text.
        if field.type in (field.TYPE_INT64, field.TYPE_UINT64) and value.isdecimal():
            value = int(value)
        elif value in ("Infinity", "-Infinity"):
            value = float(value)
    number = _number(value, path)
    if field.type == field.TYPE_DOUBLE:
        return number
    if not number.is_integer():
        raise _type_error(path, "a whole number", value)
    return int(value)


def _as_table(value: object) -> np.typing.NDArray[np.float64] | None:
    """The value as one array, if it is a long list, or a rectangle, of nothing but numbers."""
    if not isinstance(
        value, list | tuple | range | np.ndarray | pd.Series | pd.Index | pd.DataFrame
    ):
        return None
    if np.ma.is_masked(value):
        return None
    try:
        array = np.asarray(value)
    except ValueError:  # Ragged.
        return None
    if array.dtype.kind not in "biuf" or array.ndim > 2 or array.size <= _LONGEST_UNPACKED:
        return None
    return None if np.isnan(array).any() else array.astype(np.float64)
