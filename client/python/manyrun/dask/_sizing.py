"""How many tasks to keep on the cluster, and how long each should last.

An adaptive cluster sees only the tasks that it has been given, and asks for enough threads to do
them in its target duration. So each thread is given twice that much work. The cluster then keeps
doubling while the server has work to lend, and shrinks as that runs out.
"""

from __future__ import annotations

import math

import dask.config
from dask.utils import parse_timedelta

from manyrun.v1.cluster_pb2 import Demand

# One loan to run and one to start on next.
MIN_LOANS_PER_THREAD = 2
_MAX_LOANS = 100_000
# A task costs Dask some milliseconds, and its scheduler is one thread. So tasks last at least this
# long, and longer on a cluster that would otherwise finish more than this many a second.
_SHORTEST_TASK_SECONDS = 0.5
_MAX_TASKS_A_SECOND = 200
_WEIGHT_OF_LATEST_TASK = 0.25


class Sizing:
    def __init__(self, experiment: str) -> None:
        self._experiment = experiment
        target = parse_timedelta(dask.config.get("distributed.adaptive.target-duration"))
        self._backlog_seconds = 2 * float(target)
        self._task_seconds: float | None = None  # A moving average.

    def note_task(self, seconds: float) -> None:
        average = self._task_seconds or seconds
        self._task_seconds = average + _WEIGHT_OF_LATEST_TASK * (seconds - average)

    def forget_tasks(self) -> None:
        """Until a task has been timed, assume that one replication may take hours."""
        self._task_seconds = None

    def demand(self, threads: int, may_grow: bool) -> Demand:
        seconds = max(_SHORTEST_TASK_SECONDS, threads / _MAX_TASKS_A_SECOND)
        backlog = self._backlog_seconds / max(seconds, self._task_seconds or math.inf)
        loans = threads * max(MIN_LOANS_PER_THREAD, math.ceil(backlog))
        # A waiting task is what makes an empty, adaptive cluster start a worker.
        loans = min(loans, _MAX_LOANS) or int(may_grow)
        return Demand(loans=loans, seconds=seconds, experiment=self._experiment)
