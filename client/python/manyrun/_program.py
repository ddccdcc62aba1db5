"""Runs the bundled `manyrun` program, for single commands and as a private server."""

from __future__ import annotations

import os
import secrets
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from manyrun import _input_files
from manyrun._errors import Error, ServerError, SpecError
from manyrun._rpc import channels

PROGRAM = Path(__file__).parent / "bin" / "manyrun"
# The pure wheel has no program, and asks a shared server for what it would ask the program.
IS_BUNDLED = os.path.lexists(PROGRAM)

StrPath = str | os.PathLike[str]

# The highest --max-request-mb. A private server uses it, as it has no other users to protect.
MAX_REQUEST_MB = 900

_HIDDEN_VARIABLES = ("MANYRUN_", "GRPC_POLL_STRATEGY")


def missing() -> Error:
    return Error(
        "this is manyrun's pure package, which needs a shared server: set MANYRUN_SERVER, or use "
        "manyrun.Client. Running on this machine needs the full package, which is for Linux"
    )


def call(*arguments: StrPath, stdin: bytes = b"") -> bytes:
    """Runs a command to its end, and returns its output."""
    done = subprocess.run([PROGRAM, *arguments], input=stdin, capture_output=True)
    if done.returncode != 0:
        raise SpecError(_error_message(done.stderr, done.returncode))
    return done.stdout


def _error_message(stderr: bytes, status: int) -> str:
    text = stderr.decode(errors="replace").strip().removeprefix("manyrun: error: ")
    return text or f"manyrun ended with status {status}"


class PrivateServer:
    """A server on loopback that stores nothing, with a token that only we know.

    It exits when its standard input closes, so it ends with this process even if that is killed.
    """

    def __init__(self, flags: Sequence[str]) -> None:
        self.token = secrets.token_hex(32)
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_HIDDEN_VARIABLES)}
        log = tempfile.TemporaryFile()
        with _starting:
            self._process = subprocess.Popen(
                [PROGRAM, "serve", "--private", "--listen=127.0.0.1:0", *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment | {"MANYRUN_TOKEN": self.token},
                start_new_session=True,  # So that Ctrl-C does not reach it.
            )
            self._end = weakref.finalize(self, _end, self._process, log)
            _started.add(self)
        assert self._process.stdout
        greeting = self._process.stdout.readline().decode()
        if not greeting:
            status = self._process.wait()
            log.seek(0)
            raise ServerError(f"cannot start a server: {_error_message(log.read(), status)}")
        self.address = greeting.split()[-1]
        weakref.finalize(self, channels.close_idle, self.address)

    @property
    def is_alive(self) -> bool:
        return self._end.alive and self._process.poll() is None

    def disown(self) -> None:
        """In a forked copy of this process: neither end the server, nor keep its input open."""
        if self._end.detach() and self._process.stdin:
            self._process.stdin.close()
            self._process.poll()


def private_server(
    threads: int | None, plugins: Sequence[StrPath], lends: bool = False, memory_bytes: int = 0
) -> PrivateServer:
    """A cached server with these settings. One that `lends` its work to Dask is always new."""
    if not IS_BUNDLED:
        raise missing()
    if isinstance(plugins, str | os.PathLike):
        plugins = [plugins]
    _input_files.remember(*plugins)
    flags = tuple(f"--plugin={os.path.abspath(plugin)}" for plugin in plugins)
    flags += (f"--max-request-mb={MAX_REQUEST_MB}",)
    if memory_bytes:
        flags += (f"--max-memory-mb={max(memory_bytes >> 20, 1)}",)
    if threads is not None:
        flags += (f"--threads={threads}",)
    if lends:
        return PrivateServer((*flags, "--no-local-work"))
    with _starting:
        if flags not in _cached or not _cached[flags].is_alive:
            _cached[flags] = PrivateServer(flags)
        return _cached[flags]


def _end(process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
    with process, log:
        process.kill()


def _after_fork_in_child() -> None:
    global _starting
    _starting = threading.RLock()
    for server in _started:
        server.disown()


_cached: dict[tuple[str, ...], PrivateServer] = {}
_started: weakref.WeakSet[PrivateServer] = weakref.WeakSet()
# Held while a server starts, or a fork would inherit a pipe that is not yet in `_started`.
_starting = threading.RLock()
if IS_BUNDLED:
    os.register_at_fork(
        before=lambda: _starting.acquire(),
        after_in_parent=lambda: _starting.release(),
        after_in_child=_after_fork_in_child,
    )
