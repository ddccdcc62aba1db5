"""The places where a function can run: processes on this machine, or a Dask cluster."""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING, Any, Protocol

import cloudpickle
from _manyrun_worker import Runner, Task, install, run_task
from joblib.externals import loky

from manyrun._errors import ServerError, SpecError

if TYPE_CHECKING:
    import distributed

# There is a process for each core already, so libraries should not each start a thread for each.
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_SECONDS_BETWEEN_COUNTS = 2


class Pool(Protocol):
    seconds: float  # How long a task should last, for its fixed cost not to matter.
    death: type[BaseException]  # What a task raises if its process died.

    def wanted_tasks(self) -> int:
        """How many to have out at once."""

    def submit(self, task: Task) -> Any:
        """Returns a future of the Answer."""

    def close(self) -> None:
        """Abandons the tasks that are left."""


def make_runner(function: object, objects: list[Any]) -> Runner:
    try:
        return Runner(cloudpickle.dumps((function, objects)))
    except Exception as error:
        raise SpecError(
            f"model: the function and its arguments cannot be sent to another process ({error});"
            " open files, connections and generators inside the function"
        ) from None


class ProcessPool:
    """Uses loky, which starts fresh interpreters, and needs no guard in the user's script."""

    seconds = 0.2
    death: type[BaseException] = loky.BrokenProcessPool

    def __init__(self, runner: Runner, workers: int | None) -> None:
        if workers is not None and (not isinstance(workers, int) or workers < 1):
            raise ValueError(f"workers must be a whole number, at least 1, not {workers!r}")
        self._workers: int = workers or loky.cpu_count()
        self._executor = loky.ProcessPoolExecutor(
            self._workers,
            initializer=install,
            initargs=(runner, os.getpid()),
            env={name: os.environ.get(name, "1") for name in _THREAD_LIMITS},
        )

    def wanted_tasks(self) -> int:
        return self._workers + 1  # The spare one hides the trip to the server.

    def submit(self, task: Task) -> Any:
        return self._executor.submit(run_task, cloudpickle.dumps(task))

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


class DaskPool:
    seconds = 0.5

    def __init__(self, runner: Runner, dask: distributed.Client) -> None:
        import distributed  # Dask is optional.

        from manyrun.dask._bridge import check_client

        check_client(dask)
        self.death: type[BaseException] = distributed.KilledWorker
        self._dask = dask
        self._runner = dask.submit(Runner, runner.pickled, pure=False)
        self._out: set[distributed.Future[Any]] = set()
        self._workers = 0
        self._next_count = 0.0

    def wanted_tasks(self) -> int:
        if time.monotonic() >= self._next_count:
            self._workers = len(self._dask.nthreads())
            self._next_count = time.monotonic() + _SECONDS_BETWEEN_COUNTS
        return max(2 * self._workers, 1)  # One to run, and one to start on next.

    def submit(self, task: Task) -> Any:
        if self._dask.status != "running":
            raise ServerError("the Dask client was closed", "ABORTED")
        future = self._dask.submit(run_task, cloudpickle.dumps(task), self._runner, pure=False)
        self._out = {each for each in self._out if not each.done()} | {future}
        return future

    def close(self) -> None:
        if self._dask.status == "running":
            self._dask.cancel([self._runner, *self._out])
