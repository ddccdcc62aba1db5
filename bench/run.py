#!/usr/bin/env python3
"""Times the workloads of this folder and the large examples, start-up included."""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

FOLDER = Path(__file__).resolve().parent

WORKLOADS = {  # name: (until, replications)
    "mm1": (1_000_000, 20),
    "short": (480, 100_000),
    "callcentre": (5_000, 20),
    "network": (100_000, 20),
    "crowd": (10, 4),
    "workshop": (100_000, 20),
    "line": (200_000, 20),
    "dispatcher": (5_000, 20),
}


def original_of(workload: str) -> str:
    """A rewrite is the same system written in another way: rewrites/mm1_seize is mm1."""
    return Path(workload).name.split("_")[0]


WORKLOADS |= {
    f"rewrites/{path.stem}": WORKLOADS[original_of(path.stem)]
    for path in sorted(FOLDER.glob("rewrites/*.sim"))
}


EXAMPLES = ["hospital", "fab"]  # Each runs as its spec in examples/ says.
NAMES = [*WORKLOADS, *EXAMPLES]


def experiment_of(workload: str) -> list[str]:
    if workload in EXAMPLES:
        return [str(FOLDER.parent / "examples" / f"{workload}.yaml")]
    until, replications = WORKLOADS[workload]
    return [str(FOLDER / f"{workload}.sim"), f"--until={until}", f"--replications={replications}"]


def run_once(program: Path, workload: str, threads: int) -> tuple[float, int]:
    """Returns the seconds taken and the events executed."""
    command = [str(program.resolve()), "run", *experiment_of(workload)]
    command += ["--format=json", f"--threads={threads}"]
    start = time.perf_counter()
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE)
    seconds = time.perf_counter() - start
    return seconds, sum(int(each["events"]) for each in json.loads(done.stdout)["scenarios"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(NAMES)}; default all")
    parser.add_argument("--program", type=Path, default=FOLDER.parent / "build" / "manyrun")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="the median is reported")
    args = parser.parse_args()
    if unknown := [name for name in args.workloads if name not in NAMES]:
        parser.error(f"no such workload: {', '.join(unknown)}")
    if not args.program.is_file():
        parser.error(f"{args.program} is not there; scripts/run builds it")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    # They take turns, so that a slow spell of the machine falls on all alike.
    rounds = [
        {name: run_once(args.program, name, args.threads) for name in args.workloads or NAMES}
        for _ in range(args.rounds)
    ]
    print(f"{'workload':26}{'seconds':>9}{'events':>14}{'events a second':>18}{'extra time':>12}")
    for name in rounds[0]:
        seconds, events = statistics.median_low(each[name] for each in rounds)
        line = f"{name:26}{seconds:9.3f}{events:14,}{events / seconds:18,.0f}"
        original = original_of(name)
        if original != name and original in rounds[0]:
            ratio = statistics.median(each[name][0] / each[original][0] for each in rounds)
            line += f"{ratio - 1:12.0%}"
        print(line)


if __name__ == "__main__":
    main()
