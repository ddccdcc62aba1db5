"""Tests the package as the build lays it out, in the folder that MANYRUN_BUILD names."""

import os
import shutil
import sys

import pytest
from ingress import Ingress
from support import BUILD, EXAMPLES, Server

sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = str(BUILD / "python")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with the clinic in it, and none of the user's settings."""
    for name in [name for name in os.environ if name.startswith(("MANYRUN_", "GRPC_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    monkeypatch.chdir(tmp_path)
    for name in ("clinic.sim", "clinic.yaml"):
        shutil.copy(EXAMPLES / name, tmp_path)
    return tmp_path


@pytest.fixture
def serve():
    servers = []

    def start(*flags, **options):
        servers.append(Server(*flags, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture
def token(folder, monkeypatch):
    """For servers and clients alike. A stored one is not sent to a proxy's address."""
    monkeypatch.setenv("MANYRUN_TOKEN", "a-token-for-one-test-alone")


@pytest.fixture
def ingress():
    if not shutil.which("traefik"):
        pytest.skip("traefik is not installed")
    proxies = []

    def start(*arguments, **options):
        proxies.append(Ingress(*arguments, **options))
        proxies[-1].await_routes()
        return proxies[-1]

    yield start
    for proxy in proxies:
        proxy.kill()


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore::manyrun.NoteWarning")
