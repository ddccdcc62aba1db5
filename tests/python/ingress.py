"""Traefik on loopback, in front of a server, as a Kubernetes ingress would be."""

import json
import re
import socket
import ssl
import subprocess
from pathlib import Path

from support import make_certificate, wait_until


class Ingress:
    """Ends TLS for two names, and refuses any other. Cuts an upload after `read_timeout`."""

    NAMES = ("localhost", "sim.example")

    def __init__(self, server, read_timeout="60s"):
        for name in self.NAMES:
            make_certificate(name)
        routes = {
            "http": {
                "routers": {
                    f"route{i}": {"rule": f"Host(`{name}`)", "service": "manyrun", "tls": {}}
                    for i, name in enumerate(self.NAMES)
                },
                "services": {
                    "manyrun": {"loadBalancer": {"servers": [{"url": f"h2c://{server}"}]}}
                },
            },
            "tls": {
                "certificates": [
                    {"certFile": f"{name}.pem", "keyFile": f"{name}.key"} for name in self.NAMES
                ],
                "options": {"default": {"sniStrict": True}},
            },
        }
        Path("routes.yaml").write_text(json.dumps(routes))
        self._log = Path("calls.log").absolute()
        self._process = subprocess.Popen(
            [
                "traefik",
                # With these two off, it calls nothing outside the machine.
                "--global.checkNewVersion=false",
                "--global.sendAnonymousUsage=false",
                "--entryPoints.grpc.address=127.0.0.1:0",
                f"--entryPoints.grpc.transport.respondingTimeouts.readTimeout={read_timeout}",
                "--providers.file.filename=routes.yaml",
                f"--accessLog.filePath={self._log}",
            ]
        )

    def await_routes(self):
        wait_until(lambda: listening_ports(self._process.pid))
        (self.port,) = listening_ports(self._process.pid)
        wait_until(lambda: offers_certificate(self.port))

    def ended_calls(self, method):
        return self._log.read_text().count(f"/{method} ")

    def kill(self):
        self._process.kill()
        self._process.wait()


def listening_ports(pid):
    """Traefik does not say which port it was given."""
    sockets = {re.sub(r"\D", "", path.resolve().name) for path in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [line.split() for line in Path(f"/proc/{pid}/net/tcp").read_text().splitlines()]
    return [int(row[1][-4:], 16) for row in rows if row[3] == "0A" and row[9] in sockets]


def offers_certificate(port):
    context = ssl.create_default_context(cafile="localhost.pem")
    try:
        with socket.create_connection(("127.0.0.1", port)) as plain:
            context.wrap_socket(plain, server_hostname="localhost").close()
    except ssl.SSLError:
        return False
    return True
