"""Client, which has a method for each call of the service."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Any

import pandas as pd
from google.protobuf.message import Message

from manyrun import _frames, _log, _progress, _spec
from manyrun._errors import CompileError, ServerError, SpecError
from manyrun._fit import Data, Fit, FitFields, build_request
from manyrun._follower import Follower, raise_or_warn
from manyrun._function.model import FunctionModel
from manyrun._patterns import Metrics, Patterns
from manyrun._program import PrivateServer, StrPath
from manyrun._progress import Listener
from manyrun._result import Result, Validation
from manyrun._rpc.calls import Call, Reply, RetryPolicy, call_unary
from manyrun._rpc.endpoint import Endpoint
from manyrun._spec import Fields, Spec
from manyrun._spec.values import Filler
from manyrun._trace import Profile, Trace
from manyrun.v1 import results_pb2
from manyrun.v1 import service_pb2 as v1
from manyrun.v1.spec_pb2 import ExperimentSpec

if TYPE_CHECKING:
    import distributed
    from typing_extensions import Unpack

    from manyrun._function.borrower import Borrower

# These errors come from the server or the network, and the experiment may still be running well.
_NO_REASON_TO_CANCEL = ("UNAVAILABLE", "RESOURCE_EXHAUSTED")


class Client:
    """A server at HOST:PORT. Threads may share a client.

    What is not given comes from the environment, as on the command line: MANYRUN_SERVER,
    MANYRUN_TOKEN, MANYRUN_DATA, MANYRUN_TLS_CA, MANYRUN_TLS_NAME and MANYRUN_PLAINTEXT.

    Args:
        server: The default is the live server of the data folder.
        token: The default is the data folder's, if its live server is the one meant.
        data: That folder.
        tls: The default is TLS to any address but loopback.
        tls_ca: A file of the certificates to trust.
        tls_name: The name in the server's certificate, if that is not its HOST.
        patience: For how many seconds `run` and `watch` wait for a lost or busy server.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        data: StrPath | None = None,
        tls: bool | None = None,
        tls_ca: StrPath | None = None,
        tls_name: str | None = None,
        patience: float = 600,
    ) -> None:
        self._endpoint = Endpoint.configure(server, token, data, tls, tls_ca, tls_name)
        self._patience = patience
        self._own_server: PrivateServer | None = None

    @classmethod
    def _of(cls, server: PrivateServer) -> Client:
        client = cls.__new__(cls)  # The environment's settings are for other servers.
        client._endpoint = Endpoint(server.address, server.token, is_private=True)
        client._patience = 0
        client._own_server = server
        return client

    def __repr__(self) -> str:
        return f"manyrun.Client({self._endpoint.address!r})"

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to release: each call closes its own connection."""

    def run(
        self,
        spec: Spec | None = None,
        *,
        progress: bool | Listener | None = None,
        statistics_only: bool = False,
        metrics: Metrics | None = None,
        dask: distributed.Client | None = None,
        workers: int | None = None,
        plugins: Sequence[StrPath] = (),
        **fields: Unpack[Fields],
    ) -> Result:
        """Does what `manyrun.run` does, on this server. `plugins` are for Dask's workers."""
        with _progress.listener(progress) as listener:
            follower = Follower(self._endpoint, listener, statistics_only, Patterns(metrics))
            if _spec.has_function(spec, fields):
                return self._run_function(spec, fields, follower, workers, dask)
            if workers is not None:
                raise ValueError("workers= is for a model that is a function; others have threads=")
            message = _spec.build(spec, fields, self._endpoint)
            id = self._submit_if_stored(message)
            try:
                with self._lending(dask, plugins, id, follower):
                    if id:
                        result = follower.watch(id, RetryPolicy(self._patience, has_answered=True))
                    else:
                        result = follower.run(message)
            except BaseException as error:
                if id and isinstance(error, ServerError) and error.code in _NO_REASON_TO_CANCEL:
                    error.args = (f"{error}; the experiment is left there, for watch({id!r})",)
                elif id:
                    with suppress(ServerError):
                        self.cancel(id)
                if isinstance(error, KeyboardInterrupt):
                    error.result = follower.partial_result(message)  # type: ignore[attr-defined]
                raise
        return raise_or_warn(result)

    def submit(
        self, spec: Spec | None = None, *, request_id: str = "", **fields: Unpack[Fields]
    ) -> str:
        """Starts an experiment and returns its id. A repeated `request_id` gives the same one."""
        request = v1.SubmitRequest(
            spec=_spec.build(spec, fields, self._endpoint), request_id=request_id
        )
        try:
            return self._call_unary("Submit", request, v1.ExperimentInfo).id
        except SpecError as error:
            refusal = error
        self.validate(request.spec)  # Unlike Submit, this raises with all of a model's errors.
        raise refusal

    def watch(
        self,
        id: str,
        *,
        progress: bool | Listener | None = None,
        statistics_only: bool = False,
        metrics: Metrics | None = None,
        revision: int = 0,
    ) -> Result:
        """Waits for an experiment's result, with every run. Ctrl-C leaves it running.

        `revision=N` gives it as it was the Nth time that it was done, before it was extended.
        """
        with _progress.listener(progress) as listener:
            follower = Follower(self._endpoint, listener, statistics_only, Patterns(metrics))
            result = follower.watch(id, RetryPolicy(self._patience), revision)
        return raise_or_warn(result)

    def get(self, id: str, *, metrics: Metrics | None = None, revision: int = 0) -> Result:
        """An experiment's statistics so far, without waiting and without its runs."""
        with self._call("Get", v1.GetRequest(id=id, revision=revision), v1.GetResponse) as call:
            first, last = call
        shown = Patterns(metrics)
        # One that has not started has no names to check against.
        if names := {m.name: None for s in last.result.scenarios for m in s.metrics}:
            shown.check([*names])
        shown.filter(last.result)
        header = results_pb2.Header(id=first.info.id)
        return raise_or_warn(Result(last.result, header, endpoint=self._endpoint))

    def list(self, search: str = "") -> pd.DataFrame:
        """The stored experiments, newest first: those with `search` in their id, name or owner."""
        infos: builtins.list[v1.ExperimentInfo] = []
        request = v1.ListRequest(page_size=1000, search=search)
        while True:
            page = self._call_unary("List", request, v1.ListResponse)
            infos += page.experiments
            if not page.next_page_token:
                return _frames.experiments(infos)
            request.page_token = page.next_page_token

    def cancel(self, id: str) -> None:
        """Stops an experiment, and keeps what is finished."""
        self._call_unary("Cancel", v1.CancelRequest(id=id), v1.ExperimentInfo)

    def delete(self, id: str, *more: str) -> None:
        """Stops experiments, and removes all that is stored of them: all, or on an error none.

        Each id needs at least its first 8 digits.
        """
        self._call_unary("Delete", v1.DeleteRequest(ids=[id, *more]), v1.DeleteResponse)

    def extend(
        self,
        id: str,
        *,
        replications: int | None = None,
        precision: Mapping[str, Any] | None = None,
        max_replications: int | None = None,
        budget: int | None = None,
    ) -> str:
        """Sets an ended experiment running towards a further goal, or else the one that it had.

        Only the missing replications run. Returns the id, for `watch`.
        """
        goals = dict(
            replications=replications,
            precision=precision,
            max_replications=max_replications,
            budget=budget,
        )
        if sum(goal is not None for goal in goals.values()) > 1:
            raise SpecError(f"give at most one of {', '.join(goals)}")
        request = v1.ExtendRequest(id=id)
        Filler(ExperimentSpec()).fill(request, goals)
        return self._call_unary("Extend", request, v1.ExperimentInfo).id

    def validate(self, spec: Spec | None = None, **fields: Unpack[Fields]) -> Validation:
        """Says what a spec would run, or raises what `run` would."""
        if _spec.has_function(spec, fields):
            with self._borrower(spec, fields, Future(), workers=1) as borrower:
                request = v1.ValidateRequest(spec=borrower.spec)
        else:
            request = v1.ValidateRequest(spec=_spec.build(spec, fields, self._endpoint))
        reply = self._call_unary("Validate", request, v1.ValidateResponse)
        if reply.HasField("rejection"):
            raise CompileError(reply.rejection.diagnostics, request.spec.model_name)
        return Validation.of(reply.validation)

    def trace(
        self,
        spec: Spec | None = None,
        *,
        id: str = "",
        scenario: str = "",
        replication: int = 0,
        from_time: float | None = None,
        to_time: float | None = None,
        processes: Iterable[int] = (),
        functions: Iterable[str] = (),
        gauges: bool = False,
        **fields: Unpack[Fields],
    ) -> Trace:
        """Replays one replication of a spec, or of the stored experiment `id`.

        The times, `processes` and `functions` choose the events kept. `gauges` adds one for each
        change of a queue or level.
        """
        request = v1.TraceRequest(id=id, scenario=scenario, gauges=gauges)
        if spec is not None or fields:
            request.spec.CopyFrom(_spec.build(spec, fields, self._endpoint))
        choices = dict(
            replication=replication,
            from_time=from_time,
            to_time=to_time,
            processes=processes,
            functions=functions,
        )
        Filler(request.spec).fill(request, choices)
        events: builtins.list[v1.TraceEvent] = []
        with self._call("Trace", request, v1.TraceResponse) as call:
            for reply in call:
                if reply.HasField("rejection"):
                    raise CompileError(reply.rejection.diagnostics, request.spec.model_name)
                events += reply.batch.events
        return Trace.of(events, reply.end, request.spec.model_name)

    def profile(
        self,
        spec: Spec | None = None,
        *,
        id: str = "",
        scenario: str = "",
        replication: int | range = 0,
        **fields: Unpack[Fields],
    ) -> Profile:
        """Counts the work of each line, in a spec's replications or those of the stored `id`."""
        replications = _log.range_of(replication)
        request = v1.ProfileRequest(id=id, scenario=scenario, replications=replications)
        if spec is not None or fields:
            request.spec.CopyFrom(_spec.build(spec, fields, self._endpoint))
        with self._call("Profile", request, v1.ProfileResponse) as call:
            for reply in call:
                if reply.HasField("rejection"):
                    raise CompileError(reply.rejection.diagnostics, request.spec.model_name)
        return Profile.of(reply.profile, request.spec.model_name)

    def fit(self, data: Data, **fields: Unpack[FitFields]) -> Fit:
        """Does what `manyrun.fit` does, on this server."""
        request = build_request(data, fields, self._endpoint)
        return Fit(self._call_unary("Fit", request, v1.FitResponse).result, self._endpoint)

    def _run_function(
        self,
        spec: Spec | None,
        fields: Mapping[str, Any],
        follower: Follower,
        workers: int | None,
        dask: distributed.Client | None,
    ) -> Result:
        with self._borrower(spec, fields, follower.abort, workers, dask) as borrower:
            follower.on_id = borrower.start
            try:
                result = follower.run(borrower.spec)
            except KeyboardInterrupt as error:
                error.result = follower.partial_result(borrower.spec)  # type: ignore[attr-defined]
                raise
        borrower.raise_for(result)
        result._value_of = borrower.model.value_of
        return raise_or_warn(result)

    def _borrower(
        self,
        spec: Spec | None,
        fields: Mapping[str, Any],
        abort: Future[None],
        workers: int | None,
        dask: distributed.Client | None = None,
    ) -> Borrower:
        from manyrun._function.borrower import Borrower  # Its process pool is slow to import.

        model = FunctionModel.build(spec, fields, self._endpoint)
        return Borrower(model, self._endpoint, abort, workers, dask)

    def _submit_if_stored(self, spec: ExperimentSpec) -> str:
        """The experiment's id, or nothing if the server has no store."""
        try:
            return "" if self._own_server else self.submit(spec)
        except ServerError as error:
            if error.code != "FAILED_PRECONDITION":
                raise
            return ""

    def _lending(
        self,
        dask: distributed.Client | None,
        plugins: Sequence[StrPath],
        id: str,
        follower: Follower,
    ) -> AbstractContextManager[object]:
        if dask is None:
            return nullcontext()
        from manyrun.dask._bridge import lending  # Dask is optional.

        return lending(dask, self._endpoint, plugins, id, follower.abort)

    def _call(self, method: str, request: Message, reply_type: type[Reply]) -> Call[Reply]:
        return Call(self._endpoint, f"ExperimentService/{method}", request, reply_type)

    def _call_unary(self, method: str, request: Message, reply_type: type[Reply]) -> Reply:
        return call_unary(self._endpoint, f"ExperimentService/{method}", request, reply_type)
