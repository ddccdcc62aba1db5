"""Carries a function's arguments through a spec, which holds only numbers, text, lists and dicts.

A parameter whose values all have one such shape is sent as it is, so the server can search it, set
its parts and resample it. Any other is sent as labels, and its objects stay here. Either way, a
value that comes back unchanged is replaced by the very object that the user gave.
"""

from __future__ import annotations

import enum
import math
import numbers
from collections.abc import Hashable, Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd
from google.protobuf.struct_pb2 import Value

from manyrun._errors import SpecError
from manyrun._frames import parameter_value
from manyrun.v1.spec_pb2 import ExternalModel

Shape = tuple[Any, ...]  # Of ExternalModel.Kind, from the outside in.

_NUMBER, _TEXT = (ExternalModel.NUMBER,), (ExternalModel.TEXT,)
_LISTS = (list, tuple, range, np.ndarray, pd.Series, pd.Index)
_KEYS_WITH_A_MEANING = {"table", "$order"}
_DEEPEST = 8
_LONGEST_TEXT = 200
_LONGEST_LABEL = 40
_MOST_ITEMS_SENT_NEEDLESSLY = 1000


class Parameter:
    """One keyword of the function, and all the objects that the experiment may give it."""

    def __init__(
        self,
        name: str,
        objects: Sequence[Any],
        *,
        has_parts: bool = False,
        is_resampled: bool = False,
    ) -> None:
        self.name = name
        self.objects = objects
        present = [each for each in objects if each is not None]
        self._example = present[0] if present else None
        shapes = {_shape_of(each) for each in present} or {_NUMBER}
        shape = shapes.pop() if len(shapes) == 1 else None
        is_long = shape is not None and any(_size(x) > _MOST_ITEMS_SENT_NEEDLESSLY for x in present)
        if is_long and not (has_parts or is_resampled):
            shape = None
        if has_parts and shape is None:
            raise SpecError(
                f"{name}: only a list, or a dict with text for keys, of one kind of number or text"
                " has parts that can be set; make the part a parameter of its own"
            )
        # Rows of any kind can be resampled by their positions.
        self._is_positional = (
            shape is None
            and is_resampled
            and isinstance(self._example, (*_LISTS, pd.DataFrame))
            and len(present) == sum(each is present[0] for each in present)
        )
        if self._is_positional:
            self.shape: Shape = (ExternalModel.LIST, *_NUMBER)
            self.sent = [None if x is None else tuple(range(len(x))) for x in objects]
        elif shape is None or shape == _TEXT:
            self.shape, self.sent = _TEXT, _labels(objects)
        else:
            self.shape, self.sent = shape, [_plain(each) for each in objects]
        self._places: dict[Hashable, int] = {}
        for place, sent in enumerate(self.sent):
            self._places.setdefault(_key(sent), place)

    def find(self, value: Value) -> int | None:
        """The place in `objects` of the one that was sent as this value, if any was."""
        is_label = self.shape == _TEXT
        return self._places.get(value.string_value if is_label else _key(parameter_value(value)))

    def restore(self, value: Value) -> Any:
        """A value that the server has made, in the types that the function is used to."""
        plain = parameter_value(value)
        if not self._is_positional:
            return in_types_of(self._example, plain)
        rows: Any = self._example
        if isinstance(rows, pd.DataFrame | pd.Series):
            return rows.iloc[np.array(plain)].reset_index(drop=True)
        return rows[list(plain)] if isinstance(rows, np.ndarray) else [rows[i] for i in plain]


def in_types_of(example: Any, plain: Any) -> Any:
    """A whole number is an int, unless the example has a float or a bool in its place."""
    if isinstance(plain, dict):
        like = example if isinstance(example, dict) else {}
        keys = [key for key in like if key in plain] + [key for key in plain if key not in like]
        return {key: in_types_of(like.get(key), plain[key]) for key in keys if key != "$order"}
    if isinstance(plain, tuple):
        is_list = isinstance(example, _LISTS) and np.ndim(example[:0]) > 0 and len(example) > 0
        first = next(iter(example)) if is_list else None
        items = [in_types_of(first, item) for item in plain]
        if isinstance(example, pd.Series):
            index = example.index if len(example) == len(items) else None
            return pd.Series(items, index=index, name=example.name)
        if isinstance(example, np.ndarray):
            return np.array(items)
        return tuple(items) if isinstance(example, tuple) else items
    if isinstance(plain, int) and isinstance(example, bool | np.bool_) and plain in (0, 1):
        return bool(plain)
    if isinstance(plain, int) and isinstance(example, float | np.floating):
        return float(plain)
    return plain


