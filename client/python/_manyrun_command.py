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
    if sys.argv[1:2] == ["run"] and any(map(_may_name_function, sys.argv[2:])):
        from manyrun._function import shell

        sys.exit(shell.main(sys.argv[1:]))
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["manyrun", *sys.argv[1:]])


def _may_name_function(argument: str) -> bool:
    """Whether it is like study.py:day. The program decides whether it is the command's FILE."""
    path, _, name = argument.rpartition(":")
    return path.endswith(".py") and name.isidentifier() and "=" not in path
