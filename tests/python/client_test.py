"""Stored experiments, and who is trusted with the token."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import pytest
from google.protobuf.json_format import MessageToJson, Parse
from support import (
    ECHO,
    FAILING,
    QUEUE,
    assert_identical,
    command_line,
    make_certificate,
    wait_until,
)

import manyrun
from manyrun import _progress
from manyrun._rpc import calls, endpoint
from manyrun.v1.results_pb2 import Progress
from manyrun.v1.service_pb2 import RunResponse, WatchRequest
from manyrun.v1.spec_pb2 import ExperimentSpec

DAY = {"model": QUEUE, "until": 480, "sweep": {"servers": [2, 3]}}
ENDLESS = {"model": QUEUE, "until": 10_000, "replications": 10**7}


def test_the_life_of_an_experiment(serve):
    client = manyrun.Client()
    with pytest.raises(manyrun.ServerError, match="no server is running"):
        client.list()
    serve()
    assert client.list().empty
    id = client.submit(DAY, name="Day", replications=10, request_id="once")
    assert client.submit(DAY, name="Day", replications=10, request_id="once") == id
    assert_identical(client.watch(id), manyrun.run(DAY, name="Day", replications=10))

    longer = client.watch(client.extend(id[:8], replications=25))
    assert longer.summary.equals(manyrun.run(DAY, replications=25).summary)
    assert len(longer.runs) == 50
    assert client.get(id).proto == longer.proto
    assert_identical(client.watch(id, revision=1), manyrun.run(DAY, name="Day", replications=10))
    assert client.get(id, revision=1).spec.replications == 10
    assert client.trace(id=id, replication=24).end_time == 480

    (row,) = client.list().itertuples()
    assert (row.id, row.name, row.state, row.done) == (id, "Day", "done", 50)
    assert row.submit_time < row.end_time
    client.delete(id, client.submit(DAY))
    assert client.list().empty
    with pytest.raises(manyrun.NotFoundError):
        client.get(id)


def test_roles_and_owners(serve):
    serve()
    alice, bob, viewer = (
        manyrun.Client(token=command_line("token", "add", name, "--role", role).decode().strip())
        for name, role in (("alice", "run"), ("bob", "run"), ("viewer", "view"))
    )
    id = alice.submit(DAY, replications=3)
    manyrun.Client().submit(DAY, replications=3)
    assert viewer.list()["owner"].tolist() == ["", "alice"]
    assert viewer.list("ALICE")["id"].tolist() == [id]
    assert viewer.watch(id).log(replication=0).equals(alice.watch(id).log(replication=0))
    for call, words in (
        (lambda: viewer.run(DAY), "needs the role 'run'"),
        (lambda: bob.delete(id), "belongs to 'alice'.* the role 'admin'"),
    ):
        with pytest.raises(manyrun.ServerError, match=words) as caught:
            call()
        assert caught.value.code == "PERMISSION_DENIED"
    command_line("token", "revoke", "viewer")
    with pytest.raises(manyrun.ServerError, match="revoked"):
        viewer.list()


def test_a_partial_result_says_so(serve):
    client = manyrun.Client(serve().address)
    id = client.submit(ENDLESS)
    wait_until(lambda: client.list()["done"][0] > 0)
    client.cancel(id)
    with pytest.warns(manyrun.NoteWarning, match="cancelled, so its statistics are partial"):
        result = client.watch(id)
    assert len(result.runs) == result.proto.scenarios[0].replications > 0


def test_a_failed_experiment_gives_what_it_finished(serve):
    client = manyrun.Client(serve("--max-stored-outcomes=50").address)
    id = client.submit(DAY, replications=10)
    client.watch(id)
    client.extend(id, precision={"metrics": ["desk.wait.mean"], "relative": 1e-6})
    with pytest.raises(manyrun.HaltedError, match="(?s)too many outcomes.*--revision 1") as caught:
        client.watch(id)
    result = caught.value.result
    assert len(result.runs) == sum(each.replications for each in result.proto.scenarios) > 50


def test_errors_are_the_same_as_with_a_private_server(serve):
    address = serve().address
    with pytest.raises(manyrun.CompileError, match="model:1:5"):
        manyrun.run(model="x = Resorce(1)", server=address)
    with pytest.raises(manyrun.RunError, match="at time 5"):
        manyrun.run(model=FAILING, server=address)
    with pytest.raises(manyrun.SpecError, match="^until"):
        manyrun.run(model=ECHO, until=-1, server=address)


def test_ctrl_c_cancels_a_run_but_not_a_watch(serve):
    def press(_):
        raise KeyboardInterrupt

    client = manyrun.Client(serve().address)
    with pytest.raises(KeyboardInterrupt):
        client.run(ENDLESS, progress=press)
    with pytest.raises(KeyboardInterrupt):
        client.watch(client.submit(ENDLESS), progress=press)
    assert client.list()["state"].tolist() == ["running", "cancelled"]


def test_a_run_outlasts_a_killed_server(serve):
    server = serve()
    spec = {**DAY, "until": 5000, "replications": 2000}
    kills = []

    def kill_once(progress):
        if progress.done > 0 and not kills:
            server.kill()
            kills.append(pool.submit(server.start))

    with ThreadPoolExecutor() as pool:
        result = manyrun.run(spec, server=server.address, progress=kill_once)
    assert kills
    assert_identical(result, manyrun.run(spec))


def test_patience_runs_out(serve):
    server = serve()
    with pytest.raises(manyrun.ServerError, match="has stopped"):
        manyrun.Client(server.address, patience=0.2).run(ENDLESS, progress=lambda _: server.kill())


def hold_a_stream(client, id):
    call = client._call("Watch", WatchRequest(id=id, statistics_only=True), RunResponse)
    next(iter(call))
    return call


def test_a_run_waits_for_a_busy_server(serve, monkeypatch):
    client = manyrun.Client(serve("--max-streams=1").address)
    refusals = []

    def make_room(patience, error):
        refusals.append(error)
        stream.cancel()
        return pause_after(patience, error)

    pause_after = calls.RetryPolicy.pause_after
    monkeypatch.setattr(calls.RetryPolicy, "pause_after", make_room)
    with hold_a_stream(client, client.submit(ENDLESS)) as stream:
        assert client.run(model=ECHO).mean("twice") == 2
    assert isinstance(refusals[0], manyrun.BusyError)


def test_a_run_that_gives_up_on_a_busy_server_leaves_its_experiment(serve):
    client = manyrun.Client(serve("--max-streams=1").address, patience=0.1)
    with hold_a_stream(client, client.submit(ENDLESS)):
        with pytest.raises(manyrun.BusyError, match="--max-streams") as caught:
            client.run(ENDLESS)
        with pytest.raises(manyrun.BusyError, match="--max-streams"):
            client.validate(ENDLESS)
    assert client.list()["state"].tolist() == ["running", "running"]
    assert client.list()["id"][0] in str(caught.value)


def test_a_full_queue_is_no_fault_of_the_spec(serve):
    limits = ["--max-running=1", "--max-queued=0", "--max-scenarios=1"]
    client = manyrun.Client(serve(*limits).address)
    client.submit(ENDLESS)
    with pytest.raises(manyrun.BusyError, match="--max-queued"):
        client.run(model=ECHO)
    with pytest.raises(manyrun.SpecError, match="--max-scenarios"):
        client.run(DAY)


def test_the_server_decides_how_large_a_request_may_be(serve):
    def spec(megabytes):
        model = "x = param([0.0])\n@output\ndef size():\n    return len(x)\n"
        return {"model": model, "parameters": {"x": np.zeros(megabytes << 17)}, "replications": 2}

    small = manyrun.Client(serve("--max-request-mb=1", "--data=small").address, data="small")
    for megabytes in (1, 3):  # gRPC itself refuses the second.
        with pytest.raises(manyrun.SpecError, match="--max-request-mb"):
            small.run(spec(megabytes))
    assert manyrun.Client(serve("--max-request-mb=70").address).validate(spec(65)).metrics
    assert manyrun.run(spec(65)).mean("size") == 65 << 17


def test_a_frozen_server_is_noticed(serve, monkeypatch):
    for name, milliseconds in endpoint._CHANNEL_OPTIONS.items():
        if "keepalive" in name or "ping_timeout" in name:
            monkeypatch.setitem(endpoint._CHANNEL_OPTIONS, name, milliseconds // 5)
    server = serve()
    # It ends a wait that goes by gRPC's own timeouts, and the run then has another error.
    backstop = threading.Timer(19, server.kill)

    def freeze(_):
        if not backstop.is_alive():
            server.send_signal(signal.SIGSTOP)
            backstop.start()

    try:
        with pytest.raises(manyrun.ServerError, match="(?i)lost the server.*(keepalive|ping)"):
            manyrun.Client(server.address, patience=0).run(ENDLESS, progress=freeze)
    finally:
        backstop.cancel()


@pytest.mark.parametrize("source", ["keywords", "file", "message"])
def test_a_result_with_infinite_parameters_can_be_json(serve, source):
    model = "x = param(1.0)\nxs = param([1.0])\ny = param(1.0)\n"
    fields = {
        "parameters": {"xs": [1, -np.inf]},
        "sweep": {"x": [1, np.inf]},
        "scenarios": [{"name": "a", "parameters": {"y": np.inf}}],
    }
    text = json.dumps(fields)
    Path("spec.yaml").write_text(text.replace("Infinity", "inf"))
    message = Parse(text.replace("-Infinity", "0").replace("Infinity", "0"), ExperimentSpec())
    message.parameters["xs"].list_value.values[1].number_value = -np.inf
    message.sweep["x"].list_value.values[1].number_value = np.inf
    message.scenarios[0].parameters["y"].number_value = np.inf
    spec = {"keywords": fields, "file": "spec.yaml", "message": message}[source]
    for server in (None, serve().address):
        result = manyrun.run(spec, model=model, server=server)
        printed = json.loads(MessageToJson(result.proto))["provenance"]["spec"]
        assert printed["parameters"] == {"xs": [1, "-Infinity"]}
        assert printed["sweep"] == {"x": [1, "Infinity"]}
        assert printed["scenarios"][0]["parameters"] == {"y": "Infinity"}


def test_a_queued_run_says_so_once(serve, caplog):
    client = manyrun.Client(serve("--max-running=1").address)
    ahead = [client.submit(ENDLESS) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        run = pool.submit(client.run, model=ECHO)
        wait_until(lambda: caplog.messages)
        for id in ahead:
            client.cancel(id)
        assert run.result().state == "done"
    assert caplog.messages == ["The experiment is queued, at place 2."]


@pytest.mark.parametrize(
    "news, words",
    [
        (Progress(queue_position=3), "queued, at place 3"),
        (Progress(simulated_time=12.5, until=480), "at time 12.5 of 480"),
        (Progress(piloting=True, simulated_time=0), "finding the warm-up, at time 0"),
    ],
)
def test_the_bar_says_why_its_count_stands_still(monkeypatch, capsys, news, words):
    monkeypatch.setattr(_progress, "_SECONDS_BEFORE_A_BAR", 0)

    def is_shown():
        show(news)
        return words in capsys.readouterr().err

    with _progress.listener(True) as show:
        wait_until(is_shown)


def test_the_stored_token_goes_only_to_its_live_server(serve, monkeypatch):
    heard = []

    class Eavesdropper(grpc.GenericRpcHandler):
        def service(self, call):
            heard.append(dict(call.invocation_metadata).get("authorization"))

    def call_an_impostor(address, **options):
        impostor = grpc.server(ThreadPoolExecutor(1), [Eavesdropper()])
        port = impostor.add_insecure_port(address)
        impostor.start()
        with pytest.raises(manyrun.ServerError, match="does not offer"):
            manyrun.Client(f"127.0.0.1:{port}", **options).list()
        impostor.stop(None).wait()

    server = serve()
    assert manyrun.Client(server.address.replace("127.0.0.1", "localhost")).list().empty
    call_an_impostor("127.0.0.1:0")
    server.kill()
    call_an_impostor(server.address)
    call_an_impostor("127.0.0.1:0", token="given")
    assert heard == [None, None, "Bearer given"]


def test_settings_come_from_the_environment(serve, monkeypatch):
    monkeypatch.setenv("MANYRUN_TOKEN", "a-long-enough-secret")
    monkeypatch.setenv("MANYRUN_SERVER", serve().address)
    assert manyrun.Client().list().empty
    monkeypatch.delenv("MANYRUN_TOKEN")
    with pytest.raises(manyrun.ServerError, match="needs a token"):
        manyrun.Client().list()


def test_tls(serve):
    make_certificate("localhost")
    server = serve("--tls-cert=localhost.pem", "--tls-key=localhost.key")
    address = server.address.replace("127.0.0.1", "localhost")
    assert manyrun.Client(address, tls_ca=Path("localhost.pem")).run(model=ECHO).mean("twice") == 2
    for untrusting in (manyrun.Client(address, tls=True), manyrun.Client(address)):
        with pytest.raises(manyrun.ServerError, match="cannot reach"):
            untrusting.list()


@pytest.mark.parametrize(
    "address, is_encrypted",
    [("localhost:1", False), ("127.9.9.9:1", False), ("[::1]:1", False), ("sim.example:1", True)],
)
def test_only_loopback_is_plaintext_by_default(address, is_encrypted):
    assert manyrun.Client(address)._endpoint.has_tls(address) == is_encrypted


@pytest.mark.parametrize("address", ["localhost", ":1", "http://localhost:1", "localhost:65536"])
def test_a_bad_address(address):
    with pytest.raises(ValueError, match="HOST:PORT"):
        manyrun.Client(address)
