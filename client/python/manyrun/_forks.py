"""Keeps a fork from copying gRPC while it shuts down.

It does that in the background, just after its last channel closes, and holds a lock that a child
would wait on for good. The only sign that it has finished is that its threads have gone.
"""

import os
import time

_MOST_SECONDS = 1.0  # After a call. Threads that outlast this are taken to be someone else's.

_older_threads: set[str] = set()
_deadline = 0.0


def note_start_of_call() -> None:
    global _older_threads
    if time.monotonic() >= _deadline:
        _older_threads = _threads()


def note_end_of_call() -> None:
    global _deadline
    _deadline = time.monotonic() + _MOST_SECONDS


def _threads() -> set[str]:
    return set(os.listdir("/proc/self/task"))


def _await_newer_threads() -> None:
    while time.monotonic() < _deadline and _threads() - _older_threads:
        time.sleep(0.001)


def _forget_calls() -> None:
    global _deadline
    _deadline = 0.0


os.register_at_fork(before=_await_newer_threads, after_in_child=_forget_calls)
