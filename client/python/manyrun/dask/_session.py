"""Turns a server's loans into Dask tasks, and their results into repayments."""

from __future__ import annotations

import asyncio
import itertools
import logging
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import distributed

from manyrun._errors import ServerError
from manyrun._program import StrPath
from manyrun.dask._ledger import Ledger, Send
from manyrun.dask._sizing import MIN_LOANS_PER_THREAD, Sizing
from manyrun.dask._worker import Unfit, work
from manyrun.v1.cluster_pb2 import BorrowResponse, LentSpec, Loan

log = logging.getLogger("manyrun.dask")

_LARGEST_SPEC_IN_A_TASK = 32 << 10
_SECONDS_BETWEEN_POLLS = 0.25
_SECONDS_AFTER_AN_ERROR = 1
_ERRORS_PER_THREAD_TO_JUDGE = 6


@dataclass
class _Task:
    loan: Loan
    waiter: asyncio.Task[None]  # Cancelling this cancels the Dask task.
    workers: set[str] | None  # The workers that it is restricted to, or None for any.


@dataclass
class _Experiment:
    spec: bytes | str  # Its data, or the name of a dataset that holds it.
    tasks: dict[int, _Task] = field(default_factory=dict)  # By their loans' ids.
    unfit: dict[str, str] = field(default_factory=dict)  # The reason, by worker address.
    next_turn: int = 0


async def result_of(future: Any) -> Any:
    """Awaits a Dask future and releases it. Unlike awaiting the future itself, safe to cancel.

    A client's fetches share one request. Cancelling that can leave every later fetch failing.
    """
    fetch = asyncio.ensure_future(future)
    fetch.add_done_callback(lambda _: future.release())
    # Otherwise asyncio would log the cancellation of each task that nobody is waiting for.
    fetch.add_done_callback(lambda _: fetch.cancelled() or fetch.exception())
    try:
        return await asyncio.shield(fetch)
    finally:
        if not future.done():
            future.release()


