"""Keeps a session on Dask, and feeds it from one Borrow stream after another."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import Any

import distributed

from manyrun._errors import ServerError
from manyrun._program import StrPath
from manyrun._rpc.calls import Call, RetryPolicy
from manyrun._rpc.endpoint import Endpoint
from manyrun.dask._ledger import Send
from manyrun.dask._session import Session, log
from manyrun.v1.cluster_pb2 import BorrowRequest, BorrowResponse

_SECONDS_TO_TIDY_UP = 5


def check_client(dask: distributed.Client) -> None:
    if not isinstance(dask, distributed.Client):
        raise TypeError(f"dask= takes a distributed.Client, not {type(dask).__name__}")
    if dask.asynchronous:
        raise TypeError("dask= takes a client made without asynchronous=True")
    if dask.status != "running":
        raise ServerError(f"the Dask client is {dask.status}", "ABORTED")


class Bridge:
    """Connects a server to Dask. Calls `on_unusable` if the current workers cannot do the work."""

    def __init__(
        self,
        dask: distributed.Client,
        endpoint: Endpoint,
        plugins: Sequence[StrPath],
        on_unusable: Callable[[Exception], None],
        experiment: str = "",
    ) -> None:
        check_client(dask)
        self._loop = dask.loop.asyncio_loop  # type: ignore[union-attr]
        self._endpoint = endpoint
        self._session = Session(dask, plugins, experiment, on_unusable)
        self._stopping = threading.Event()
        self._call: Call[BorrowResponse] | None = None

    def run(self) -> None:
        """Returns once stopped, and raises if the server refuses us or Dask is lost."""
        running = asyncio.run_coroutine_threadsafe(self._session.run(), self._loop)
        running.add_done_callback(lambda _: self.stop())
        try:
            self._keep_borrowing()
        finally:
            self._tell_session(None)
            if not wait([running], _SECONDS_TO_TIDY_UP).done:
                running.cancel()
            elif running.cancelled():
                raise ServerError("the Dask client was closed", "ABORTED")
            else:
                running.result()

    def stop(self) -> None:
        self._stopping.set()
        if self._call:
            self._call.cancel()

    def _keep_borrowing(self) -> None:
        retry = RetryPolicy(float("inf"), has_answered=True)
        last_error = ""
        while not self._stopping.is_set():
            try:
                self._borrow(retry)
            except ServerError as error:
                if self._stopping.is_set():
                    return
                pause = retry.pause_after(error)
                if str(error) != last_error:
                    log.info("%s; trying again", last_error := str(error))
                self._stopping.wait(pause)

    def _borrow(self, retry: RetryPolicy) -> None:
        requests: SimpleQueue[Any] = SimpleQueue()
        outgoing: Iterator[BorrowRequest] = iter(requests.get, None)
        with Call(self._endpoint, "ClusterService/Borrow", outgoing, BorrowResponse) as call:
            self._call = call
            self._tell_session(requests.put)
            try:
                if not self._stopping.is_set():
                    for reply in call:
                        retry.answered()
                        self._tell_session(reply)
            finally:
                requests.put(None)

    def _tell_session(self, message: Send | BorrowResponse | None) -> None:
        with suppress(RuntimeError):  # The loop may have closed with the client.
            self._loop.call_soon_threadsafe(self._session.inbox.put_nowait, message)


@contextmanager
def lending(
    dask: distributed.Client,
    endpoint: Endpoint,
    plugins: Sequence[StrPath],
    experiment: str,
    abort: Future[None],
) -> Iterator[None]:
    """Runs a bridge in the background. An error that stops its work is set on `abort`."""

    def give_up(error: Exception) -> None:
        with suppress(InvalidStateError):
            abort.set_exception(error)

    def run_bridge() -> None:
        try:
            bridge.run()
        except Exception as error:
            give_up(error)

    bridge = Bridge(dask, endpoint, plugins, give_up, experiment)
    thread = threading.Thread(target=run_bridge, name="manyrun-dask", daemon=True)
    thread.start()
    try:
        yield
    finally:
        bridge.stop()
        thread.join()
