"""Runs the real program, which the environment variable MANYRUN names, in a scratch folder."""

import contextlib
import csv
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

MANYRUN = os.path.abspath(os.environ["MANYRUN"])
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PATIENCE = 120  # Seconds after which a hang fails the test.

QUEUE = """\
servers = param(2)
desk = Resource(servers)

def customer():
    desk.use(exponential(3))

arrivals(customer, rate=0.5)
"""

FAILING = """\
limit = param(1)

def check(x):
    assert x < limit, "too large"

def worker():
    while True:
        delay(exponential(1))
        check(random())

spawn(worker)
"""


def has_address_sanitizer():
    return b"__asan_init" in Path(MANYRUN).read_bytes()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition was never met")
        time.sleep(0.01)


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="manyrun-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copy(EXAMPLES / "clinic.sim", self.folder)
        self.write("queue.sim", QUEUE)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def rows(self, name):
        with open(self.folder / name, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def start(self, *arguments, env=None, **options):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name not in ("COLUMNS", "NO_COLOR") and not name.startswith("MANYRUN_")
        }
        inherited["MANYRUN_DATA"] = str(self.folder / "data")
        process = subprocess.Popen(
            [MANYRUN, *map(str, arguments)],
            cwd=self.folder,
            env=inherited | (env or {}),
            encoding="utf-8",
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status):
        """Waits for the exit status, and returns standard output and standard error."""
        out, err = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, err)
        return out, err

    def call(self, *arguments, status=0, **options):
        return self.finish(self.start(*arguments, **options), status)

    def result(self, *arguments):
        return json.loads(self.call("run", *arguments, "--format", "json")[0])

    def listed(self):
        """The stored experiments, by id."""
        listed = json.loads(self.call("list", "--format", "json")[0]).get("experiments", [])
        return {each["id"]: each for each in listed}

    def stored_outcomes(self, id):
        return int(self.listed()[id].get("outcomes", 0))

    def serve(self, *arguments, quiet=True, **options):
        """Returns a server that is ready, and its address."""
        flags = ["--listen", "127.0.0.1:0", *["--quiet"] * quiet, *arguments]
        process = self.start("serve", *flags, **options)
        line = process.stdout.readline() or self.fail(process.stderr.read())
        return process, line.split()[-1]

    @contextlib.contextmanager
    def server(self, *arguments, stop=signal.SIGTERM):
        process, address = self.serve(*arguments)
        yield address
        process.send_signal(stop)
        self.finish(process, 0)
