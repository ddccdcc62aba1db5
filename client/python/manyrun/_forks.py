"""Keeps a fork from copying gRPC while it shuts down.

gRPC shuts down in the background, just after its last channel closes. Meanwhile it holds a lock on
which a forked child would deadlock. The only sign that it has finished is that its threads have
exited, so a fork soon after a call waits for that.
"""

import os
import time

# How long after a call a fork may wait. Threads that live longer are assumed not to be gRPC's.
_MAX_SECONDS = 1.0

_older_threads: set[str] = set()
_deadline = 0.0


def note_start_of_call() -> None:
    global _older_threads
    if time.monotonic() >= _deadline:
        _older_threads = _threads()


def note_end_of_call() -> None:
    global _deadline
    _deadline = time.monotonic() + _MAX_SECONDS


def _threads() -> set[str]:
    return set(os.listdir("/proc/self/task"))


def _await_newer_threads() -> None:
    while time.monotonic() < _deadline and _threads() - _older_threads:
        time.sleep(0.001)


def _forget_calls() -> None:
    global _deadline
    _deadline = 0.0


os.register_at_fork(before=_await_newer_threads, after_in_child=_forget_calls)
