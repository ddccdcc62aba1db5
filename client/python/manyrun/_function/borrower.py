"""Runs the replications of one experiment whose model is a function.

The server needs the metrics' names before it can plan, so one first call finds them. After that,
a thread reads loans from a Borrow stream and submits each to the pool, and the pool's callback
repays it. A failure is repaid like any outcome: the server puts outcomes in order, so the failure
that is reported does not depend on the number of workers.
"""

from __future__ import annotations

import math
import re
import reprlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from _manyrun_worker import Answer, Calls, Task

from manyrun._errors import CompileError, ServerError, printable
from manyrun._function.model import FunctionModel
from manyrun._function.pools import DaskPool, Pool, ProcessPool, make_runner
from manyrun._result import Result
from manyrun._rpc.calls import Call, call_unary
from manyrun._rpc.endpoint import Endpoint
from manyrun._run_errors import FunctionError
from manyrun.v1.cluster_pb2 import (
    BorrowRequest,
    BorrowResponse,
    Demand,
    ExternalOutcomes,
    Loan,
    Repayment,
)
from manyrun.v1.results_pb2 import Failure
from manyrun.v1.service_pb2 import ValidateRequest, ValidateResponse

if TYPE_CHECKING:
    import distributed

_MAX_OVERRUN = 4  # A loan that takes this many times as long as intended is returned part done.
_LONGEST_SUMMARY = 400  # Two such texts fit in the 4,000 bytes of a failure that a server keeps.
_MOST_SUSPECTS = 8


