#!/usr/bin/env python3
"""Measures what manyrun adds to a Python function that takes 10 ms a call.

The cost of a replication is the difference in processor time, over all processes, between a long
and a short experiment. Run it with PYTHONPATH=build/python.
"""

import argparse
import os
import random
import resource
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import manyrun
from manyrun._program import private_server

SECONDS = 0.01


def model(seed: int, log: str, x: float = 0.0) -> dict[str, float]:
    end = time.process_time() + SECONDS
    with open(log, "a") as calls:
        calls.write(".")
    y = (x - 1) ** 2 + random.Random(seed).gauss(0, 1)
    while time.process_time() < end:
        pass
    return {"y": y}


def processor_seconds() -> float:
    """Of this process, the workers that have ended, and the server."""
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    fields = Path(f"/proc/{private_server(None, ())._process.pid}/stat").read_text().split()
    server = (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
    return server + sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure(**fields: Any) -> tuple[float, int, manyrun.Result]:
    """The processor time beyond the function's own, how often it was called, and the result."""
    with tempfile.NamedTemporaryFile() as log:
        start = processor_seconds()
        result = manyrun.run(model=model, parameters={"log": log.name}, workers=2, **fields)
        calls = os.path.getsize(log.name)
    return processor_seconds() - start - calls * SECONDS, calls, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replications", type=int, default=2000)
    args = parser.parse_args()

    warnings.simplefilter("ignore", manyrun.NoteWarning)
    measure(replications=2)
    fixed, few, _ = measure(replications=2)
    print(f"Starting and ending two workers: {fixed:.2f} s")
    search = {"over": {"x": {"from": 0, "to": 3}}, "optimize": {"minimize": "y"}}
    goals: dict[str, dict[str, Any]] = {
        "replications": {"replications": args.replications},
        "optimize": search,
    }
    for name, goal in goals.items():
        extra, calls, _ = measure(**goal)
        print(
            f"{name}: {calls} calls, {(extra - fixed) / (calls - few) / SECONDS:.1%} added to each"
        )
    _, calls, result = measure(precision={"metrics": ["y"], "absolute": 0.12})
    print(f"precision: {calls} calls for {len(result.runs)} replications")


if __name__ == "__main__":
    main()
