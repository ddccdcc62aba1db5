import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
BUILD = Path(os.environ.get("MANYRUN_BUILD", ROOT / "build")).resolve()
PROGRAM = BUILD / "manyrun"
PLUGIN = BUILD / "examples" / "cpp" / "example_plugin.so"
PATIENCE = 120  # Seconds after which a hang fails the test.

QUEUE = """\
servers = param(2)
desk = Resource(servers)

def customer():
    desk.use(exponential(3))

arrivals(customer, rate=0.5)
"""

# Its output is known by hand.
ECHO = """\
x = param(1)

@output
def twice():
    return 2 * x
"""

FAILING = """\
def customer():
    delay(-1)

def door():
    delay(5)
    customer()

spawn(door)
"""

# For `script`. Runs `action` once, just as gRPC has taken the lock on a stream in order to read it.
INSIDE_GRPCS_LOCK = """
import os, signal, sys, threading, weakref

def inside_grpcs_lock(action):
    enter = threading.Condition.__enter__

    def enter_and_act(condition):
        entered = enter(condition)
        if sys._getframe(1).f_code.co_name == "_next":
            threading.Condition.__enter__ = enter
            action()
        return entered

    threading.Condition.__enter__ = enter_and_act
"""


class Server:
    """`manyrun serve`, with the default data folder."""

    def __init__(self, *flags, program=PROGRAM):
        self._program = program
        self._flags = ["--threads=1", "--quiet", *flags]
        self.address = "127.0.0.1:0"
        self.start()

    def start(self):
        command = [self._program, "serve", "--listen", self.address, *self._flags]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self._process.stdout.readline().split()[-1]

    def send_signal(self, number):
        self._process.send_signal(number)

    def kill(self):
        with self._process:
            self._process.kill()


def command_line(*arguments):
    return subprocess.run([PROGRAM, *arguments], check=True, stdout=subprocess.PIPE).stdout


def make_certificate(name):
    """Writes NAME.pem, which is its own authority, and NAME.key."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split()
    files = ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
    names = ["-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name}"]
    subprocess.run([*command, *files, *names], check=True, capture_output=True)


def script(code, **options):
    """Starts another interpreter, which has imported manyrun."""
    code = f"import manyrun\nQUEUE = {QUEUE!r}\n{textwrap.dedent(code)}"
    return subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, **options
    )


def output_of(process):
    """Waits for a script to succeed, and kills it if it hangs."""
    try:
        output = process.communicate(timeout=PATIENCE)[0]
    finally:
        process.kill()
    assert process.returncode == 0
    return output


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def children(pid):
    return [
        int(child)
        for thread in Path(f"/proc/{pid}/task").iterdir()
        for child in (thread / "children").read_text().split()
    ]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


def assert_identical(one, other):
    """Bit for bit, in the result's message and in every run."""
    assert one.state == "done"
    assert one.proto.SerializeToString(deterministic=True) == other.proto.SerializeToString(
        deterministic=True
    )
    assert one.runs.equals(other.runs)
