"""What the scripts that time one operation at several sizes have in common."""

import argparse
import resource
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path


def processor_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def seconds_to_run(args: argparse.Namespace, model: Path, *flags: str) -> float:
    """The quickest of several runs of one replication."""
    command = [str(args.program), "run", str(model), *flags]
    command += ["--replications=1", "--threads=1", "--format=json"]
    return min(processor_seconds(command) for _ in range(args.rounds))


def parse_arguments(parser: argparse.ArgumentParser, models: Sequence[str]) -> argparse.Namespace:
    """Adds `models`, `program` and `rounds` to the script's own arguments."""
    parser.add_argument("models", nargs="*", help=f"any of {', '.join(models)}; default all")
    built = Path(__file__).resolve().parents[1] / "build" / "manyrun"
    parser.add_argument("--program", type=Path, default=built)
    parser.add_argument("--rounds", type=int, default=3, help="the quickest counts")
    args = parser.parse_args()
    args.program = args.program.resolve()
    if unknown := [name for name in args.models if name not in models]:
        parser.error(f"no such model: {', '.join(unknown)}")
    if not args.program.is_file():
        parser.error(f"{args.program} is not there; scripts/run builds it")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    args.models = args.models or models
    return args


def print_table(
    models: Sequence[str], sizes: Sequence[int], nanoseconds: Callable[[str, int], float]
) -> None:
    width = max(map(len, models))
    print(" " * width + "".join(f"{size:12,}" for size in sizes))
    for model in models:
        times = "".join(f"{nanoseconds(model, size):12,.0f}" for size in sizes)
        print(f"{model:{width}}{times}", flush=True)
