"""Stored experiments, and who is trusted with the token."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from support import ECHO, FAILING, QUEUE, assert_identical, wait_until

import manyrun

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
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    server = serve("--tls-cert=cert.pem", "--tls-key=key.pem")
    address = server.address.replace("127.0.0.1", "localhost")
    assert manyrun.Client(address, tls_ca=Path("cert.pem")).run(model=ECHO).mean("twice") == 2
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