def set_value(target: Value, sent: Any) -> None:
    """`sent` is one of a Parameter's."""
    target.Clear()
    if isinstance(sent, tuple):
        target.list_value.SetInParent()
        for item in sent:
            set_value(target.list_value.values.add(), item)
    elif isinstance(sent, dict):
        for key, item in sent.items():
            set_value(target.struct_value.fields[key], item)
    elif sent is None or isinstance(sent, str):
        target.string_value = str(sent)
    elif math.isinf(sent):
        target.string_value = "Infinity" if sent > 0 else "-Infinity"
    else:
        target.number_value = sent


def _shape_of(value: Any, depth: int = 0) -> Shape | None:
    """None if a spec cannot carry the value."""
    if isinstance(value, enum.Enum) or depth > _DEEPEST:
        return None
    if isinstance(value, numbers.Integral | np.bool_) and not isinstance(value, np.timedelta64):
        return _NUMBER if abs(int(value)) <= 2**53 else None
    if isinstance(value, float | np.floating):
        return None if math.isnan(value) else _NUMBER
    if isinstance(value, str):
        is_spelt_out = value in ("None", "Infinity", "-Infinity")
        return _TEXT if len(value) <= _LONGEST_TEXT and not is_spelt_out else None
    if type(value) is dict and value and all(_is_plain_key(key) for key in value):
        kind, items = ExternalModel.MAPPING, value.values()
    elif type(value) in _LISTS and getattr(value, "ndim", 1) > 0:
        kind, items = ExternalModel.LIST, value
    else:
        return None
    shapes = {_shape_of(item, depth + 1) for item in items} or {_NUMBER}
    inner = shapes.pop()
    return None if shapes or inner is None else (kind, *inner)


def _is_plain_key(key: object) -> bool:
    return _shape_of(key) == _TEXT and key not in _KEYS_WITH_A_MEANING


def _size(value: Any) -> int:
    if isinstance(value, dict):
        return sum(map(_size, value.values()))
    return sum(map(_size, value)) if isinstance(value, _LISTS) else 1


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, _LISTS):
        return tuple(map(_plain, value))
    return value if value is None or isinstance(value, str) else float(value)


def _key(plain: Any) -> Hashable:
    if isinstance(plain, dict):
        return frozenset((key, _key(item)) for key, item in plain.items())
    key: Hashable = tuple(map(_key, plain)) if isinstance(plain, tuple) else plain
    return key


def _labels(objects: Sequence[Any]) -> list[Any]:
    """Two objects have the same label only if they are the same."""
    owners: dict[str, Any] = {}
    labels = []
    for each in objects:
        label = stem = label_of(each)
        number = 1
        while not _are_same(owners.setdefault(label, each), each):
            number += 1
            label = f"{stem} #{number}"
        labels.append(label)
    return labels


def _are_same(one: object, other: object) -> bool:
    is_simple = type(one) is type(other) and isinstance(one, str | int | float)
    return one is other or (is_simple and one == other)


def label_of(value: Any) -> str:
    """Short, and the same in every process."""
    if isinstance(value, str):
        return value[:_LONGEST_TEXT].encode(errors="replace").decode()
    if isinstance(value, enum.Enum):
        return value.name
    if callable(value) and hasattr(value, "__name__"):
        return str(value.__name__).strip("<>")
    has_items = isinstance(value, Sized) and getattr(value, "ndim", 1) > 0
    is_large = has_items and len(value) > _LONGEST_LABEL
    text = "" if is_large else repr(value)
    if 0 < len(text) <= _LONGEST_LABEL and text.isprintable() and " at 0x" not in text:
        return text
    return type(value).__name__
