"""Replays an experiment for one of its logs, and gathers the rows into a frame."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from manyrun import _program
from manyrun._errors import CompileError, ModelError, format_diagnostic
from manyrun._outcomes import raw_fields
from manyrun._rpc.calls import Call, has_field
from manyrun._rpc.endpoint import Endpoint
from manyrun.v1.results_pb2 import Clock, Result
from manyrun.v1.service_pb2 import LogBatch, LogHeader, LogRequest, LogResponse


def make_request(
    result: Result, id: str, name: str, scenario: str, replication: int | range | None
) -> LogRequest:
    request = LogRequest(id=id, name=name, scenario=scenario)
    if not id:
        request.spec.CopyFrom(result.provenance.spec)
        if result.HasField("warmup"):
            request.warmup = result.warmup
    if result.HasField("search"):
        # The spec alone does not say which points the search came to, so one is replayed by name.
        request.scenario = scenario or result.selection.winner or result.scenarios[0].name
        counts = [each.replications for each in result.scenarios if each.name == request.scenario]
        replication = range(max([1, *counts])) if replication is None else replication
    if replication is None:
        request.counts.extend(each.replications for each in result.scenarios)
        return request
    request.replications.CopyFrom(range_of(replication))
    return request


def range_of(replication: int | range) -> LogRequest.Range:
    if not isinstance(replication, range):
        replication = range(number := operator.index(replication), number + 1)
    if not replication or replication.start < 0 or replication.step != 1:
        raise ValueError("replication: give a number from 0, or a range such as range(30)")
    return LogRequest.Range(first=replication[0], last=replication[-1])


def read(endpoint: Endpoint | None, request: LogRequest, model_name: str) -> pd.DataFrame:
    """With no endpoint, a private server replays it, or else the one in MANYRUN_SERVER."""
    if endpoint is None and not _program.IS_BUNDLED:
        endpoint = Endpoint.in_place_of_program()
    if endpoint is None:
        server = _program.private_server(None, ())
        endpoint = Endpoint(server.address, server.token)
    table = _Table(LogHeader())
    with Call(endpoint, "ExperimentService/Log", request, LogResponse) as call:
        for data in call.serialised():
            if has_field(data, LogResponse, "batch"):
                table.add(data)
                continue
            reply = LogResponse.FromString(data)
            if reply.HasField("rejection"):
                raise CompileError(reply.rejection.diagnostics, model_name)
            if reply.HasField("header"):
                table = _Table(reply.header)
            if reply.end.HasField("failure"):
                failure = reply.end.failure
                text = (
                    f"{format_diagnostic(failure.diagnostic, model_name)}\n"
                    f"  in replication {failure.replication} of scenario {failure.scenario!r}"
                )
                raise ModelError(text, [failure.diagnostic], model_name)
    return table.frame()


class _Table:
    """The columns of consecutive batches. A column of text holds the codes of its categories."""

    def __init__(self, header: LogHeader) -> None:
        self._columns = list(header.columns)
        self._clock = header.clock if header.HasField("clock") else None
        self._values = [bytearray() for _ in self._columns]
        self._codes: list[dict[str, int]] = [{} for _ in self._columns]

    def add(self, reply: bytes) -> None:
        """Takes a serialised LogResponse that holds the next batch."""
        (batch,) = raw_fields(reply)
        fields = [(field.field_number, field.data) for field in raw_fields(batch.data)]
        packed = b"".join(data for n, data in fields if n == LogBatch.VALUES_FIELD_NUMBER)
        texts = [data.decode() for n, data in fields if n == LogBatch.TEXTS_FIELD_NUMBER]
        rows = np.frombuffer(packed, dtype="<f8").reshape(-1, len(self._columns))
        for i, column in enumerate(self._columns):
            is_text = column.type == LogHeader.Column.TEXT
            values = _encode(rows[:, i], texts, self._codes[i]) if is_text else rows[:, i]
            self._values[i] += values.tobytes()

    def frame(self) -> pd.DataFrame:
        columns = {column.name: self._typed(i) for i, column in enumerate(self._columns)}
        if self._clock is not None:
            columns["day_and_time"] = _on_the_clock(columns["time"], self._clock)
        return pd.DataFrame(columns, copy=False)

    def _typed(self, i: int) -> Any:
        if self._columns[i].type == LogHeader.Column.TEXT:
            codes = np.frombuffer(self._values[i], dtype=np.int32)
            return pd.Categorical.from_codes(codes, pd.Index(list(self._codes[i]), dtype=object))
        values = np.frombuffer(self._values[i], dtype="<f8")
        if self._columns[i].type != LogHeader.Column.INTEGER or (values >= 2.0**63).any():
            return values
        is_blank = np.isnan(values)
        return pd.arrays.IntegerArray(np.where(is_blank, 0, values).astype(np.int64), is_blank)


def _on_the_clock(times: NDArray[np.float64], clock: Clock) -> NDArray[Any]:
    """Dates, or else durations since time 0. Those beyond what pandas can hold are blank."""
    microseconds = np.round((times * clock.unit_seconds + clock.start) * 1e6)
    microseconds[np.abs(microseconds) >= pd.Timestamp.max.value // 1000] = np.nan
    spans = microseconds.astype("timedelta64[us]").astype("timedelta64[ns]")
    return spans.view("datetime64[ns]") if clock.HasField("start") else spans


def _encode(
    indices: NDArray[np.float64], texts: list[str], codes: dict[str, int]
) -> NDArray[np.int32]:
    """Turns indices into a batch's texts into codes, numbered in order of first appearance."""
    local, distinct = pd.factorize(indices)  # A blank gets -1, which picks the last item below.
    known = [codes.setdefault(texts[int(index)], len(codes)) for index in distinct]
    encoded: NDArray[np.int32] = np.array([*known, -1], dtype=np.int32)[local]
    return encoded
