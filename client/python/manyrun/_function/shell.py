"""`manyrun run study.py:day`: the program reads the flags and shows the result, and we run `day`.

See client/cli/commands/function_link.h for what passes between the two.
"""

from __future__ import annotations

import argparse
import base64
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from _manyrun_worker import FileFunction, format_traceback, load_function

from manyrun import _program
from manyrun._errors import Error, ModelError, ServerError, SpecError
from manyrun._function.borrower import Borrower
from manyrun._function.model import FunctionModel
from manyrun._rpc.endpoint import Endpoint
from manyrun.v1.results_pb2 import Diagnostic, Failure
from manyrun.v1.spec_pb2 import ExperimentSpec

_MODEL_FAILED, _BAD_INPUT, _SERVER_FAILED, _INTERRUPTED = 1, 2, 3, 130


def main(arguments: Sequence[str]) -> int:
    """Takes the command line after `manyrun`, and returns the exit status."""
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        print("manyrun: interrupted", file=sys.stderr)
        return _INTERRUPTED
    except (Error, ValueError, OSError) as error:
        print(f"manyrun: error: {error}", file=sys.stderr)
        if isinstance(error, ModelError):
            return _MODEL_FAILED
        return _SERVER_FAILED if isinstance(error, ServerError) else _BAD_INPUT


def _run(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("manyrun run", add_help=False, allow_abbrev=False)
    parser.add_argument("--threads", type=int)
    ours, rest = parser.parse_known_args(arguments)
    environment = dict(os.environ)
    endpoint = _named_server(rest)
    if endpoint is None:
        server = _program.private_server(None, ())
        endpoint = Endpoint(server.address, server.token, is_private=True)
        environment = {k: v for k, v in environment.items() if not k.startswith("MANYRUN_TLS")}
        environment |= {"MANYRUN_SERVER": server.address, "MANYRUN_TOKEN": server.token}

    link, theirs = socket.socketpair()
    with theirs:
        environment["MANYRUN_FUNCTION_LINK"] = str(theirs.fileno())
        program = subprocess.Popen(
            [_program.PROGRAM, *rest], env=environment, pass_fds=[theirs.fileno()]
        )
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What the function prints is no result.
    with program, link:
        signal.signal(signal.SIGTERM, lambda *_: program.terminate())
        try:
            _serve(program, link, endpoint, ours.threads)
        except BaseException:
            _end_quietly(link)
            raise
    return program.returncode if program.returncode >= 0 else 128 - program.returncode


def _named_server(arguments: Sequence[str]) -> Endpoint | None:
    parser = argparse.ArgumentParser("manyrun run", add_help=False, allow_abbrev=False)
    for flag in ("--server", "--data", "--tls-ca", "--tls-name"):
        parser.add_argument(flag)
    parser.add_argument("--tls", action="store_const", const=True)
    parser.add_argument("--plaintext", action="store_const", const=False, dest="tls")
    flags = parser.parse_known_args(arguments)[0]
    if not (flags.server or os.environ.get("MANYRUN_SERVER")):
        return None
    return Endpoint.configure(
        flags.server, None, flags.data, flags.tls, flags.tls_ca, flags.tls_name
    )


def _serve(
    program: subprocess.Popen[bytes], link: socket.socket, endpoint: Endpoint, workers: int | None
) -> None:
    """Returns when the program has closed the link, having said what went wrong, if anything."""
    with link.makefile("rb") as stream:
        messages = map(base64.b64decode, stream)
        if (first := next(messages, None)) is None:
            return
        spec = ExperimentSpec.FromString(first)
        path, _, name = spec.model_name.rpartition(":")
        function = _load(path, name)
        abort: Future[None] = Future()
        abort.add_done_callback(lambda _: program.send_signal(signal.SIGINT))
        try:
            model = FunctionModel(function, spec)
            sent = FileFunction(os.path.abspath(path), name)
            borrower = Borrower(model, endpoint, abort, workers, sent=sent)
        except SpecError as error:  # The program can name the flag that is at fault.
            return link.sendall(b"!" + base64.b64encode(str(error).encode()) + b"\n")
        with borrower:
            # From here the program answers Ctrl-C, with the results so far.
            signal.signal(signal.SIGINT, lambda *_: None)
            link.sendall(base64.b64encode(spec.SerializeToString()) + b"\n")
            if experiment := next(messages, None):
                borrower.start(experiment.decode())
            failures = [Failure.FromString(message) for message in messages]
    if abort.done():
        abort.result()
    for failure in failures:
        raise borrower.error_for(failure) or ServerError(failure.diagnostic.message)


def _load(path: str, name: str) -> Any:
    if not os.path.isfile(path):
        raise SpecError(f"there is no file {path!r}")
    try:
        function = load_function(os.path.abspath(path), name)
    except (Exception, SystemExit) as error:
        text = f"importing {path} failed:\n{format_traceback(error)}"
        raise ModelError(text, [Diagnostic(message=str(error))], path) from None
    if not callable(function):
        raise SpecError(f"{path} has no function named {name!r}")
    return function


def _end_quietly(link: socket.socket) -> None:
    """An empty error has the program tidy its files away and exit, leaving the message to us."""
    with suppress(OSError):
        link.sendall(b"!\n")
