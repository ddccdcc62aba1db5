#!/usr/bin/env python3
"""Times operations on lists, dicts, sets, strings and numbers, with few and with many items.

Each case of cases.py is repeated until it takes long enough to measure. The time of a run that only
sets it up is then taken off.
"""

import argparse
import sys
import tempfile
import textwrap
from functools import partial
from pathlib import Path

from cases import CASES

sys.path.append(str(Path(__file__).resolve().parents[1]))
import timing

MODEL = """\
from dataclasses import dataclass
n = param(10)
operations = param(0)
results = Tally()

{set_up}

def work():
    total = 0
    i = 0
    for _ in range(operations):
{operation}
        i = i + 1 if i + 1 < n else 0
    results.observe(total)

spawn(work)
"""


def model_of(case: str) -> str:
    set_up, operation = CASES[case]
    return MODEL.format(set_up=set_up, operation=textwrap.indent(operation, 8 * " "))


def nanoseconds_per_operation(args: argparse.Namespace, case: str, items: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / f"{case}.sim"
        model.write_text(model_of(case))
        run = partial(timing.seconds_to_run, args, model, f"--set=n={items}")
        setting_up = run()
        operations = max(1, 100_000 // items)
        while (seconds := run(f"--set=operations={operations}") - setting_up) < args.seconds:
            operations = int(operations * min(2 * args.seconds / max(seconds, 1e-9), 20))
        return seconds / operations * 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, nargs="+", default=[10, 1_000, 100_000])
    parser.add_argument("--seconds", type=float, default=0.1, help="the least time to measure")
    args = timing.parse_arguments(parser, list(CASES))
    if min(args.items) < 3 or args.seconds <= 0:
        parser.error("--items must be at least 3, and --seconds above 0")
    print("Nanoseconds per operation, with so many items")
    timing.print_table(args.models, args.items, partial(nanoseconds_per_operation, args))


if __name__ == "__main__":
    main()