class Session:
    """Lives on the Dask client's event loop, where that client's methods are coroutines."""

    def __init__(
        self,
        dask: distributed.Client,
        plugins: Sequence[StrPath],
        experiment: str,
        on_unusable: Callable[[Exception], None],
    ) -> None:
        self._dask: Any = dask
        self._plugins = plugins
        self._on_unusable = on_unusable
        self._name = uuid.uuid4().hex
        self._ledger = Ledger()
        self._sizing = Sizing(experiment)
        self._experiments: dict[str, _Experiment] = {}
        self._threads: dict[str, int] = {}  # By worker.
        self._turn = 0  # The highest turn of any finished task. Lower turns run first.
        # How many loans have failed, and succeeded, since `_count_error` last checked the cluster.
        self._errors = 0
        self._answers = 0
        # For each new stream its Send function, and then its replies. None ends the session.
        self.inbox: asyncio.Queue[Send | BorrowResponse | None] = asyncio.Queue()

    async def run(self) -> None:
        jobs = [asyncio.create_task(job) for job in (self._handle_replies(), self._poll_workers())]
        try:
            done, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for job in jobs:
                job.cancel()
            for key in list(self._experiments):
                await self._close(key)

    async def _handle_replies(self) -> None:
        while True:
            replies = [await self.inbox.get()]
            replies += [self.inbox.get_nowait() for _ in range(self.inbox.qsize())]
            loans: list[Loan] = []
            for reply in replies:
                if reply is None:
                    return
                if not isinstance(reply, BorrowResponse):
                    await self._reconnect(reply)
                    continue
                match reply.WhichOneof("reply"):
                    case "spec" if reply.spec.key not in self._experiments:
                        await self._open(reply.spec)
                    case "loan":
                        self._ledger.borrow(reply.loan)
                        loans.append(reply.loan)
                    case "ended":
                        await self._close(reply.ended)
                    case "refusal":
                        self._answers -= 1
                        self._count_error(f"the server refused outcomes: {reply.refusal.reason}")
            loans.sort(key=lambda loan: loan.spec_key)
            for key, group in itertools.groupby(loans, lambda loan: loan.spec_key):
                if key in self._experiments:
                    self._submit(self._experiments[key], list(group))

    async def _reconnect(self, send: Send) -> None:
        # The server will say if the renewed ones have ended, and introduce the others again.
        for key in self._experiments.keys() - self._ledger.reconnect(send):
            await self._close(key)

    async def _open(self, spec: LentSpec) -> None:
        log.info("experiment %s: started", spec.experiment)
        if len(spec.data) <= _LARGEST_SPEC_IN_A_TASK:
            self._experiments[spec.key] = _Experiment(spec.data)
            return
        # The scheduler holds a dataset, so it outlives any worker.
        name = f"manyrun-{self._name}-{spec.key}"
        self._experiments[spec.key] = _Experiment(name)
        await self._dask.publish_dataset(spec.data, name=name, override=True)

    async def _close(self, key: str) -> None:
        if experiment := self._experiments.pop(key, None):
            self._ledger.forget(key)
            for task in experiment.tasks.values():
                task.waiter.cancel()
            if not self._experiments:
                self._sizing.forget_tasks()
                self._state_demand()
            if isinstance(experiment.spec, str) and self._dask.status == "running":
                with suppress(OSError):
                    await self._dask.unpublish_dataset(experiment.spec)

    def _submit(self, experiment: _Experiment, loans: list[Loan]) -> None:
        workers = self._threads.keys() - experiment.unfit.keys() if experiment.unfit else None
        if workers is not None and not workers:
            for loan in loans:
                self._ledger.repay(loan, b"")
            return
        # Tasks run in order within an experiment, as the server adds outcomes up in order. One
        # that starts late takes turns with the others, and does not wait behind their backlog.
        turn = max(experiment.next_turn, self._turn)
        experiment.next_turn = turn + len(loans)
        futures = self._dask.map(
            work,
            [loan.task for loan in loans],
            spec=experiment.spec,
            plugins=self._plugins,
            key="manyrun",
            pure=False,
            workers=workers,
            priority=-turn,
        )
        for loan, future in zip(loans, futures, strict=True):
            waiter = asyncio.create_task(self._settle(experiment, loan, future, turn))
            experiment.tasks[loan.id] = _Task(loan, waiter, workers)

    async def _settle(self, experiment: _Experiment, loan: Loan, future: Any, turn: int) -> None:
        """Awaits a loan's task, and repays it even on error. A model's failure is an outcome."""
        outcomes = b""
        try:
            answer = await result_of(future)
            if isinstance(answer, Unfit):
                self._exclude_worker(experiment, answer)
            else:
                outcomes = answer.outcomes
                self._answers += 1
                self._turn = max(self._turn, turn)
                self._sizing.note_task(answer.seconds)
        except distributed.KilledWorker:
            log.info("a task outlasted several workers, and will be lent again")
        except Exception as error:
            self._count_error(f"a task failed: {type(error).__name__}: {error}")
            await asyncio.sleep(_SECONDS_AFTER_AN_ERROR)
        for copy in self._ledger.copies_of(loan) if outcomes else [loan]:
            self._repay(experiment, copy, outcomes)

    def _repay(self, experiment: _Experiment, loan: Loan, outcomes: bytes) -> None:
        self._ledger.repay(loan, outcomes)
        if task := experiment.tasks.pop(loan.id, None):
            task.waiter.cancel()

    def _count_error(self, text: str) -> None:
        if self._errors == 0:
            log.warning("%s", text)
        self._errors += 1
        threads = sum(self._threads.values()) + 1
        if self._errors >= _ERRORS_PER_THREAD_TO_JUDGE * threads:
            # The answers in flight may yet be refused.
            if self._answers <= MIN_LOANS_PER_THREAD * threads:
                self._on_unusable(ServerError(f"the cluster can run nothing: {text}", "ABORTED"))
            self._errors = self._answers = 0

    def _exclude_worker(self, experiment: _Experiment, answer: Unfit) -> None:
        if answer.worker in experiment.unfit:
            return
        log.warning("refused the worker at %s: %s", answer.worker, answer.reason)
        experiment.unfit[answer.worker] = answer.reason
        self._state_demand()
        if self._threads.keys() <= experiment.unfit.keys():
            text = f"every worker was refused: {answer.reason}"
            self._on_unusable(ServerError(text, "FAILED_PRECONDITION"))

    async def _poll_workers(self) -> None:
        while True:
            if self._dask.status != "running":
                raise ServerError("lost the Dask scheduler", "ABORTED")
            try:
                threads = await self._dask.nthreads()
            except OSError as error:
                raise ServerError(f"lost the Dask scheduler: {error}", "ABORTED") from None
            if threads != self._threads:
                log.info("the cluster has %d threads", sum(threads.values()))
            self._threads = threads
            self._state_demand()
            for experiment in self._experiments.values():
                for task in list(experiment.tasks.values()):
                    if task.workers and task.workers.isdisjoint(threads):
                        self._repay(experiment, task.loan, b"")  # All its workers have left.
            await asyncio.sleep(_SECONDS_BETWEEN_POLLS)

    def _state_demand(self) -> None:
        unfit = {worker for e in self._experiments.values() for worker in e.unfit}
        threads = sum(count for worker, count in self._threads.items() if worker not in unfit)
        self._ledger.state_demand(self._sizing.demand(threads, may_grow=not unfit))
