"""Opens and closes gRPC channels, so that a fork never copies one.

A forked child deadlocks on gRPC's locks unless gRPC has shut down. That happens in the background,
just after its last channel closes, and the only sign that it has finished is that its threads have
exited. So a fork closes the channels that were kept for later calls, and waits for those threads.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable

import grpc

# How long after a channel closes a fork may wait. Threads that live longer are not gRPC's.
_MAX_SECONDS = 1.0

_open: set[grpc.Channel] = set()
_idle: dict[str, grpc.Channel] = {}  # By key.
_older_threads: set[str] = set()
_deadline = 0.0


def acquire(key: str, connect: Callable[[], grpc.Channel]) -> grpc.Channel:
    """The channel that was kept under `key`, or else a new one."""
    global _older_threads
    channel = _idle.pop(key, None)
    if channel is None:
        if not _open and time.monotonic() >= _deadline:
            _older_threads = _threads()
        _open.add(channel := connect())
    return channel


def release(key: str, channel: grpc.Channel) -> None:
    """Keeps a channel for the next call with the same key. With no key, closes it."""
    if not key or _idle.setdefault(key, channel) is not channel:
        close(channel)


def close(channel: grpc.Channel) -> None:
    global _deadline
    _open.discard(channel)
    channel.close()
    _deadline = time.monotonic() + _MAX_SECONDS


def close_idle(key: str) -> None:
    if (channel := _idle.pop(key, None)) is not None:
        close(channel)


def _threads() -> set[str]:
    try:
        return set(os.listdir("/proc/self/task"))
    except FileNotFoundError:  # Only Linux has it. Elsewhere Python's pools do not fork.
        return set()


def _before_fork() -> None:
    for key in list(_idle):
        close_idle(key)
    while time.monotonic() < _deadline and _threads() - _older_threads:
        time.sleep(0.001)


def _after_fork_in_child() -> None:
    global _deadline
    _deadline = 0.0
    _open.clear()
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork_in_child)
