#!/usr/bin/env python3
"""Times each blocking call with few and with many processes waiting.

Each model of this folder does one operation per unit of time, on average. It is run to two
different ends, and the difference taken, so that start-up and set-up do not count.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
import timing

FOLDER = Path(__file__).resolve().parent


def nanoseconds_per_operation(args: argparse.Namespace, model: str, waiting: int) -> float:
    def seconds_until(end: int) -> float:
        flags = [f"--until={end}", f"--set=waiting={waiting}"]
        return timing.seconds_to_run(args, FOLDER / f"{model}.sim", *flags)

    settled = 2 * waiting
    operations: int = args.operations
    return (seconds_until(settled + operations) - seconds_until(settled)) / operations * 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--waiting", type=int, nargs="+", default=[10, 10_000, 100_000])
    parser.add_argument("--operations", type=int, default=3_000_000)
    args = timing.parse_arguments(parser, sorted(path.stem for path in FOLDER.glob("*.sim")))
    if args.operations < 1 or min(args.waiting) < 2:
        parser.error("--operations must be at least 1, and --waiting at least 2")
    print("Nanoseconds per operation, with so many waiting")
    timing.print_table(args.models, args.waiting, partial(nanoseconds_per_operation, args))


if __name__ == "__main__":
    main()
