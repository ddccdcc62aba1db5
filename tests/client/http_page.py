"""Calls the web page's server over HTTP, as its scripts do."""

import http.client
import json
import re
import subprocess
from dataclasses import dataclass

from program import PATIENCE, ProgramTest

# A replication's `score` is 0, 3, 6, 9, 2, 5, 8, 1, 4, 7 for its numbers 0 to 9, plus `bonus`.
SCORES = """\
bonus = param(0)
desk = Resource(1)

def visitor():
    desk.use(2)

spawn(visitor)

@output
def score():
    return 3 * replication() % 10 + bonus
"""
SCORES_SPEC = {"model": SCORES, "until": 5, "replications": 10}
SEARCH_SPEC = {
    "model": SCORES,
    "until": 5,
    "over": {"bonus": {"from": 2, "to": 5, "step": 1}},
    "optimize": {"maximize": "score", "budget": 400},
}
ENDLESS_SPEC = {
    "model": "def tick():\n    while True:\n        delay(1)\nspawn(tick)\n",
    "until": 1e15,
    "max_events": "1000000000000000",
    "replications": 1,
}


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def lines(self):
        return [json.loads(line) for line in self.body.splitlines()]


@dataclass
class Page:
    port: int
    token: str = ""
    tls: object = None

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection(
                "127.0.0.1", self.port, timeout=PATIENCE, context=self.tls
            )
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def send(self, method, path, body=None, headers=None):
        """Returns the connection, with its response still to be read."""
        connection = self.connect()
        signed = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path, body, signed | (headers or {}))
        return connection

    def ask(self, method, path, body=None, headers=None):
        connection = self.send(method, path, body, headers)
        try:
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path, headers=None):
        return self.ask("GET", path, headers=headers)

    def rpc(self, method, **request):
        return self.ask("POST", f"/api/rpc/{method}", request)

    def put(self, path, body, etag=None):
        condition = {"If-Match": etag} if etag else {"If-None-Match": "*"}
        return self.ask("PUT", f"/api/files/{path}", body, condition)

    def spec(self, entry, files=None):
        parts = [('name="entry"', entry)]
        parts += [(f'name="file"; filename="{n}"', text) for n, text in (files or {}).items()]
        body = b"".join(
            f"--EDGE\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode()
            + (text if isinstance(text, bytes) else text.encode())
            + b"\r\n"
            for names, text in parts
        )
        kind = {"Content-Type": "multipart/form-data; boundary=EDGE"}
        return self.ask("POST", "/api/spec", body + b"--EDGE--\r\n", kind)

    def finished(self, spec):
        """Submits the spec, waits for its end, and returns its id."""
        id = self.rpc("Submit", spec=spec).json["id"]
        self.rpc("Watch", id=id, statistics_only=True)
        return id


class PageTest(ProgramTest):
    def link(self, process):
        """The port and the code of the next link that `manyrun ui` prints."""
        line = process.stdout.readline() or self.fail(process.stderr.read())
        port, code = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/#code=(\w{32})\n", line).groups()
        return int(port), code

    def ui(self, *arguments, **options):
        process = self.start("ui", "--no-browser", *arguments, stdin=subprocess.PIPE, **options)
        port, code = self.link(process)
        token = Page(port).ask("POST", "/api/session", {"code": code}).json["token"]
        return process, Page(port, token)

    def shared(self, *arguments, token="admin%41"):
        """A server with a page, and an admin's client of it."""
        environment = {"MANYRUN_TOKEN": token}
        process, _ = self.serve("--web-listen", "127.0.0.1:0", *arguments, env=environment)
        line = process.stdout.readline()
        port = re.fullmatch(r"web page on https?://127\.0\.0\.1:(\d+)/\n", line)[1]
        return process, Page(int(port), token)

    def assert_error(self, reply, status, words):
        self.assertEqual(reply.status, status, reply.body)
        self.assertIn(words, reply.json["error"]["message"])
