"""What runs on Dask's workers. Each keeps a private server, which keeps the compiled models."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import distributed

from manyrun._errors import NotFoundError, ServerError
from manyrun._program import StrPath, private_server
from manyrun._rpc.calls import Call
from manyrun._rpc.endpoint import Endpoint
from manyrun.v1.cluster_pb2 import WorkRequest, WorkResponse

_SECONDS_BETWEEN_CHECKS = 0.25
# The private server's share of a worker's memory limit. The rest is for the worker itself.
_ENGINES_SHARE_OF_MEMORY = 0.75


@dataclass(frozen=True)
class Done:
    outcomes: bytes
    seconds: float


@dataclass(frozen=True)
class Unfit:
    """The answer of a worker that cannot give the outcomes that the server would."""

    worker: str
    reason: str


def work(task: bytes, spec: bytes | str, plugins: Sequence[StrPath]) -> Done | Unfit:
    """Runs a loan. A large `spec` is the name of a dataset that holds it."""
    worker = distributed.get_worker()
    # Dask watches only the worker's own process.
    memory = int((worker.memory_manager.memory_limit or 0) * _ENGINES_SHARE_OF_MEMORY)
    try:
        server = private_server(worker.state.nthreads, plugins, memory_bytes=memory)
    except (OSError, ServerError) as error:
        return Unfit(worker.address, str(error))
    endpoint = Endpoint(server.address, server.token)
    start = time.monotonic()
    try:
        try:
            outcomes = _ask(endpoint, WorkRequest(task=task), worker)
        except NotFoundError:
            data = spec if isinstance(spec, bytes) else distributed.get_client().get_dataset(spec)
            outcomes = _ask(endpoint, WorkRequest(task=task, spec=data), worker)
    except ServerError as error:
        if error.code == "FAILED_PRECONDITION":
            return Unfit(worker.address, str(error))
        if not _is_cancelled(worker, worker.get_current_task()):
            raise
        outcomes = b""  # Dask would log an exception that nobody is waiting for.
    return Done(outcomes, time.monotonic() - start)


def _ask(endpoint: Endpoint, request: WorkRequest, worker: distributed.Worker) -> bytes:
    key = worker.get_current_task()
    is_over = threading.Event()
    with Call(endpoint, "ClusterService/Work", request, WorkResponse) as call:

        def stop_if_cancelled() -> None:
            # Dask only marks a running task as cancelled, and a replication may be very long.
            while not is_over.wait(_SECONDS_BETWEEN_CHECKS):
                if _is_cancelled(worker, key):
                    call.cancel()

        threading.Thread(target=stop_if_cancelled, daemon=True).start()
        try:
            (reply,) = call
        finally:
            is_over.set()
    return reply.outcomes


def _is_cancelled(worker: distributed.Worker, key: Any) -> bool:
    task = worker.state.tasks.get(key)
    return task is None or task.state == "cancelled" or worker.status.name.startswith("clos")
