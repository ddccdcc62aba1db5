"""Calls a user's function in a worker process, and checks what it returns.

This is outside the package, which would cost every worker half a second to import.
"""

from __future__ import annotations

import importlib.util
import math
import os
import pickle
import reprlib
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

_SECONDS_BETWEEN_LOOKS_AT_PARENT = 0.5

# A function may seed a global generator, so two threads of a Dask worker must not run at once.
_one_at_a_time = threading.Lock()
_installed: Runner | None = None


@dataclass
class Calls:
    """Replications that have the same arguments."""

    scenario: str
    shared: dict[str, int]  # Arguments by their place in the Runner's objects.
    own: dict[str, Any]
    seeds: list[int]
    first_replication: int


@dataclass
class Task:
    calls: list[Calls]
    metrics: Sequence[str]  # If empty, the first result names them.
    most_seconds: float = math.inf  # After which the rest is left undone.
    repeat: Calls | None = None  # A call that was made before, to make again at the end.


@dataclass
class Fault:
    calls: int  # An index into the task's.
    offset: int  # An index into their seeds.
    summary: str
    traceback: str = ""


@dataclass
class Answer:
    metrics: Sequence[str]
    values: list[float] = field(default_factory=list)  # Row after row.
    seconds: float = 0
    fault: Fault | None = None
    repeated: list[float] = field(default_factory=list)


class _BadResult(Exception):
    pass


class Runner:
    """A pickled function and the objects that are its arguments, sent to each worker once."""

    def __init__(self, pickled: bytes) -> None:
        self.pickled = pickled

    def __reduce__(self) -> tuple[object, ...]:
        return Runner, (self.pickled,)

    @cached_property
    def _loaded(self) -> tuple[Callable[..., object], list[object]]:
        function, objects = pickle.loads(self.pickled)
        return function, objects

    def run(self, task: Task) -> Answer:
        with _one_at_a_time:
            answer = self._run_calls(task)
            if task.repeat and not answer.fault:
                answer.repeated = self._run_calls(Task([task.repeat], answer.metrics)).values
        for stream in (sys.stdout, sys.stderr):  # The worker will be killed, not asked to exit.
            if stream is not None:
                stream.flush()
        return answer

    def _run_calls(self, task: Task) -> Answer:
        answer = Answer(task.metrics)
        index = offset = 0
        try:
            function, objects = self._loaded
            start = time.perf_counter()
            for index, calls in enumerate(task.calls):  # noqa: B007
                arguments = {name: objects[place] for name, place in calls.shared.items()}
                for offset, seed in enumerate(calls.seeds):  # noqa: B007
                    result = function(seed=seed, **arguments, **calls.own)
                    answer.metrics = answer.metrics or _names_in(result)
                    answer.values += _row_of(result, answer.metrics)
                    answer.seconds = time.perf_counter() - start
                    if answer.seconds > task.most_seconds:
                        return answer
        except _BadResult as error:
            answer.fault = Fault(index, offset, str(error))
        except BaseException as error:  # Even sys.exit is the function's failure.
            summary = f"{type(error).__name__}: {error}".removesuffix(": ")
            answer.fault = Fault(index, offset, summary, format_traceback(error))
        return answer


def format_traceback(error: BaseException) -> str:
    """Leaves out the frames that led to the user's code."""
    frames = error.__traceback__
    while frames and _is_ours(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def _is_ours(filename: str) -> bool:
    package = os.path.join(os.path.dirname(__file__), "manyrun", "")
    return filename == __file__ or filename.startswith((package, "<frozen importlib"))


def _names_in(result: Any) -> list[str]:
    if not hasattr(result, "keys") or len(result) == 0:
        raise _BadResult(
            f"the function returned {reprlib.repr(result)}; it must return a dict of numbers,"
            ' such as {"wait": 3.5}'
        )
    names = list(result.keys())
    for name in names:
        if not isinstance(name, str) or not name:
            raise _BadResult(f"the function returned the key {reprlib.repr(name)}, not a name")
    return names


def _row_of(result: Any, metrics: Sequence[str]) -> list[float]:
    if (names := set(_names_in(result))) != set(metrics):
        changes = [f"lacks {name!r}" for name in metrics if name not in names]
        changes += [f"adds {name!r}" for name in sorted(names.difference(metrics))]
        raise _BadResult(
            f"the function's keys changed: this result {', '.join(changes[:5])}. Return the same"
            " keys every time, with None for what is undefined"
        )
    return [_number(result[name], name) for name in metrics]


def _number(value: Any, name: str) -> float:
    if value is None or type(value).__name__ == "NAType":  # The second is pandas' NA.
        return math.nan
    # NumPy's text, durations, complex numbers and arrays of one would all convert.
    is_real = getattr(getattr(value, "dtype", None), "kind", "f") in "biuf"
    if not hasattr(value, "__float__") or not is_real or getattr(value, "ndim", 0) > 0:
        raise _BadResult(f"the function's {name!r} is {reprlib.repr(value)}, which is not a number")
    if math.isinf(number := float(value)):
        raise _BadResult(f"the function's {name!r} is infinite; return None if it is undefined")
    return number


class FileFunction:
    """Stands for a function in a file, and unpickles as that function."""

    def __init__(self, path: str, name: str) -> None:
        self._place = (path, name)

    def __reduce__(self) -> tuple[object, ...]:
        return load_function, self._place


@cache
def load_function(path: str, name: str) -> Any:
    """Runs a file as a module, which may import those beside it. None if it lacks the name."""
    sys.path.insert(0, str(Path(path).parent))
    stem = Path(path).stem
    module_name = f"_manyrun_{stem}" if stem in sys.modules else stem
    spec = importlib.util.spec_from_file_location(module_name, path)
    assert spec and spec.loader
    sys.modules[module_name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, name, None)


def install(runner: Runner, parent: int) -> None:
    """Starts a process of the pool."""
    global _installed
    _installed = runner
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets Ctrl-C too, and ends us.
    if os.name == "posix":
        threading.Thread(target=_exit_with, args=[parent], daemon=True).start()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_LOOKS_AT_PARENT)
    os._exit(1)


def run_task(task: bytes, runner: Runner | None = None) -> Answer:
    """The task is pickled, as Dask would take strings inside it for the names of other tasks."""
    runner = runner or _installed
    assert runner
    return runner.run(pickle.loads(task))
