"""Runs a program in CPython, and in the engine."""

import builtins
import contextlib
import subprocess
import sys
import threading
import types
import warnings
from typing import NamedTuple

from generator import Program

LONGEST_PRINT = 10_000  # A model cuts longer lines short.
WAYS = ["optimised", "optimised machine code", "unoptimised", "unoptimised machine code"]
SECONDS_ALLOWED = 60


class Result(NamedTuple):
    ending: str  # "finished", or "failed", "refused" or "crashed" with a colon and the reason.
    transcript: str


def in_python(program: Program) -> Result | None:
    """None if the program fails in a way that says nothing of what a model must do."""
    lines: list[str] = []

    def record(value):
        if sys.exc_info()[1] is None:  # A model that fails runs no `finally`.
            lines.append(f"{value}\n")

    names = vars(builtins) | {
        "print": record,
        "spawn": lambda function: function(),
        "delay": lambda time: None,
    }
    ending = "finished"
    try:
        for name, text in reversed(program.items()):
            module = sys.modules[name] = types.ModuleType(name)
            vars(module)["__builtins__"] = names
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                exec(text, vars(module))
    except (LookupError, ValueError, AssertionError) as error:
        ending = f"failed: {error!r}"
    except Exception:
        return None
    finally:
        for name in program:
            sys.modules.pop(name, None)
    if any(len(line) > LONGEST_PRINT for line in lines):
        return None
    return Result(ending, "".join(lines))


class Engine:
    """Talks to `transcribe`, and starts it again after a crash."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen([self.path], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def close(self) -> None:
        self.process.kill()
        with contextlib.suppress(BrokenPipeError):
            self.process.communicate()

    def receive(self) -> str:
        size = int(self.process.stdout.readline())
        return self.process.stdout.read(size).decode(errors="replace")

    def run(self, program: Program) -> list[Result]:
        """A result for each of WAYS."""
        texts = [text.encode() for file in program.items() for text in file]
        request = b"%d\n" % len(program) + b"".join(b"%d\n%s" % (len(t), t) for t in texts)
        timer = threading.Timer(SECONDS_ALLOWED, self.process.kill)
        timer.start()
        try:
            self.process.stdin.write(request)
            self.process.stdin.flush()
            return [Result(self.receive(), self.receive()) for _ in WAYS]
        except (ValueError, BrokenPipeError):
            status = self.process.wait()
            self.close()
            self.start()
            return [Result(f"crashed: status {status}", "")] * len(WAYS)
        finally:
            timer.cancel()
