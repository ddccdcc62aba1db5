#!/usr/bin/env python3
"""Times what an optimiser does over and over: a small `manyrun.run`, and then `mean`.

Run it with PYTHONPATH=build/python.
"""

import argparse
import statistics
import time
import warnings
from pathlib import Path

import manyrun

MODEL = Path(__file__).resolve().parent / "short.sim"
METRIC = "tellers.wait.mean"


def milliseconds(model: str | Path, seed: int) -> float:
    start = time.perf_counter()
    manyrun.run(model=model, until=480, replications=10, seed=seed).mean(METRIC)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=500, help="the median is reported")
    args = parser.parse_args()

    warnings.simplefilter("ignore", manyrun.NoteWarning)
    models: dict[str, str | Path] = {"text": MODEL.read_text(), "file": MODEL}
    for name, model in models.items():
        median = statistics.median(milliseconds(model, seed) for seed in range(args.calls))
        print(f"The model as a {name}: {median:.2f} ms")


if __name__ == "__main__":
    main()
