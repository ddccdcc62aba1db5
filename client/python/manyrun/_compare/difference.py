"""The interval for the difference of two independent estimates.

Welch's interval lets each side have its own spread. But a few skewed values that have missed their
tail have both a low mean and a low spread, so it would often fail a true port. Student's interval
pools the spreads, which lets the larger sample speak for the smaller, but is wrong if they really
differ. The wider of the two is used. docs/statistics.md has its measured coverage.
"""

from __future__ import annotations

import math

import numpy as np

from manyrun._compare.estimates import Estimate

# Two programs that add up the same numbers in another order can differ by this share.
_ROUNDING = 1e-9


def half_width(a: Estimate, b: Estimate, risk: float) -> float:
    """Of an interval that misses with the chance `risk`. NaN if either has no standard error."""
    from scipy import special  # Here, as it would slow down every `import manyrun`.

    if not math.isfinite(a.standard_error + b.standard_error):
        return math.nan
    rounding = _ROUNDING * max(abs(a.mean), abs(b.mean))
    if a.standard_error == b.standard_error == 0:
        return rounding
    widths = [
        -float(special.stdtrit(degrees, risk / 2)) * error
        for error, degrees in (_welch(a, b), _student(a, b))
    ]
    return max(rounding, *widths)


def doubt(original: Estimate, port: Estimate, risk: float) -> str:
    """Why the interval cannot be trusted. Empty if it can."""
    sides = {"original": original, "port": port}
    if reasons := [f"the {name} {side.doubt}" for name, side in sides.items() if side.doubt]:
        return "; ".join(reasons)

    # Means can be equal where they are defined, though one is defined far more often.
    counts = [[side.n, side.trials - side.n] for side in sides.values()]
    if any(undefined for _, undefined in counts):
        from scipy import stats

        if stats.fisher_exact(np.array(counts)).pvalue < risk:
            return (
                f"it is defined {original.n:,} times in {original.trials:,} in the original, "
                f"but {port.n:,} in {port.trials:,} in the port"
            )
    return ""


def _welch(a: Estimate, b: Estimate) -> tuple[float, float]:
    """The standard error, and Satterthwaite's degrees of freedom."""
    error = math.hypot(a.standard_error, b.standard_error)
    return error, 1 / sum((x.standard_error / error) ** 4 / x.degrees_of_freedom for x in (a, b))


def _student(a: Estimate, b: Estimate) -> tuple[float, float]:
    """The standard error and degrees of freedom if both have the same spread."""
    degrees = a.degrees_of_freedom + b.degrees_of_freedom
    sd = math.hypot(*(x.sd * math.sqrt(x.degrees_of_freedom / degrees) for x in (a, b)))
    # Scaling each side's own error keeps what it gained from pairs or control variates.
    errors = [x.standard_error * sd / x.sd if x.sd else sd / math.sqrt(x.n) for x in (a, b)]
    return math.hypot(*errors), degrees
