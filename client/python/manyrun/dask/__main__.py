"""Feeds a manyrun server's replications to a Dask cluster, until it is stopped."""

from __future__ import annotations

import argparse
import logging
import signal
import sys
import time
from typing import NoReturn

from manyrun import __version__
from manyrun._calls import RetryPolicy, call_unary
from manyrun._endpoint import Endpoint
from manyrun._errors import Error, ServerError
from manyrun.v1.service_pb2 import ListRequest, ListResponse

_BAD_USAGE = 2
_UNREACHABLE = 3
_SECONDS_FOR_A_FIRST_ANSWER = 20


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


def main() -> None:
    args = _parser().parse_args()
    try:
        import distributed
    except ImportError:
        _fail(_BAD_USAGE, "Dask is not installed: pip install 'manyrun[dask]'")
    from manyrun.dask._bridge import Bridge
    from manyrun.dask._session import log

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        endpoint = Endpoint.configure(
            args.server, None, args.data, args.tls, args.tls_ca, args.tls_name
        )
        _await_server(endpoint)
        with distributed.Client(args.scheduler, scheduler_file=args.scheduler_file) as dask:
            log.info("feeding %s", dask.scheduler.address)
            Bridge(dask, endpoint, args.plugin, on_unusable=log.error).run()
    except KeyboardInterrupt:
        log.info("stopped")
    except ValueError as error:
        _fail(_BAD_USAGE, error)
    except (Error, OSError) as error:
        _fail(_UNREACHABLE, error)


if __name__ == "__main__":
    main()
