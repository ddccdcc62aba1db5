"""The `manyrun` command of a wheel. Outside the package, which takes half a second to import."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "manyrun", "bin", "manyrun")
    if not os.path.exists(program):
        sys.exit(
            "manyrun: error: the command needs the full package, which is for Linux; this one is "
            "only a client for Python"
        )
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["manyrun", *sys.argv[1:]])
