#!/usr/bin/env python3
"""Times a local Dask cluster of two single-threaded workers. Needs build/python on PYTHONPATH.

`speed` compares it with two local threads. `replay` finds how much the bridge and Dask can carry,
by having a stand-in server lend one real task endlessly, and the workers answer from a recording.
"""

import argparse
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import distributed
import grpc
from run import WORKLOADS

import manyrun
from manyrun import _spec
from manyrun._program import private_server
from manyrun._rpc.calls import Call, call_unary
from manyrun._rpc.endpoint import Endpoint
from manyrun.dask import _worker
from manyrun.v1 import cluster_pb2 as v1
from manyrun.v1.service_pb2 import RunRequest, RunResponse

FOLDER = Path(__file__).resolve().parent
LOANS_IN_FLIGHT = 200


def fields(workload: str, replications: int) -> dict[str, Any]:
    until, _ = WORKLOADS[workload]
    return {"model": FOLDER / f"{workload}.sim", "until": until, "replications": replications}


def timed(spec: dict[str, Any], **options: Any) -> tuple[float, manyrun.Result]:
    start = time.perf_counter()
    result = manyrun.run(spec, statistics_only=True, progress=False, **options)
    return time.perf_counter() - start, result


def speed(dask: distributed.Client, workload: str, seconds: float) -> None:
    trial = 2 * WORKLOADS[workload][1]
    timed(fields(workload, 2), threads=2)  # Starts the server.
    spec = fields(workload, int(trial * seconds / timed(fields(workload, trial), threads=2)[0]))
    local, expected = timed(spec, threads=2)
    remote, result = timed(spec, dask=dask)
    assert result.proto == expected.proto
    print(f"{workload}: threads {local:.1f} s, workers {remote:.1f} s: {local / remote:.0%}")


def record(workload: str, seconds: float) -> tuple[v1.Loan, bytes, float]:
    """A loan once its size has settled, its outcomes, and the seconds that they took."""
    servers = private_server(1, (), lends=True), private_server(1, ())
    lender, worker = (Endpoint(server.address, server.token) for server in servers)
    run = RunRequest(spec=_spec.build(None, fields(workload, 10**8)), statistics_only=True)
    requests: SimpleQueue[Any] = SimpleQueue()
    requests.put(v1.BorrowRequest(demand=v1.Demand(loans=1, seconds=seconds)))
    spec, largest = b"", 0
    with (
        Call(lender, "ExperimentService/Run", run, RunResponse),
        Call(lender, "ClusterService/Borrow", iter(requests.get, None), v1.BorrowResponse) as call,
    ):
        for reply in call:
            spec = reply.spec.data or spec
            if reply.HasField("loan"):
                start = time.perf_counter()
                request = v1.WorkRequest(task=reply.loan.task, spec=spec)
                outcomes = call_unary(
                    worker, "ClusterService/Work", request, v1.WorkResponse
                ).outcomes
                if reply.loan.replications <= 1.2 * largest:
                    requests.put(None)
                    return reply.loan, outcomes, time.perf_counter() - start
                largest = reply.loan.replications
                repayment = v1.Repayment(loan=reply.loan.id, outcomes=outcomes)
                requests.put(v1.BorrowRequest(repayment=repayment))
    raise AssertionError("the server stopped lending")


def answer_with(outcomes: bytes) -> None:
    _worker._ask = lambda endpoint, request, worker: outcomes


def replay(dask: Any, workload: str, seconds: float, loan_seconds: float) -> None:
    loan, outcomes, cost = record(workload, loan_seconds)
    dask.run(answer_with, outcomes)
    repaid: list[float] = []

    def lend() -> bytes:
        loan.id += 1
        loan.task = b"%d" % loan.id  # The bridge would answer equal tasks all at once.
        return v1.BorrowResponse(loan=loan).SerializeToString()

    def borrow(requests: Iterator[bytes], _: object) -> Iterator[bytes]:
        yield v1.BorrowResponse(spec=v1.LentSpec(key=loan.spec_key)).SerializeToString()
        yield from (lend() for _ in range(min(LOANS_IN_FLIGHT, 2 + 2**27 // len(outcomes))))
        for request in requests:
            if len(request) > len(outcomes):
                repaid.append(time.perf_counter())
                yield lend()

    services = {
        "ClusterService": {"Borrow": grpc.stream_stream_rpc_method_handler(borrow)},
        "ExperimentService": {"List": grpc.unary_unary_rpc_method_handler(lambda *_: b"")},
    }
    handlers = [
        grpc.method_handlers_generic_handler(f"manyrun.v1.{name}", methods)
        for name, methods in services.items()
    ]
    server = grpc.server(
        ThreadPoolExecutor(2), handlers, options=[("grpc.max_receive_message_length", -1)]
    )
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    places = ["--scheduler", dask.scheduler.address, "--server", address]
    command = [sys.executable, "-m", "manyrun.dask", *places]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as bridge:
        time.sleep(seconds)
        bridge.terminate()
    server.stop(None)

    steady = repaid[len(repaid) // 4 :]
    rate = (len(steady) - 1) / (steady[-1] - steady[0])
    print(
        f"{workload}: batches of {loan.replications:,} outcomes, {len(outcomes):,} bytes and"
        f" {cost:.2f} s; {rate:,.0f} batches and {rate * loan.replications:,.0f} outcomes a second,"
        f" which is the work of {rate * cost:,.0f} cores"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["speed", "replay"])
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--loan-seconds", type=float, default=5, help="as for 1,000 threads")
    args = parser.parse_args()
    warnings.simplefilter("ignore", manyrun.NoteWarning)
    with distributed.Client(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as dask:
        if args.measure == "speed":
            speed(dask, args.workload, args.seconds)
        else:
            replay(dask, args.workload, args.seconds, args.loan_seconds)


if __name__ == "__main__":
    main()
