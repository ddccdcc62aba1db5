"""Follows an experiment's stream to its result."""

from __future__ import annotations

import sys
import time
import warnings
from concurrent.futures import Future

from google.protobuf.message import Message

from manyrun._access import Endpoint
from manyrun._calls import Call, Patience, holds
from manyrun._errors import CompileError, NoteWarning, ServerError, is_ours, printable
from manyrun._outcomes import Outcomes
from manyrun._progress import Listener
from manyrun._result import Result
from manyrun._run_errors import HaltedError, RunError
from manyrun.v1 import results_pb2
from manyrun.v1.service_pb2 import RunRequest, RunResponse, WatchRequest
from manyrun.v1.spec_pb2 import ExperimentSpec


class Follower:
    def __init__(self, endpoint: Endpoint, on_progress: Listener, statistics_only: bool) -> None:
        self._endpoint = endpoint
        self._on_progress = on_progress
        self._outcomes = None if statistics_only else Outcomes()
        self._header = results_pb2.Header()
        self._latest: results_pb2.Result | None = None
        self._patience = Patience(0)
        # Another thread may put an exception here, which then ends the following.
        self.trouble: Future[None] = Future()

    def run(self, spec: ExperimentSpec) -> Result:
        """Runs an experiment that lasts only as long as the call."""
        request = RunRequest(spec=spec, statistics_only=self._outcomes is None)
        return self._follow("Run", request, spec.model_name)

    def watch(self, id: str, patience: Patience, revision: int = 0) -> Result:
        """Follows a stored experiment, across lost connections."""
        self._patience = patience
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
                if self.trouble.done():
                    raise
                time.sleep(patience.pause_after(error))

    def partial_result(self, spec: ExperimentSpec) -> Result | None:
        """The last snapshot, once the experiment has been cancelled."""
        if self._latest is None:
            return None
        self._latest.state = results_pb2.Result.CANCELLED
        self._latest.provenance.spec.CopyFrom(spec)
        return Result(self._latest, self._header, self._outcomes)

    def _follow(self, method: str, request: Message, model_name: str = "") -> Result:
        with Call(self._endpoint, f"ExperimentService/{method}", request, RunResponse) as call:
            self.trouble.add_done_callback(lambda _: call.cancel())
            try:
                for data in call.serialised():
                    self._patience.answered()
                    if self._outcomes and holds(data, RunResponse, "outcomes"):
                        self._outcomes.add(data)
                        continue
                    reply = RunResponse.FromString(data)
                    if reply.HasField("result"):
                        return Result(reply.result, self._header, self._outcomes)
                    self._take(reply, model_name)
            except ServerError as error:
                raise (self.trouble.done() and self.trouble.exception()) or error from None
        raise ServerError("the server ended the call without a result")

    def _take(self, reply: RunResponse, model_name: str) -> None:
        match reply.WhichOneof("reply"):
            case "rejection":
                raise CompileError(reply.rejection.diagnostics, model_name)
            case "header":
                self._header = reply.header
            case "progress":
                self._on_progress(reply.progress)
            case "snapshot":
                self._latest = reply.snapshot


def deliver(result: Result) -> Result:
    """Raises if the experiment failed, and warns of all that should make its reader wary."""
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
    while frame.f_back and is_ours(frame.f_code.co_filename):
        frame, level = frame.f_back, level + 1
    return level
