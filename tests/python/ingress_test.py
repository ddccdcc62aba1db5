"""Both clients, behind a proxy that picks its certificate by the TLS server name."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ECHO, QUEUE, assert_identical, command_line, wait_until

import manyrun


@pytest.mark.parametrize("host, name", [("localhost", None), ("127.0.0.1", "sim.example")])
def test_the_server_name_has_no_port(serve, ingress, token, host, name):
    address = f"{host}:{ingress(serve().address).port}"
    authority = f"{name or host}.pem"
    result = manyrun.Client(address, tls_ca=authority, tls_name=name).run(model=ECHO)
    assert result.mean("twice") == 2
    flags = ["--server", address, "--tls-ca", authority, *(["--tls-name", name] if name else [])]
    assert result.id.encode() in command_line("list", *flags)


def test_a_run_outlasts_a_restart_behind_the_ingress(serve, ingress, token):
    server = serve()
    proxy = ingress(server.address)
    restarts = []

    def restart():
        wait_until(lambda: proxy.ended_calls("Watch") >= 2)  # The proxy has had to refuse one.
        server.start()

    def kill_once(_):
        if not restarts:
            server.kill()
            restarts.append(pool.submit(restart))

    spec = {"model": QUEUE, "until": 5000, "replications": 2000}
    client = manyrun.Client(f"localhost:{proxy.port}", tls_ca="localhost.pem")
    with ThreadPoolExecutor() as pool:
        assert_identical(client.run(spec, progress=kill_once), manyrun.run(spec))
    restarts[0].result()
