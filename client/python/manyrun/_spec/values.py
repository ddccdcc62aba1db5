"""Fills protobuf messages from the values that Python, NumPy and pandas use."""

from __future__ import annotations

import dataclasses
import difflib
import numbers
import reprlib
from collections.abc import Iterable, Mapping, MutableMapping, MutableSequence
from datetime import timedelta
from decimal import Decimal
from typing import Any, TypeGuard

import numpy as np
import pandas as pd
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Value

from manyrun._errors import SpecError
from manyrun._rpc.endpoint import Endpoint
from manyrun._spec.files import FILE_KEYS, read_reference
from manyrun._spec.frames import as_text, fill_table
from manyrun.v1.spec_pb2 import ExperimentSpec

_MAX_DEPTH = 24
_LONGEST_UNPACKED = 100


class Filler:
    """Fills messages from dicts. Long lists are stored in the `tables` of the given spec."""

    def __init__(self, spec: ExperimentSpec, endpoint: Endpoint | None = None) -> None:
        self._spec = spec
        self._endpoint = endpoint  # It reads the files, if there is no program.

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
            setters = {"parameters": self._parameter, "sweep": self._sweep, "over": self._sweep}
            for name, item in _items(value, path):
                set_value = setters.get(field.name, self._value)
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
        elif isinstance(value, str | timedelta) and hasattr(message, f"{field.name}_duration"):
            setattr(message, f"{field.name}_duration", as_text(value, path))
        else:
            scalar = _scalar(field, value, path)
            try:
                setattr(message, field.name, scalar)
            except ValueError:
                raise SpecError(f"{path}: {reprlib.repr(scalar)} is out of range") from None

    def _sweep(self, target: Value, values: object, path: str) -> None:
        if names_file(values):
            self._read_file(target, values, path, "sweep")
        elif isinstance(values, Mapping):
            for key, end in _items(values, path):
                self._value(target.struct_value.fields[key], end, f"{path}.{key}")
        elif isinstance(values, list | tuple) and values:
            self._each_whole(target, values, path)
        if not target.WhichOneof("kind"):
            self._value(target, values, path)

    def _each_whole(self, target: Value, values: Iterable[object], path: str) -> None:
        for index, value in enumerate(values):
            self._parameter(target.list_value.values.add(), value, f"{path}[{index}]")

    def _parameter(self, target: Value, value: object, path: str) -> None:
        if isinstance(value, pd.DataFrame):
            target.struct_value["table"] = len(self._spec.tables)
            fill_table(self._spec.tables.add(), value, path)
            return
        if isinstance(value, list) and value and all(isinstance(v, pd.DataFrame) for v in value):
            self._each_whole(target, value, path)
            return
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
        if value is None:
            target.string_value = "None"
        elif (text := as_text(value, path)) is not None:
            target.string_value = text
        elif names_file(value):
            self._read_file(target, value, path, "parameters")
        elif isinstance(value, Mapping):
            self._mapping(target, value, path, depth)
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            self._mapping(target, fields, path, depth)
        elif isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0:
            target.list_value.SetInParent()
            for index, item in enumerate(_list(value, path)):
                self._value(target.list_value.values.add(), item, f"{path}[{index}]", depth + 1)
        elif np.isinf(number := _number(value, path)):
            target.string_value = "Infinity" if number > 0 else "-Infinity"  # As JSON needs it.
        else:
            target.number_value = number

    def _mapping(self, target: Value, value: Mapping[Any, object], path: str, depth: int) -> None:
        target.struct_value.SetInParent()
        fields = target.struct_value.fields
        keys = [_key_text(key, path) for key in value]
        for key, item in zip(keys, value.values(), strict=True):
            if key in fields:
                raise SpecError(f"{path}.{key}: given twice")
            self._value(fields[key], item, f"{path}.{key}", depth + 1)
        if keys != sorted(keys) and "$order" not in keys:  # Protobuf's mappings have no order.
            fields["$order"].list_value.extend(keys)

    def _read_file(
        self, target: Value, request: Mapping[str, Any], path: str, section: str
    ) -> None:
        name = path.rpartition(".")[2]
        read = read_reference(request, path, [section, name], self._endpoint)
        target.CopyFrom(getattr(read, section)[name])
        if read.tables:
            target.struct_value["table"] = len(self._spec.tables)
            self._spec.tables.extend(read.tables)


def names_file(value: object) -> TypeGuard[Mapping[str, Any]]:
    return isinstance(value, Mapping) and any(key in value for key in FILE_KEYS)


def _key_text(key: object, path: str) -> str:
    if isinstance(key, tuple):
        return ",".join(_key_text(part, path) for part in key)
    text = as_text(key, path)
    return str(_number(key, path)).removesuffix(".0") if text is None else text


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
    if not isinstance(value, list | tuple | range | np.ndarray | pd.Series | pd.Index):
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
