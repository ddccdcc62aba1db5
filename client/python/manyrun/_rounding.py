"""Estimates as the command line's table writes them (client/format/). A test compares the two."""

from __future__ import annotations

import math

from manyrun.v1 import results_pb2

_CERTAIN_DIGITS = 6
_MAX_DIGITS = 15


def estimate_text(metric: results_pb2.MetricSummary) -> str:
    """The mean, rounded to the second digit of its half-width, with any mark of doubt."""
    if not metric.HasField("mean"):
        return "undefined"
    if metric.HasField("chance_bound"):
        return f"0 (<{_significant(100 * metric.chance_bound, 2)}%)"
    doubt = " ?" if metric.doubt else ""
    if not metric.HasField("half_width"):
        return _significant(metric.mean, 4) + doubt
    decimals = _decimals(metric.mean, metric.half_width)
    margin = _rounded(metric.half_width, decimals)
    if margin.strip("0."):
        return f"{_rounded(metric.mean, decimals)} ± {margin}{doubt}"
    if metric.sd > 0 and not doubt:  # Antithetic pairs can give a zero interval to varying values.
        decimals = max(_decimals(metric.mean, 0), _decimals(metric.mean, metric.sd))
    return _rounded(metric.mean, decimals) + doubt


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def _decimals(value: float, uncertainty: float) -> int:
    """Enough decimals to give the uncertainty two digits, or if it is 0, the value up to six."""
    if not math.isfinite(value):
        return 0
    if 0 < uncertainty < math.inf:
        decimals = 1 - _magnitude(uncertainty / 0.995)  # From 0.0995 up it rounds to 0.10.
        if value == 0 or decimals < _MAX_DIGITS - _magnitude(value):
            return decimals
    if abs(value) < 1e15 and value.is_integer():
        return 0
    digits, exponent = f"{abs(value):.{_CERTAIN_DIGITS - 1}e}".split("e")
    return len(digits[2:].rstrip("0")) - int(exponent)


def _rounded(value: float, decimals: int) -> str:
    if not math.isfinite(value):
        return str(value)
    unit = 10.0**-decimals
    if decimals < 0:
        value = math.copysign(math.floor(abs(value) / unit + 0.5) * unit, value)
    if abs(value) < unit / 2:
        value = 0.0
    if abs(value) >= 1e12 or (decimals > 8 and abs(value) < 1e-4):
        if value == 0:
            return "0"
        return f"{value:.{min(max(_magnitude(value) + decimals, 0), _MAX_DIGITS)}e}"
    return f"{value:.{min(max(decimals, 0), _MAX_DIGITS + 4)}f}"


def _significant(value: float, digits: int) -> str:
    return _rounded(value, 0) if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value:.{digits}g}"
