#!/usr/bin/env python3
"""Measures how often bootstrap, select under constraints, and a sample's indices are right.

bench/calibrate/studies.py build/manyrun [--trials N]
"""

import argparse
import json
import math
import random
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

# The mean wait of the first 100 customers at one server, by Lindley's recursion.
QUEUE = """\
services = param([1.0])
gaps = param([1.0])
wait = 0.0
total = 0.0
for i in range(100):
    total += wait
    wait = max(0.0, wait + {service} - {gap})

@output
def y():
    return total / 100
"""

# Each design is cheaper than the next, and only the last meets `y >= 1`.
DESIGNS = """\
d = param(0)
miss = param(0.0)
noise = {noise}

@output
def y():
    return (1.3 if d == 4 else 1 - miss) * noise

@output
def price():
    return d
"""

# With u and v uniform on (-1, 1), the first-order indices are 1/2, 1/8 and 0.
PRODUCT = """\
u = param(0)
v = param(0)
idle = param(0)

@output
def y():
    return 2 * u + v + 3 * u * v
"""

Run = Callable[..., Any]


def bootstrap(run: Run, trials: int) -> None:
    model = QUEUE.format(service="choice(services)", gap="choice(gaps)")
    for load, size in ((0.5, 50), (0.8, 50), (0.8, 20)):
        exact = QUEUE.format(service=f"exponential({load})", gap="exponential(1)")
        truth = run(exact, "-n", 200_000)["scenarios"][0]["metrics"][0]["mean"]
        wide = narrow = 0
        for seed in range(trials):
            source = random.Random(seed)
            flags = ["--bootstrap", "services,gaps", "--seed", seed, "-n", 1000]
            for name, mean in (("services", load), ("gaps", 1)):
                flags += ["--set", f"{name}={[source.expovariate(1 / mean) for _ in range(size)]}"]
            y = run(model, *flags)["scenarios"][0]["metrics"][0]
            wide += y["input_low"] <= truth <= y["input_high"]
            narrow += abs(y["mean"] - truth) <= y["half_width"]
        print(
            f"bootstrap, load {load}, {size} observations: covers {wide / trials:.1%};",
            f"the ordinary interval {narrow / trials:.1%}",
        )


def select(run: Run, trials: int) -> None:
    flags = [
        "--sweep",
        "d=0:4",
        "--minimize",
        "price",
        "--tolerance",
        0.5,
        "--subject-to",
        "y >= 1",
    ]
    flags += ["--max-replications", 5000, "--set", "miss=0.0001"]
    for noise in ('normal(1, 0.3, stream=("y", d))', 'exponential(1, stream=("y", d))'):
        results = (run(DESIGNS.format(noise=noise), *flags, "--seed", s) for s in range(trials))
        right = sum(result["selection"].get("winner") == "d=4" for result in results)
        print(f"select, {noise.split('(')[0]}, four miss by a hair: right {right / trials:.1%}")


def sample(run: Run, trials: int) -> None:
    exact = {"u": 1 / 2, "v": 1 / 8, "idle": 0}
    ranges = [word for name in exact for word in ("--sample", f"{name}=-1:1")]
    for points in (30, 200):
        covered = [
            abs(row["first"] - exact[row["variable"]]) <= row.get("first_half_width", math.nan)
            for seed in range(trials)
            for row in run(PRODUCT, *ranges, "--points", points, "-n", 2, "--seed", seed)[
                "sensitivity"
            ]
        ]
        print(f"sample, {points} points: covers {sum(covered) / len(covered):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("manyrun")
    parser.add_argument("--trials", type=int, default=300)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.sim"

        def run(model: str, *flags: object) -> Any:
            path.write_text(model)
            command = [args.manyrun, "run", path, *flags, "--format", "json"]
            return json.loads(subprocess.check_output([str(word) for word in command]))

        for measure in (bootstrap, select, sample):
            measure(run, args.trials)


if __name__ == "__main__":
    main()
