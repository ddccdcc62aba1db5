"""A real cluster of worker processes, on loopback, gives the bits that a local run does."""

import asyncio
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import distributed
import numpy as np
import pandas as pd
import pytest
from function_models import clinic
from support import (
    FAILING,
    INSIDE_GRPCS_LOCK,
    PATIENCE,
    PLUGIN,
    PROGRAM,
    QUEUE,
    assert_identical,
    command_line,
    output_of,
    script,
    wait_until,
)

import manyrun
from manyrun.dask._ledger import Ledger
from manyrun.dask._session import result_of
from manyrun.v1.cluster_pb2 import Loan

WAITS = "took = Tally(quantiles=[0.9])\n" + QUEUE.replace(
    "desk.use(exponential(3))", "took.observe(desk.use(exponential(3)))"
)
DAY = {"model": WAITS, "until": 480, "sweep": {"servers": [2, 3, 4]}}


@contextmanager
def local_cluster(**options):
    with (
        distributed.LocalCluster(
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            **options,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def dask():
    with local_cluster(n_workers=2) as client:
        yield client


@contextmanager
def asking(dask, replacement):
    """Has the workers call that, in place of `_worker._ask`. The real one is `_worker.real`."""

    def swap(function):
        from manyrun.dask import _worker

        _worker.real = getattr(_worker, "real", _worker._ask)
        _worker._ask = function or _worker.real

    dask.run(swap, replacement)
    try:
        yield
    finally:
        dask.run(swap, None)


def test_a_simpy_function_gives_the_bits_that_a_local_run_does(dask):
    choice = {"sweep": {"doctors": [2, 4, 6]}, "select": {"minimize": "cost", "tolerance": 0.5}}
    result = manyrun.run(model=clinic, dask=dask, **choice)
    assert_identical(result, manyrun.run(model=clinic, workers=1, **choice))
    assert result.best == {"doctors": 4}
    with pytest.raises(manyrun.FunctionError, match="ZeroDivisionError"):
        manyrun.run(model=lambda seed, x: {"y": 1 / x}, sweep={"x": [1, 0]}, dask=dask)
    wait_until(lambda: is_idle(dask))


def is_idle(dask):
    threads = dask.run(lambda dask_worker: len(dask_worker.active_threads))
    return not any(threads.values()) and not any(dask.processing().values())


@pytest.mark.parametrize(
    "goal",
    [
        {"replications": 3000, "series": {"every": 60}, "antithetic": True},
        {"precision": {"metrics": ["desk.wait.mean"], "relative": 0.03}},
        {"select": {"minimize": "desk.wait.mean", "tolerance": 0.01}},
        {"warmup": "auto", "replications": 30},
        {"until": 4800},  # With no count, the work that the workers counted decides it.
    ],
    ids=lambda goal: next(iter(goal)),
)
def test_one_answer(dask, goal):
    assert_identical(manyrun.run(DAY, dask=dask, **goal), manyrun.run(DAY, **goal))


@pytest.mark.parametrize(
    "study",
    [
        {
            "optimize": {"minimize": "took.pooled.p90", "budget": 2000},
            "over": {"servers": {"from": -1, "to": 5, "step": 1}},  # The lowest fails.
        },
        {"sensitivity": {"metrics": ["took.mean"], "budget": 2000}, "over": {"servers": [2, 3, 4]}},
        {"bootstrap": ["times"], "replications": 100},
    ],
    ids=lambda study: next(iter(study)),
)
def test_studies(dask, study):
    model = "times = param([1.0, 2, 2, 3, 7])\n" + WAITS.replace("exponential(3)", "choice(times)")
    lent, local = (manyrun.run(model=model, until=480, dask=d, **study) for d in (dask, None))
    assert lent.state == "done"
    assert lent.proto == local.proto


@pytest.mark.parametrize("steps", range(1, 12))
def test_dropping_a_task_at_any_step_leaves_the_client_usable(dask, steps):
    future = dask.submit(abs, -1, pure=False)
    distributed.wait(future)

    async def drop():
        task = asyncio.create_task(result_of(future))
        for _ in range(steps):
            await asyncio.sleep(0)
        task.cancel()

    dask.sync(drop)
    assert dask.submit(abs, -2, pure=False).result() == 2


def test_a_large_spec(dask):
    model = "x = param([0.0])\n@output\ndef pick():\n    return x[randint(0, len(x) - 1)]\n"
    spec = {"model": model, "parameters": {"x": np.arange(600_000)}}
    assert_identical(manyrun.run(spec, dask=dask), manyrun.run(spec))
    assert not dask.list_datasets()


def test_tables_reach_the_workers(dask):
    model = """
        clock("minutes")

        @record
        class Job:
            name: str
            takes: Duration

        jobs = table(Job, key="name")

        @output
        def work():
            return jobs["a"].takes + jobs["b"].takes + 0 * random()
        """
    Path("jobs.csv").write_text("name,takes\na,1:30\nb,5\n")
    frame = pd.DataFrame({"name": ["a", "b"], "takes": pd.to_timedelta(["1h", "5s"])})
    sweep = {"jobs": [{"csv": "jobs.csv"}, frame], "jobs[b].takes": [1, "2h"]}
    result = manyrun.run(model=model, sweep=sweep, replications=50, dask=dask)
    assert list(result["work"]["mean"]) == [91, 210, 61, 180]


def test_a_model_error_comes_back(dask):
    with pytest.raises(manyrun.RunError) as caught:
        manyrun.run(model=FAILING, dask=dask)
    assert (caught.value.line, caught.value.replication) == (2, 0)


def test_modules_reach_the_workers(dask):
    spec = {
        "model": "from rates import draw\nx = param(1)\n@output\ndef y():\n    return draw(x)\n",
        "modules": {"rates": "def draw(x):\n    assert x > 0\n    return exponential(x)\n"},
        "replications": 100,
    }
    assert_identical(manyrun.run(spec, dask=dask), manyrun.run(spec))
    with pytest.raises(manyrun.RunError) as caught:
        manyrun.run(spec, parameters={"x": 0}, dask=dask)
    assert (caught.value.file, caught.value.line) == ("rates.sim", 2)
    assert caught.value.diagnostic.source_line == "    assert x > 0"


def test_cancelling_frees_the_workers(dask, serve):
    client = manyrun.Client(serve("--no-local-work").address)
    wait_until(lambda: is_idle(dask))  # An earlier test's task would pass for this one's.
    with Bridge(dask, client):
        id = client.submit(model=QUEUE, until=1e15)
        wait_until(lambda: any(dask.run(lambda dask_worker: dask_worker.active_threads).values()))
        client.cancel(id)
        wait_until(lambda: is_idle(dask))


def test_a_token_that_may_run_may_lend_its_own_work(dask, serve):
    serve("--no-local-work")
    token = command_line("token", "add", "alice", "--role=run").decode().strip()
    spec = {"model": QUEUE, "until": 20, "replications": 10}
    assert_identical(manyrun.Client(token=token).run(spec, dask=dask), manyrun.run(spec))


def test_workers_with_another_plugin_are_refused(dask, serve):
    spec = {"native": "bank", "until": 100}
    assert_identical(
        manyrun.run(spec, dask=dask, plugins=[PLUGIN]), manyrun.run(spec, plugins=[PLUGIN])
    )
    other = Path("other.so").absolute()
    other.write_bytes(PLUGIN.read_bytes() + b"\0")
    address = serve("--no-local-work", f"--plugin={PLUGIN}").address
    with pytest.raises(manyrun.ServerError, match="every worker was refused") as caught:
        manyrun.run(spec, server=address, dask=dask, plugins=[other])
    assert str(caught.value).count(manyrun.__version__) == 2
    assert manyrun.Client(address).list()["state"].tolist() == ["cancelled"]


def test_workers_with_another_fingerprint_are_refused(dask, serve):
    # Only a refusal shows the fingerprint that a cluster compares.
    server = serve("--no-local-work", f"--plugin={PLUGIN}")
    with pytest.raises(manyrun.ServerError) as caught:
        manyrun.run(native="bank", until=100, server=server.address, dask=dask)
    server.kill()
    ours = int(re.search(r"fingerprint (\d+)", str(caught.value))[1])
    program, constant = PROGRAM.read_bytes(), ours.to_bytes(8, sys.byteorder)
    if constant not in program:
        pytest.skip("this processor's code holds a constant in pieces")
    other = Path("other").absolute()
    other.write_bytes(program.replace(constant, (ours ^ 1).to_bytes(8, sys.byteorder)))
    other.chmod(0o700)
    address = serve("--no-local-work", program=other).address
    both = rf"every worker was refused: .*fingerprint {ours}\).*fingerprint {ours ^ 1}\)"
    with pytest.raises(manyrun.ServerError, match=both):
        manyrun.run(DAY, server=address, dask=dask)


@pytest.mark.parametrize(
    "answer, cause", [(lambda *_: 1 / 0, "ZeroDivisionError"), (lambda *_: b"junk", "refused")]
)
def test_a_cluster_that_can_run_nothing_is_given_up(dask, answer, cause):
    with (
        asking(dask, answer),
        pytest.raises(manyrun.ServerError, match=f"can run nothing.*{cause}"),
    ):
        manyrun.run(DAY, dask=dask)


def test_work_in_flight_outlasts_cut_streams(dask, serve, ingress, token, folder):
    def ask_when_told(endpoint, request, worker):
        from manyrun.dask import _worker

        key = worker.get_current_task()
        (folder / f"task-{key}").touch()
        while not (folder / "go").exists():
            time.sleep(0.01)
        return _worker.real(endpoint, request, worker)

    proxy = ingress(serve("--no-local-work").address, read_timeout="500ms")
    client = manyrun.Client(f"localhost:{proxy.port}", tls_ca="localhost.pem")
    spec = {"model": QUEUE, "until": 480, "replications": 2}
    wait_until(lambda: is_idle(dask))
    with asking(dask, ask_when_told), ThreadPoolExecutor() as pool:
        run = pool.submit(client.run, spec, dask=dask)
        try:
            wait_until(lambda: any(folder.glob("task-*")))
            cuts = proxy.ended_calls("Borrow")
            wait_until(lambda: run.done() or proxy.ended_calls("Borrow") >= cuts + 3)
        finally:
            (folder / "go").touch()
        assert_identical(run.result(PATIENCE), manyrun.run(spec))
    assert len(list(folder.glob("task-*"))) == 2  # Each replication was started once.


def test_a_new_stream_gets_the_repayments_that_a_cut_may_have_lost():
    ledger, sent = Ledger(), []
    loans = [Loan(id=id, spec_key="ended" if id == 4 else "key") for id in range(1, 6)]
    for loan in loans[:4]:
        ledger.borrow(loan)
    ledger.repay(loans[0], b"answered")
    ledger.borrow(loans[4])
    ledger.repay(loans[1], b"in doubt")
    ledger.forget("ended")
    assert ledger.reconnect(sent.append) == {"key"}
    first, second = sent
    assert sorted(held.loan.id for held in first.demand.held) == [2, 3, 5]
    assert (second.repayment.loan, second.repayment.outcomes) == (2, b"in doubt")


def test_an_adaptive_cluster_grows_with_the_work_and_shrinks_after_it(serve):
    client = manyrun.Client(serve("--no-local-work").address)
    with local_cluster(n_workers=0) as dask, Bridge(dask, client):
        dask.cluster.adapt(maximum=3, interval="100ms")
        id = client.submit(model=QUEUE, until=100_000, replications=10**6)
        wait_until(lambda: len(dask.nthreads()) == 3)
        client.cancel(id)
        wait_until(lambda: not dask.cluster.workers)


def test_a_workers_memory_limit_binds_the_engine():
    model = """
        n = param(1)
        def fill():
            delay(1)
            xs = [0.5] * n
            delay(len(xs))
        spawn(fill)"""
    spec = {"model": model, "replications": 2}
    with local_cluster(n_workers=1, memory_limit="400MiB") as dask:
        assert manyrun.run(spec, parameters={"n": 10**6}, dask=dask).state == "done"
        with pytest.raises(manyrun.Error, match="memory"):
            manyrun.run(spec, parameters={"n": 60 * 10**6}, dask=dask)  # 480 MB.


class Bridge:
    def __init__(self, dask, client):
        places = ["--scheduler", dask.scheduler.address, "--server", client._endpoint.address]
        self._command = [sys.executable, "-m", "manyrun.dask", *places]

    def __enter__(self):
        self._process = subprocess.Popen(self._command)
        return self

    def kill_and_restart(self):
        self._process.kill()
        self._process.wait()
        self.__enter__()

    def __exit__(self, *_):
        self._process.terminate()
        assert self._process.wait(PATIENCE) == 0


@pytest.mark.parametrize(
    "send",
    [
        "os.kill(os.getpid(), signal.SIGTERM)",
        "os.kill(os.getpid(), signal.SIGINT)",
        "weakref.finalize(set(), signal.raise_signal, signal.SIGTERM)",
        "os.kill(os.getpid(), signal.SIGTERM) or threading.Event().wait()",
    ],
    ids=["SIGTERM", "SIGINT", "where exceptions are ignored", "with gRPC stuck"],
)
def test_a_signal_at_the_worst_moment_stops_the_bridge(dask, serve, send):
    places = ["--scheduler", dask.scheduler.address, "--server", serve().address]
    code = f"""{INSIDE_GRPCS_LOCK}
from manyrun.dask import __main__, _bridge

def run(bridge, run=_bridge.Bridge.run):
    inside_grpcs_lock(lambda: {send})
    run(bridge)

_bridge.Bridge.run = run
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.argv[1:] = {places}
__main__.main()"""
    assert " INFO stopped\n" in output_of(script(code, stderr=subprocess.STDOUT))


def test_a_signal_stops_a_bridge_that_is_waiting_for_its_server(dask, serve):
    server = serve()
    server.send_signal(signal.SIGSTOP)
    code = f"""{INSIDE_GRPCS_LOCK}
from manyrun.dask import __main__

inside_grpcs_lock(lambda: os.kill(os.getpid(), signal.SIGTERM))
sys.argv[1:] = {["--scheduler", dask.scheduler.address, "--server", server.address]}
__main__.main()"""
    assert output_of(script(code, stderr=subprocess.STDOUT)).endswith(" INFO stopped\n")


def test_one_answer_though_everything_is_killed_in_turn(dask, serve):
    server = serve("--no-local-work")
    client = manyrun.Client(server.address)

    def kill_a_worker():
        os.kill(min(dask.run(os.getpid).values()), signal.SIGKILL)

    def add_a_worker():
        dask.cluster.scale(3)
        wait_until(lambda: len(dask.nthreads()) == 3)

    def restart_the_server():
        server.kill()
        server.start()

    def done():
        return int(client.list()["done"][0])

    def await_progress():
        before = done()
        wait_until(lambda: done() > before)

    with Bridge(dask, client) as bridge:
        # However quick the machine, it is still running at each blow.
        id = client.submit(DAY, until=5000, replications=10**6)
        for blow in (kill_a_worker, add_a_worker, bridge.kill_and_restart, restart_the_server):
            await_progress()
            blow()
        await_progress()
        client.cancel(id)
        replications = int(client.get(id).summary["n"].max()) + 50
        result = client.watch(client.extend(id, replications=replications))

    local = manyrun.run(DAY, until=5000, replications=replications)
    assert result.proto.scenarios == local.proto.scenarios
    in_order = [r.runs.sort_values(["scenario", "replication"]).values for r in (result, local)]
    np.testing.assert_array_equal(*in_order)
