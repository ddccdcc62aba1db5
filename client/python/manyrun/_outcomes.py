"""Gathers batches of outcomes into arrays, without making a Python object for each number."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet
from numpy.typing import NDArray

from manyrun.v1.results_pb2 import OutcomeBatch


class Outcomes:
    """The columns of consecutive batches, kept as protobuf packs them."""

    def __init__(self) -> None:
        self._columns: defaultdict[int, bytearray] = defaultdict(bytearray)
        # Each column's size after the last complete batch, since Ctrl-C may interrupt `add`.
        self._sizes: dict[int, int] = {}

    @property
    def cursor(self) -> int:
        """How many outcomes there are."""
        return len(self._column("end_time")) // 8

    def add(self, reply: bytes) -> None:
        """Takes a serialised RunResponse that holds the next batch."""
        (batch,) = raw_fields(reply)
        for field in raw_fields(batch.data):
            if isinstance(data := field.data, bytes):
                self._columns[field.field_number] += data
        self._sizes = {number: len(column) for number, column in self._columns.items()}

    def doubles(self, name: str) -> NDArray[np.float64]:
        return np.frombuffer(self._column(name), dtype="<f8")

    def integers(self, name: str) -> NDArray[np.int64]:
        """Decodes varints: seven bits a byte, low bits first, and a high bit if more follow."""
        data = np.frombuffer(self._column(name), dtype=np.uint8)
        if data.max(initial=0) < 0x80:
            return data.astype(np.int64)
        places = np.flatnonzero(data < 0x80)
        numbers = data[places].astype(np.int64)
        is_longer = np.ones(len(numbers), dtype=bool)
        while True:
            places -= 1  # Index -1 wraps to the last byte, which ends a number and so stops.
            earlier = data[places]
            is_longer &= earlier >= 0x80
            if not is_longer.any():
                return numbers
            np.left_shift(numbers, 7, out=numbers, where=is_longer)
            np.bitwise_or(numbers, earlier & 0x7F, out=numbers, where=is_longer)

    def _column(self, name: str) -> memoryview:
        number = OutcomeBatch.DESCRIPTOR.fields_by_name[name].number
        return memoryview(self._columns[number])[: self._sizes.get(number, 0)]


def raw_fields(message: bytes) -> Any:
    """Parses as unknown fields, which leaves nested messages and packed columns as bytes."""
    return UnknownFieldSet(Empty.FromString(message))
