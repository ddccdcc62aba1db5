"""The private server lasts as long as its interpreter, and no longer."""

import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import (
    ECHO,
    INSIDE_GRPCS_LOCK,
    PATIENCE,
    QUEUE,
    children,
    has_ended,
    output_of,
    script,
    wait_until,
)

import manyrun
from manyrun import _progress
from manyrun._program import private_server


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_server_ends_with_the_interpreter_though_a_fork_lives_on(is_killed):
    code = """
        import os, signal, sys
        manyrun.run(model=QUEUE, until=1)
        if os.fork() == 0:
            signal.pause()
        print(flush=True)
        sys.stdin.read()"""
    with script(code, stdin=subprocess.PIPE) as process:
        process.stdout.readline()
        server, fork = sorted(children(process.pid), key=lambda pid: os.getsid(pid) != pid)
        try:
            process.kill() if is_killed else process.stdin.close()
            wait_until(lambda: has_ended(server))
        finally:
            os.kill(fork, signal.SIGKILL)


def test_a_call_leaves_no_epoll_set_for_forks_to_share():
    code = """
        import pathlib
        manyrun.run(model=QUEUE, until=100)
        files = [path.resolve().name for path in pathlib.Path("/proc/self/fd").iterdir()]
        print(len(files) >= 3, any("eventpoll" in name for name in files))"""
    assert script(code).communicate(timeout=PATIENCE)[0] == "True False\n"


def test_a_fork_waits_for_the_threads_that_a_call_may_have_left():
    code = f"""
        import os, threading
        manyrun._rpc.channels._MAX_SECONDS = {PATIENCE}
        manyrun.run(model=QUEUE, until=100)
        forking, ended = threading.Event(), threading.Event()
        threading.Thread(target=lambda: forking.wait() and ended.set()).start()
        os.register_at_fork(before=forking.set)
        if os.fork() == 0:
            print(ended.is_set(), flush=True)
            os._exit(0)"""
    assert script(code).communicate(timeout=PATIENCE)[0] == "True\n"


def test_calls_share_a_connection_which_a_fork_closes():
    code = """
        import os, pathlib
        def sockets():
            links = [path.resolve().name for path in pathlib.Path("/proc/self/fd").iterdir()]
            return {name for name in links if name.startswith("socket:")}
        before = sockets()
        manyrun.run(model=QUEUE, until=1)
        first = sockets()
        manyrun.run(model=QUEUE, until=2)
        print(first > before, sockets() == first, flush=True)
        if os.fork() == 0:
            print(sockets() == before, flush=True)
            os._exit(0)
        os.wait()"""
    assert output_of(script(code)) == "True True\nTrue\n"


def test_forked_workers_have_servers_of_their_own():
    code = """
        import multiprocessing
        def load(seed):
            return manyrun.run(model=QUEUE, until=100, seed=seed).mean("desk.utilization")
        before = [load(1), load(2)]
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(before == pool.map(load, [1, 2]) == [load(1), load(2)])"""
    assert script(code).communicate(timeout=PATIENCE)[0] == "True\n"


def test_ctrl_c_cancels_and_keeps_what_is_finished():
    code = """
        import os, signal
        reports = []
        def press(progress):
            reports.append(progress.done > 1000)
            if sum(reports) == 5:  # A snapshot comes between any four.
                os.killpg(0, signal.SIGINT)
        try:
            manyrun.run(model=QUEUE, until=1000, replications=10**8, progress=press)
        except KeyboardInterrupt as interrupt:
            result = interrupt.result
        print(result.state, 0 < result.summary["n"].max() < 10**8, len(result.runs) > 0)
        print(manyrun.run(model=QUEUE, until=1).state)"""
    output = script(code, start_new_session=True).communicate(timeout=PATIENCE)[0]
    assert output == "cancelled True True\ndone\n"


def test_ctrl_c_inside_grpcs_lock_does_not_hang():
    code = f"""{INSIDE_GRPCS_LOCK}
signal.signal(signal.SIGINT, signal.default_int_handler)
inside_grpcs_lock(lambda: signal.raise_signal(signal.SIGINT))
try:
    manyrun.run(model=QUEUE, until=1e15)
except KeyboardInterrupt:
    print(manyrun.run(model=QUEUE, until=1).state)"""
    assert output_of(script(code)) == "done\n"


def test_a_server_that_died_is_replaced():
    server = private_server(None, ())
    server._process.kill()
    wait_until(lambda: not server.is_alive)
    assert manyrun.run(model=ECHO).mean("twice") == 2


def test_threads_share_the_server():
    def twice(x):
        return manyrun.run(model=ECHO, parameters={"x": x}).mean("twice")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(twice, range(20))) == list(range(0, 40, 2))


@pytest.fixture
def closed_port():
    """A port that is reserved for the test, and refuses every connection."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield closed.getsockname()[1]


def test_it_is_private_and_stores_nothing(monkeypatch, closed_port):
    monkeypatch.setenv("MANYRUN_TOKEN", "the user's")
    monkeypatch.setenv("MANYRUN_TLS_CA", "missing.pem")
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed_port}")
    assert manyrun.run(model=QUEUE, until=1, threads=3).state == "done"
    assert not Path("share").exists()
    monkeypatch.delenv("MANYRUN_TLS_CA")
    with pytest.raises(manyrun.ServerError) as caught:
        manyrun.run(model=ECHO, server=private_server(3, ()).address)
    assert caught.value.code == "UNAUTHENTICATED"


@pytest.mark.parametrize("progress, is_shown", [(None, False), (True, True)])
def test_a_pipe_gets_a_bar_only_on_request(progress, is_shown, capsys, monkeypatch):
    monkeypatch.setattr(_progress, "_SECONDS_BEFORE_A_BAR", 0)
    manyrun.run(model=ECHO, progress=progress)
    assert ("replications" in capsys.readouterr().err) == is_shown
