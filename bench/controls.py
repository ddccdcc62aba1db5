#!/usr/bin/env python3
"""Measures what control variates gain and cost, on the benchmarks and the examples.

The gain is how many times more replications the same interval would take without them. The cost is
the processor time that they add to the same replications.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

# name: (file, flags, metric). An example keeps its spec, and its first scenario is measured. The
# benchmarks' runs are a hundredth of those that bench/run.py times, so that there can be many.
MODELS = {
    "mm1": ("bench/mm1.sim", "--until=10000", "server.wait.mean"),
    "short": ("bench/short.sim", "--until=480", "tellers.wait.mean"),
    "bench/callcentre": ("bench/callcentre.sim", "--until=50", "lost.mean"),
    "network": ("bench/network.sim", "--until=1000", "job.time.mean"),
    "crowd": ("bench/crowd.sim", "--until=0.1", "visitor.population.mean"),
    "workshop": ("bench/workshop.sim", "--until=1000", "job.time.mean"),
    "line": ("bench/line.sim", "--until=2000", "lead_time.mean"),
    "dispatcher": ("bench/dispatcher.sim", "--until=50", "job.time.mean"),
    "callcentre": ("examples/callcentre.yaml", "", "service_level"),
    "charging": ("examples/charging.yaml", "", "profit"),
    "clinic": ("examples/clinic.yaml", "", "stay.mean"),
    "epidemic": ("examples/epidemic.yaml", "", "outbreak"),
    "factory": ("examples/factory.yaml", "", "parts_per_hour"),
    "harbour": ("examples/harbour.yaml", "", "hours_idle"),
    "inventory": ("examples/inventory.yaml", "", "cost"),
    "mine": ("examples/mine.yaml", "", "tonnes_per_hour"),
    "project": ("examples/project.yaml", "", "days"),
    "webservice": ("examples/webservice.yaml", "", "latency.mean"),
}


def run(program: Path, name: str, *flags: str) -> tuple[float, Any]:
    """Returns the processor's seconds, and the model's metric in the first scenario."""
    file, own_flags, metric = MODELS[name]
    command = [str(program), "run", str(ROOT / file), *own_flags.split(), *flags]
    with subprocess.Popen([*command, "--format=json", "--threads=1"], stdout=subprocess.PIPE) as p:
        assert p.stdout is not None
        result = json.load(p.stdout)
        usage = os.wait4(p.pid, 0)[2]
    found = next(m for m in result["scenarios"][0]["metrics"] if m["name"] == metric)
    return usage.ru_utime + usage.ru_stime, found


def added_time(program: Path, name: str, count: int, rounds: int) -> float:
    pairs = [
        [run(program, name, f"-n{count}", flag)[0] for flag in ("--no-controls", "--controls")]
        for _ in range(rounds)
    ]
    return statistics.median(controlled / plain for plain, controlled in pairs) - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help=f"any of {', '.join(MODELS)}; default all")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "manyrun")
    parser.add_argument("--replications", type=int, default=2000, help="for the gain")
    parser.add_argument("--seconds", type=float, default=0.5, help="of each timed run")
    parser.add_argument("--rounds", type=int, default=5, help="timed pairs of runs; 0 for none")
    args = parser.parse_args()
    if unknown := [name for name in args.models if name not in MODELS]:
        parser.error(f"no such model: {', '.join(unknown)}")

    gains = []
    for name in args.models or MODELS:
        seconds, metric = run(args.program, name, f"-n{args.replications}", "--controls")
        gains.append((metric["raw_half_width"] / metric["half_width"]) ** 2)
        line = f"{name:<18}{metric['name']:<26}{gains[-1]:>6.1f} times"
        if args.rounds > 0:
            count = 2 * math.ceil(args.replications * args.seconds / seconds / 2)
            line += f"{added_time(args.program, name, count, args.rounds):>+8.1%} time of {count}"
        print(line, flush=True)
    print(f"{'geometric mean':<44}{statistics.geometric_mean(gains):>6.1f} times")


if __name__ == "__main__":
    main()
