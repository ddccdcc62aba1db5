#!/usr/bin/env python3
"""Prints the tables of docs/fit.md: how often `fit` is right about data whose source is known.

PYTHONPATH=build/python bench/calibrate/fitting.py [SAMPLES]
"""

import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import stats

import manyrun

SAMPLES = int(sys.argv[1]) if len(sys.argv) > 1 else 20
SIZES = (100, 1_000, 10_000, 100_000)

CONTINUOUS: dict[str, Any] = {
    "exponential": stats.expon(scale=4),
    "gamma": stats.gamma(2.5, scale=4),
    "weibull": stats.weibull_min(1.7, scale=9),
    "lognormal": stats.lognorm(0.7, scale=6),
    "loglogistic": stats.fisk(3, scale=5),
    "pareto": stats.pareto(2.5, scale=3),
    "normal": stats.norm(50, 6),
    "uniform": stats.uniform(2, 7),
    "triangular": stats.triang(0.3, 2, 10),
    "pert": stats.beta(2.2, 3.8, 2, 10),
    "beta": stats.beta(2, 7),
    "shifted gamma": stats.gamma(2, 5, 2),
}
DISCRETE = {
    "poisson": stats.poisson(6),
    "geometric": stats.geom(0.2),
    "binomial": stats.binom(12, 0.3),
    "randint": stats.randint(1, 7),
    "negative binomial": stats.nbinom(2, 0.3),
}
MIXTURES = {
    "Two normals, 4 sd apart": (0.5, stats.norm(10, 1), stats.norm(14, 1)),
    "Two lognormals, 5 times apart": (0.7, stats.lognorm(0.4, 0, 3), stats.lognorm(0.4, 0, 15)),
    "Two exponentials, 10 times apart": (0.7, stats.expon(0, 1), stats.expon(0, 10)),
    "A gamma, and 5% that are far longer": (0.95, stats.gamma(3, 0, 2), stats.gamma(9, 0, 5)),
}
# What SciPy must hold fixed to fit the same family.
FIXED: dict[str, dict[str, float]] = {
    **dict.fromkeys(("exponential", "gamma", "weibull", "lognormal"), {"floc": 0}),
    **dict.fromkeys(("loglogistic", "pareto"), {"floc": 0}),
    **dict.fromkeys(("normal", "uniform", "triangular"), {}),
    "beta": {"floc": 0, "fscale": 1},
}


def share(outcomes: Iterable[bool]) -> str:
    return f"{np.mean(list(outcomes)):.1%}"


def fits_none(fit: manyrun.Fit) -> bool:
    return fit.distribution in ("empirical", "choice")


def generators(count: int) -> list[np.random.Generator]:
    return [np.random.default_rng(seed) for seed in range(count)]


def true_families(title: str, families: dict[str, Any], record: Callable[[Any], Any]) -> None:
    rows = [
        [
            (name, manyrun.fit(record(source.rvs(size, random_state=random))))
            for name, source in families.items()
            for random in generators(SAMPLES)
        ]
        for size in SIZES
    ]
    measures: dict[str, Callable[[str, manyrun.Fit], bool]] = {
        "the right family": lambda name, fit: fit.distribution == name,
        "none fits": lambda _, fit: fits_none(fit),
        "a trend or dependence": lambda _, fit: bool({"trend", "dependence"} & {*fit.notes.kind}),
    }
    for label, measure in measures.items():
        print(f"| {title}: {label} |", *(share(measure(*f) for f in row) + " |" for row in rows))


def mixtures() -> None:
    for title, (weight, first, second) in MIXTURES.items():
        cells = []
        for size in SIZES:
            samples = (
                np.where(
                    r.random(size) < weight, *(s.rvs(size, random_state=r) for s in (first, second))
                )
                for r in generators(2 * SAMPLES)
            )
            cells.append(share(fits_none(manyrun.fit(sample)) for sample in samples) + " |")
        print(f"| {title}: none fits |", *cells)


def likelihoods() -> None:
    """Each family is fitted to samples of every family."""
    gains = []
    for size in SIZES[:3]:
        for source in CONTINUOUS.values():
            for random in generators(2):
                values = source.rvs(size, random_state=random)
                for fit in manyrun.fit(values).proto.fits:
                    if fit.distribution in FIXED:
                        family = CONTINUOUS[fit.distribution].dist
                        arguments = family.fit(values, **FIXED[fit.distribution])
                        gains.append(fit.log_likelihood - family.logpdf(values, *arguments).sum())
    worse, better = np.array(gains) < -0.001, np.array(gains) > 0.001
    print(f"Of {len(gains)} log-likelihoods, {better.sum()} are above SciPy's by over 0.001,")
    print(f"and {worse.sum()} below it. The worst is {min(gains):.2g}.")


def arrivals() -> None:
    """Four weeks of days that are busiest at noon."""
    rates = np.tile(3 + 10 * np.sin(np.arange(24) * np.pi / 24) ** 2, (28, 1))
    for variation in (0, 0.15, 0.3):
        flagged = []
        for random in generators(25 * SAMPLES):
            busyness = np.exp(variation * random.standard_normal((28, 1)))
            hours = np.repeat(np.arange(rates.size), random.poisson(rates * busyness).ravel())
            fit = manyrun.fit(hours + random.random(hours.size), arrivals="t", every=1, period=24)
            flagged.append(not fit.proto.fits[0].acceptable)
        print(f"Days whose rates vary by {variation:.0%} are called not Poisson: {share(flagged)}")


def main() -> None:
    warnings.simplefilter("ignore", RuntimeWarning)  # From SciPy's searches.
    print("| Values |", *(f"{size:,} |" for size in SIZES))
    true_families("Continuous", CONTINUOUS, lambda values: values)
    true_families("Rounded", {k: v for k, v in CONTINUOUS.items() if k != "beta"}, np.round)
    true_families("Counts", DISCRETE, lambda values: values)
    mixtures()
    likelihoods()
    arrivals()


if __name__ == "__main__":
    main()
