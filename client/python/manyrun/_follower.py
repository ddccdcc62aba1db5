"""Follows an experiment's stream to its result."""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future

from google.protobuf.message import Message

from manyrun._errors import CompileError, NoteWarning, ServerError, is_in_package, printable
from manyrun._frames import metric_names, pooled_names
from manyrun._outcomes import Outcomes
from manyrun._patterns import Patterns
from manyrun._progress import Listener
from manyrun._result import Result
from manyrun._rpc.calls import Call, RetryPolicy, has_field
from manyrun._rpc.endpoint import Endpoint
from manyrun._run_errors import HaltedError, RunError
from manyrun.v1 import results_pb2
from manyrun.v1.service_pb2 import RunRequest, RunResponse, WatchRequest
from manyrun.v1.spec_pb2 import ExperimentSpec


class Follower:
    """Collects the header, outcomes and result of one experiment, over one or more streams."""

    def __init__(
        self, endpoint: Endpoint, on_progress: Listener, statistics_only: bool, shown: Patterns
    ) -> None:
        self._endpoint = endpoint
        self._on_progress = on_progress
        self._shown = shown
        self._outcomes = None if statistics_only else Outcomes()
        self._header = results_pb2.Header()
        self._latest: results_pb2.Result | None = None
        self._retry = RetryPolicy(0)
        self._is_stored = False
        # Another thread may set an exception here, which cancels the call and is then raised.
        self.abort: Future[None] = Future()
        self.on_id: Callable[[str], None] = lambda id: None  # Called as the experiment starts.

    def run(self, spec: ExperimentSpec) -> Result:
        """Runs an experiment that lasts only as long as the call."""
        request = RunRequest(spec=spec, statistics_only=self._outcomes is None)
        return self._follow("Run", request, spec.model_name)

    def watch(self, id: str, retry: RetryPolicy, revision: int = 0) -> Result:
        """Follows a stored experiment, across lost connections."""
        self._retry = retry
        self._is_stored = True
        while True:
            request = WatchRequest(
                id=self._header.id or id,
                cursor=self._outcomes.cursor if self._outcomes else 0,
                statistics_only=self._outcomes is None,
                revision=revision,
            )
            try:
                return self._follow("Watch", request)
            except ServerError as error:
                if self.abort.done():
                    raise
                time.sleep(retry.pause_after(error))

    def partial_result(self, spec: ExperimentSpec) -> Result | None:
        """The last snapshot, once the experiment has been cancelled."""
        if self._latest is None:
            return None
        self._latest.state = results_pb2.Result.CANCELLED
        self._latest.provenance.spec.CopyFrom(spec)
        return self._result_of(self._latest)

    def _result_of(self, proto: results_pb2.Result) -> Result:
        self._shown.filter(proto)
        return Result(proto, self._header, self._outcomes, self._endpoint)

    def _follow(self, method: str, request: Message, model_name: str = "") -> Result:
        with Call(self._endpoint, f"ExperimentService/{method}", request, RunResponse) as call:
            self.abort.add_done_callback(lambda _: call.cancel())
            try:
                for data in call.serialised():
                    self._retry.answered()
                    if self._outcomes and has_field(data, RunResponse, "outcomes"):
                        self._outcomes.add(data)
                        continue
                    reply = RunResponse.FromString(data)
                    if reply.HasField("result"):
                        return self._result_of(reply.result)
                    self._handle_reply(reply, model_name)
            except ServerError as error:
                raise (self.abort.done() and self.abort.exception()) or error from None
        raise ServerError("the server ended the call without a result")

    def _handle_reply(self, reply: RunResponse, model_name: str) -> None:
        match reply.WhichOneof("reply"):
            case "rejection":
                raise CompileError(reply.rejection.diagnostics, model_name)
            case "header":
                self._header = reply.header
                self._shown.check(metric_names(reply.header) + pooled_names(reply.header))
                self.on_id(reply.header.id)
                if not self._is_stored:
                    self._header.ClearField("id")  # No later call could find it.
            case "progress":
                self._on_progress(reply.progress)
            case "snapshot":
                self._latest = reply.snapshot


def raise_or_warn(result: Result) -> Result:
    """Raises if the experiment failed, and otherwise issues each of its notes as a warning."""
    failure = result.proto.failure
    if failure.HasField("replication"):
        raise RunError(failure, result.spec.model_name, result)
    if result.state == "failed":
        raise HaltedError(result)
    notes = result.notes
    if result.state != "done":
        notes.insert(0, f"The experiment is {result.state}, so its statistics are partial.")
    for note in notes:
        warnings.warn(printable(note), NoteWarning, stacklevel=_frames_to_caller())
    return result


def _frames_to_caller() -> int:
    frame, level = sys._getframe(1), 1
    while frame.f_back and is_in_package(frame.f_code.co_filename):
        frame, level = frame.f_back, level + 1
    return level
