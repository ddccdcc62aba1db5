#!/usr/bin/env python3
"""Prints the tables of docs/statistics.md on `compare`: how often its intervals hold the truth.

PYTHONPATH=build/python bench/calibrate/comparing.py [COMPARISONS]
"""

import itertools
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import signal

import manyrun

COMPARISONS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
RANDOM = np.random.default_rng(1)
SEEDS = itertools.count(1)

Source = Callable[[], manyrun.Result | pd.DataFrame]
Draw = Callable[[tuple[int, int]], NDArray[Any]]

# Every comparison has three independent rows, which is the worst case for a joint interval.
METRICS = ["a", "b", "c"]
# Each has a mean of 1, as a model's expression and in NumPy.
SHAPES: dict[str, tuple[str, Draw]] = {
    "Normal": ("normal(1, 0.3)", lambda size: RANDOM.normal(1, 0.3, size)),
    "Exponential": ("exponential(1)", lambda size: RANDOM.exponential(1, size)),
    "Lognormal": ("lognormal(mu=-0.5, sigma=1)", lambda size: RANDOM.lognormal(-0.5, 1, size)),
    "Rare": ("50.0 if random() < 0.02 else 0.0", lambda size: 50 * (RANDOM.random(size) < 0.02)),
}
QUEUE = """
service = param(3.0)
desk = Resource(2)
stay = Tally(quantiles=[0.9])

def customer():
    arrived = now()
    desk.use(exponential(service))
    stay.observe(now() - arrived)

arrivals(customer, rate=0.4)
"""


def runs(model: str, **fields: Any) -> Source:
    return lambda: manyrun.run(model=model, seed=next(SEEDS), statistics_only=True, **fields)


def outputs(expression: str, **fields: Any) -> Source:
    lines = [f"x{m} = {expression}\n@output\ndef {m}():\n    return x{m}\n" for m in METRICS]
    return runs("".join(lines), **fields)


def days(draw: Draw, count: int, scale: float = 1) -> Source:
    return lambda: pd.DataFrame(scale * draw((count, len(METRICS))), columns=METRICS)


def dependent(size: tuple[int, int]) -> NDArray[Any]:
    """Normal days, each with a correlation of 0.5 with the day before."""
    noise = RANDOM.normal(0, 0.3 * 0.75**0.5, (size[0] + 20, size[1]))
    return 1 + np.asarray(signal.lfilter([1], [1, -0.5], noise, axis=0))[20:]


def measure(original: Source, port: Source, metrics: list[str], truth: float = 0) -> list[str]:
    """How often all intervals held, then how often all that were trusted did, and the doubts."""
    held = unmisled = doubted = 0.0
    for _ in range(COMPARISONS):
        frame = manyrun.compare(original(), port(), metrics)
        holds = ((frame["difference"] - truth).abs() <= frame["half_width"]).to_numpy()
        doubts = (frame["doubt"] != "").to_numpy()
        held += holds.all()
        unmisled += (holds | doubts).all()
        doubted += doubts.mean()
    return [f"{count / COMPARISONS:.1%}" for count in (held, unmisled, doubted)]


def pool(source: Source, size: int = 100) -> Source:
    """Reuses large results, whose own luck is next to nothing beside that of a few days."""
    return itertools.cycle([source() for _ in range(size)]).__next__


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def two_results() -> None:
    for name, (expression, _) in SHAPES.items():
        for counts in (30, 30), (30, 1000), (1000, 1000):
            original, port = (outputs(expression, replications=count) for count in counts)
            row(f"{name}, {counts[0]:,} and {counts[1]:,}", *measure(original, port, METRICS))

    gaps = outputs("exponential(1) if random() < 0.5 else nan", replications=200, antithetic=True)
    row("Undefined half the time, 200 antithetic each", *measure(gaps, gaps, METRICS))

    def queue(**fields: Any) -> Source:
        return runs(QUEUE, until=240, **fields)

    means = ["desk.wait.mean", "desk.utilization", "stay.mean"]
    plain = queue(replications=100)
    controlled = queue(replications=200, controls=True)
    paired = queue(replications=100, antithetic=True, confidence=0.8)
    chosen = queue(
        sweep={"service": [2.8, 3, 3.2]}, select={"minimize": "stay.mean", "tolerance": 0.3}
    )
    row("A queue, 200 with control variates each", *measure(controlled, controlled, means))
    row("A queue, 100 plain and 100 antithetic at 80%", *measure(plain, paired, means))
    row(
        "A queue, pooled figures, 100 each",
        *measure(plain, plain, ["stay.pooled.mean", "stay.pooled.p90"]),
    )
    row("A queue, three scenarios under `select`", *measure(chosen, chosen, ["stay.mean"]))


def observed_days() -> None:
    for name, (expression, draw) in SHAPES.items():
        model = pool(outputs(expression, replications=10_000))
        for count in 5, 10, 30, 250:
            wrong = [measure(days(draw, count, k), model, METRICS, 1 - k)[1] for k in (1.5, 3)]
            row(name, count, *measure(days(draw, count), model, METRICS), *wrong)
        if name == "Normal":
            for count in 10, 30, 250:
                row("Dependent", count, *measure(days(dependent, count), model, METRICS), "", "")


if __name__ == "__main__":
    warnings.simplefilter("ignore", manyrun.NoteWarning)
    two_results()
    observed_days()
