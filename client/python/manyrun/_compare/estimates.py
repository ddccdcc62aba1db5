"""A mean and its uncertainty, from a result's metric or from a column of observations."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from manyrun.v1 import results_pb2

# With fewer independent values, nothing can be said about the shape of their distribution.
_FEWEST_OBSERVATIONS = 5
FEWEST_TO_SHOW_DEPENDENCE = 20
# These two are the engine's, in engine/stats/estimate.h and interval_checks.cc.
_FEWEST_EQUAL_OBSERVATIONS = 1000
_SCANT_PER_SQUARED_SKEWNESS = 15

_DOUBTS = {
    results_pb2.DOUBT_SKEWED: "is too skewed for so few values",
    results_pb2.DOUBT_UNVARIED: "never varied, so a rare jump may be unseen",
    results_pb2.DOUBT_FEW_BEYOND: "has too few observations beyond the quantile",
}


@dataclass(frozen=True)
class Estimate:
    trials: int  # Replications, or rows.
    n: int = 0  # Those in which the metric is defined.
    mean: float = math.nan
    sd: float = math.nan
    standard_error: float = math.nan
    degrees_of_freedom: int = 0
    pooled: bool = False
    flaw: str = ""  # What is wrong with the values, other than their count.

    @property
    def doubt(self) -> str:
        """Why its interval cannot be trusted, as the rest of a sentence. Empty if it can."""
        if self.n == 0:
            return "is never defined"
        if self.degrees_of_freedom + 1 < _FEWEST_OBSERVATIONS:
            return f"has fewer than {_FEWEST_OBSERVATIONS} independent values"
        return self.flaw


def of_metric(
    result: results_pb2.Result, trials: int, metric: results_pb2.MetricSummary
) -> Estimate:
    """Works back from the metric's own interval, which allows for pairs and control variates."""
    from scipy import special  # Here, as it would slow down every `import manyrun`.

    if not metric.HasField("mean"):
        return Estimate(trials)
    if not metric.HasField("half_width"):
        return Estimate(trials, metric.n, metric.mean)

    # A result does not say how many antithetic pairs an undefined value has broken. So the error is
    # taken at its largest, and the degrees of freedom at their fewest.
    fewest = most = metric.n - 1
    if result.provenance.spec.antithetic:
        fewest, most = math.ceil(metric.n / 2) - 1, min(metric.n, math.ceil(trials / 2)) - 1
    level = (1 + result.confidence) / 2
    error = metric.half_width / float(special.stdtrit(most, level))
    if metric.pooled and metric.sd > 0:
        # Its `sd` gives its error, and its interval then shows how many groups the jackknife had.
        error = metric.sd / math.sqrt(metric.n)
        fewest = min(most, round(float(special.stdtridf(level, metric.half_width / error))))

    flaw = _DOUBTS.get(metric.doubt, "is in doubt") if metric.doubt else ""
    # A result lets a constant extreme or count pass. Only of an output does it say if it can vary.
    may_vary = metric.source != results_pb2.METRIC_SOURCE_OUTPUT
    if may_vary and metric.sd == 0 and metric.n < _FEWEST_EQUAL_OBSERVATIONS:
        flaw = _DOUBTS[results_pb2.DOUBT_UNVARIED]
    if result.state == results_pb2.Result.FAILED:
        flaw = "stops at a replication that failed"
    return Estimate(trials, metric.n, metric.mean, metric.sd, error, fewest, metric.pooled, flaw)


def of_column(column: pd.Series[float]) -> Estimate:
    """Each value is one observation, and a blank is undefined."""
    values = column.dropna().to_numpy(dtype=float)
    n = len(values)
    if n < 2:
        return Estimate(len(column), n, float(values[0]) if n else math.nan)
    if values.min() == values.max():
        flaw = _DOUBTS[results_pb2.DOUBT_UNVARIED] if n < _FEWEST_EQUAL_OBSERVATIONS else ""
        return Estimate(len(column), n, float(values[0]), 0, 0, n - 1, flaw=flaw)
    mean, sd = float(values.mean()), float(values.std(ddof=1))
    scores = (values - mean) / values.std()
    flaw = _DOUBTS[results_pb2.DOUBT_SKEWED] if _is_too_skewed(scores) else ""
    worth = _effective_count(scores)
    return Estimate(len(column), n, mean, sd, sd / math.sqrt(worth), int(worth) - 1, flaw=flaw)


def _is_too_skewed(scores: NDArray[np.float64]) -> bool:
    """The rule by which a result marks its own intervals, for standardised values."""
    n, squared = len(scores), float(np.mean(scores**3)) ** 2
    by_chance = 6 * (n - 2) / ((n + 1) * (n + 3))
    return n < _SCANT_PER_SQUARED_SKEWNESS * squared and squared > 9 * by_chance


def _effective_count(scores: NDArray[np.float64]) -> float:
    """How many independent values these are worth, if each depends on the one before (AR(1))."""
    n, correlation = len(scores), float(scores[1:] @ scores[:-1]) / len(scores)
    if n < FEWEST_TO_SHOW_DEPENDENCE or correlation < 1 / math.sqrt(n):
        return n
    correlation += (1 + 4 * correlation) / n  # A sample's autocorrelation is too low by this much.
    return max(2, n * (1 - correlation) / (1 + correlation))
