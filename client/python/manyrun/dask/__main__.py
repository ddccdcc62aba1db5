"""Feeds a manyrun server's replications to a Dask cluster, until it is stopped."""

from __future__ import annotations

import argparse
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from manyrun import __version__
from manyrun._errors import Error, ServerError
from manyrun._rpc.calls import RetryPolicy, call_unary
from manyrun._rpc.endpoint import Endpoint
from manyrun.v1.service_pb2 import ListRequest, ListResponse

if TYPE_CHECKING:
    from manyrun.dask._bridge import Bridge

log = logging.getLogger("manyrun.dask")

_BAD_USAGE = 2
_UNREACHABLE = 3
_SECONDS_FOR_A_FIRST_ANSWER = 20
_SECONDS_TO_STOP = 10
_SECONDS_BETWEEN_CHECKS = 0.1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="manyrun-dask",
        description=__doc__,
        epilog="The server's token is MANYRUN_TOKEN, or else the one in its data folder."
        " Dask's own settings, TLS among them, come from its configuration.",
    )
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--scheduler", metavar="ADDRESS", help="such as tcp://127.0.0.1:8786")
    where.add_argument("--scheduler-file", metavar="FILE", help="as `dask scheduler` wrote it")
    add = parser.add_argument
    add("--server", metavar="HOST:PORT", help="default MANYRUN_SERVER, or the data folder's")
    add("--data", metavar="DIR", help="the server's data folder, for its token")
    add("--tls-ca", metavar="FILE", help="the certificates to trust")
    add("--tls-name", metavar="NAME", help="its certificate's name, if that is not HOST")
    security = parser.add_mutually_exclusive_group()
    security.add_argument("--tls", action="store_true", default=None, help="even to loopback")
    security.add_argument("--plaintext", action="store_false", dest="tls", help="never use TLS")
    add("--plugin", metavar="FILE.so", action="append", default=[], help="a path on the workers")
    add("--version", action="version", version=f"%(prog)s {__version__}")
    return parser


def _fail(status: int, cause: object) -> NoReturn:
    print(f"manyrun-dask: error: {cause}", file=sys.stderr)
    sys.exit(status)


def _await_server(endpoint: Endpoint) -> None:
    """Waits briefly for a server that is also starting, and raises if it never answers."""
    retry = RetryPolicy(_SECONDS_FOR_A_FIRST_ANSWER, has_answered=True)
    while True:
        try:
            call_unary(endpoint, "ExperimentService/List", ListRequest(page_size=1), ListResponse)
            return
        except ServerError as error:
            if error.code == "FAILED_PRECONDITION":  # It stores nothing.
                return
            time.sleep(retry.pause_after(error))


class _Feeder(threading.Thread):
    """Does all the work, which leaves the main thread free to act on a signal at any moment."""

    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__(name="manyrun-dask", daemon=True)
        self._options = args
        self.bridge: Bridge | None = None
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            self._feed(self._options)
        except Exception as error:
            self.error = error

    def _feed(self, args: argparse.Namespace) -> None:
        import distributed

        from manyrun.dask._bridge import Bridge

        endpoint = Endpoint.configure(
            args.server, None, args.data, args.tls, args.tls_ca, args.tls_name
        )
        _await_server(endpoint)
        with distributed.Client(args.scheduler, scheduler_file=args.scheduler_file) as dask:
            self.bridge = Bridge(dask, endpoint, args.plugin, on_unusable=log.error)
            log.info("feeding %s", dask.scheduler.address)
            self.bridge.run()


def _record_signals() -> list[int]:
    """Returns a list to which each SIGINT or SIGTERM is added.

    The handlers raise nothing. An exception could land inside a lock of gRPC's and leave it held,
    or in a finaliser, where Python ignores it. Either way the bridge would never stop.
    """
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: received.append(number))
    return received


def _wait_for(feeder: _Feeder, unless: Callable[[], bool]) -> None:
    while feeder.is_alive() and not unless():
        feeder.join(_SECONDS_BETWEEN_CHECKS)


def _stop(feeder: _Feeder, signals: list[int]) -> None:
    """Lets the bridge withdraw its tasks, unless that takes too long or a second signal comes."""
    if feeder.bridge:
        deadline = time.monotonic() + _SECONDS_TO_STOP
        # Even asking it to stop takes a lock of gRPC's, so that too is done on another thread.
        threading.Thread(target=feeder.bridge.stop, daemon=True).start()
        _wait_for(feeder, unless=lambda: len(signals) > 1 or time.monotonic() > deadline)
    log.info("stopped")
    if feeder.is_alive():
        os._exit(0)  # An ordinary exit would wait for Dask's client to close.


def main() -> None:
    args = _parser().parse_args()
    signals = _record_signals()
    try:
        import distributed  # noqa: F401
    except ImportError:
        _fail(_BAD_USAGE, "Dask is not installed: pip install 'manyrun[dask]'")

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO)
    feeder = _Feeder(args)
    feeder.start()
    _wait_for(feeder, unless=lambda: bool(signals))
    if signals:
        _stop(feeder, signals)
    elif isinstance(feeder.error, ValueError):
        _fail(_BAD_USAGE, feeder.error)
    elif isinstance(feeder.error, Error | OSError):
        _fail(_UNREACHABLE, feeder.error)
    elif feeder.error:
        raise feeder.error


if __name__ == "__main__":
    main()