class Borrower:
    """Entering it makes the first call, and completes the model's spec. Leaving ends the workers.

    Args:
        abort: Is given any error that stops the work, other than a failed replication.
        sent: What to pickle in place of the model's function.
    """

    def __init__(
        self,
        model: FunctionModel,
        endpoint: Endpoint,
        abort: Future[None],
        workers: int | None = None,
        dask: distributed.Client | None = None,
        sent: object = None,
    ) -> None:
        if workers is not None and dask is not None:
            raise ValueError("workers= is for this machine; Dask has its own")
        self.spec = model.spec
        self.model = model
        self._endpoint = endpoint
        self._abort = abort
        self._first_call = self._ask_for_first_call()
        runner = make_runner(sent or model.function, model.objects)
        self._pool: Pool = ProcessPool(runner, workers) if dask is None else DaskPool(runner, dask)
        self._first = Answer([])
        self._errors: dict[str, FunctionError] = {}  # By the message that the server was given.
        self._out: dict[int, Task] = {}  # By loan.
        self._death: FunctionError | None = None
        self._requests: SimpleQueue[Any] = SimpleQueue()
        self._call: Call[BorrowResponse] | None = None
        self._thread: threading.Thread | None = None
        self._is_closing = False

    def __enter__(self) -> Borrower:
        task = Task([self._first_call], metrics=[])
        try:
            self._first = self._pool.submit(task).result()
            if self._first.fault:
                raise self._error_in(self._first, task)
        except BaseException as error:
            self._pool.close()
            if isinstance(error, self._pool.death):
                raise self._error_of_death(error, [task]) from None
            raise
        self.spec.external.metrics.extend(self._first.metrics)
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closing = True
        try:
            if self._call:
                self._call.cancel()
            if self._thread:
                self._thread.join()
        finally:
            self._pool.close()

    def start(self, experiment: str) -> None:
        outgoing: Iterator[BorrowRequest] = iter(self._requests.get, None)
        self._call = Call(self._endpoint, "ClusterService/Borrow", outgoing, BorrowResponse)
        self._thread = threading.Thread(
            target=self._borrow, args=[self._call, experiment], name="manyrun-loans", daemon=True
        )
        self._thread.start()

    def raise_for(self, result: Result) -> None:
        """Raises if the function failed, even in a finalist that the search could do without."""
        proto = result.proto
        raised = [f for f in proto.search.failures if f.diagnostic.message in self._errors]
        for failure in (proto.failure, *raised):
            if error := self.error_for(failure):
                error.result = result
                raise error

    def error_for(self, failure: Failure) -> FunctionError | None:
        """None unless a replication is at fault."""
        message = failure.diagnostic.message
        if message in self._errors or not failure.HasField("replication"):
            return self._errors.get(message)
        place = f"in replication {failure.replication} of scenario {failure.scenario!r}"
        return FunctionError(f"{printable(message)}\n  {place}", self.model.name, failure)

    def _ask_for_first_call(self) -> Calls:
        """This also checks the spec, before any time goes into the function."""
        request = ValidateRequest(spec=self.spec)
        reply = call_unary(self._endpoint, "ExperimentService/Validate", request, ValidateResponse)
        if reply.HasField("rejection"):
            raise CompileError(reply.rejection.diagnostics, self.model.name)
        return self.model.calls_of(reply.validation.first_call)

    def _borrow(self, call: Call[BorrowResponse], experiment: str) -> None:
        demand = Demand(experiment=experiment, external=True, seconds=self._pool.seconds)
        repeat: Calls | None = self._first_call
        with call:
            try:
                self._keep_demand_current(demand)
                for reply in call:
                    if reply.HasField("refusal"):
                        raise ServerError(reply.refusal.reason, "INTERNAL")
                    if reply.HasField("loan") and not self._is_closing:
                        self._submit(reply.loan, repeat)
                        repeat = None
                        self._keep_demand_current(demand)
            except Exception as error:
                self._give_up(error)
            finally:
                self._requests.put(None)

    def _keep_demand_current(self, demand: Demand) -> None:
        if (loans := self._pool.wanted_tasks()) != demand.loans:
            demand.loans = loans
            self._requests.put(BorrowRequest(demand=demand))

    def _submit(self, loan: Loan, repeat: Calls | None) -> None:
        calls = [self.model.calls_of(each) for each in loan.calls]
        task = Task(calls, self._first.metrics, _MAX_OVERRUN * self._pool.seconds, repeat)
        self._out[loan.id] = task
        try:
            future = self._pool.submit(task)
        except self._pool.death as error:
            future = Future()
            future.set_exception(error)
        future.add_done_callback(partial(self._repay, loan.id, task))

    def _repay(self, loan: int, task: Task, future: Any) -> None:
        if self._is_closing:
            return
        try:
            answer = future.result()
            failed = self._error_in(answer, task) if answer.fault else None
        except self._pool.death as error:
            self._death = self._death or self._error_of_death(error, self._out.copy().values())
            answer, failed = Answer([]), self._death
        except BaseException as error:  # A cancelled future raises one that is no Exception.
            is_usual = isinstance(error, Exception)
            return self._give_up(error if is_usual else ServerError("a task was lost", "ABORTED"))
        del self._out[loan]
        outcomes = ExternalOutcomes(
            values=answer.values,
            seconds=answer.seconds,
            unrepeatable_metrics=_differing(answer.metrics, self._first.values, answer.repeated),
        )
        if failed:
            outcomes.failure = failed.diagnostic.message
            self._errors[outcomes.failure] = failed
        self._requests.put(BorrowRequest(repayment=Repayment(loan=loan, external=outcomes)))

    def _give_up(self, error: BaseException) -> None:
        if not self._is_closing:
            with suppress(InvalidStateError):
                self._abort.set_exception(error)

    def _error_of_death(self, error: BaseException, tasks: Iterable[Task]) -> FunctionError:
        """A pool does not say which of the tasks that were out is at fault."""
        code = re.search(r"exit codes of the workers are \{([^,}]+)", str(error))
        failure = Failure()
        cause = f" with {code[1]}" if code else ""
        failure.diagnostic.message = f"a process that was running {self.model.name} died{cause}"
        suspects = [calls for task in tasks for calls in task.calls]
        lines = [
            f"{failure.diagnostic.message}. The function may have crashed, called os._exit, or used"
            " too much memory. These calls were unfinished:"
        ]
        for calls in suspects[:_MOST_SUSPECTS]:
            call = self.model.call_text(self.model.arguments_of(calls, calls.seeds[0]))
            others = f", and the seeds {reprlib.repr(calls.seeds[1:])}" if calls.seeds[1:] else ""
            lines.append(f"  {call}{others}")
        if len(suspects) > _MOST_SUSPECTS:
            lines.append("  ...")
        return FunctionError("\n".join(lines), self.model.name, failure)

    def _error_in(self, answer: Answer, task: Task) -> FunctionError:
        fault = answer.fault
        assert fault
        calls = task.calls[fault.calls]
        arguments = self.model.arguments_of(calls, calls.seeds[fault.offset])
        call = self.model.call_text(arguments)
        place = f"in scenario {calls.scenario!r}, with seed {arguments['seed']}"
        summary = printable(fault.summary[:_LONGEST_SUMMARY])
        failure = Failure(
            scenario=calls.scenario, replication=calls.first_replication + fault.offset
        )
        failure.diagnostic.message = f"{summary[:_LONGEST_SUMMARY]} ({place[-_LONGEST_SUMMARY:]})"
        lines = [fault.traceback or summary, f"  {place}", "To repeat it:", f"  {call}"]
        text = "\n".join([f"{self.model.name} failed:", *lines])
        return FunctionError(text, self.model.name, failure, arguments)


def _differing(metrics: Sequence[str], row: list[float], again: list[float]) -> list[str]:
    """Allows for the last digits of a sum, which may depend on the order of a set."""
    return [
        name
        for name, one, other in zip(metrics, row, again, strict=False)
        if not math.isclose(one, other) and not (math.isnan(one) and math.isnan(other))
    ]
