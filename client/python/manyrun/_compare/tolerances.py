"""The values of `within=`."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

from manyrun._compare.sides import listed
from manyrun._errors import SpecError

Within = float | str | Mapping[str, float | str]


@dataclass(frozen=True)
class Tolerance:
    amount: float
    is_percentage: bool

    def around(self, mean: float) -> float:
        return self.amount * abs(mean) / 100 if self.is_percentage else self.amount


def by_metric(within: Within | None, metrics: Sequence[str]) -> dict[str, Tolerance]:
    if within is None:
        return {}
    if not isinstance(within, Mapping):
        return dict.fromkeys(metrics, _parse(within))
    if unknown := [name for name in within if name not in metrics]:
        raise SpecError(
            f"within: {unknown[0]!r} is not among the original's metrics that are compared, "
            f"which are {listed(metrics)}"
        )
    return {name: _parse(value) for name, value in within.items()}


def _parse(value: object) -> Tolerance:
    amount = math.nan
    if isinstance(value, Real) and not isinstance(value, bool):
        amount = float(value)
    elif isinstance(value, str) and value.endswith("%"):
        with contextlib.suppress(ValueError):
            amount = float(value[:-1])
    if not 0 < amount < math.inf:
        raise SpecError(
            f'within: expected a positive number, or a percentage such as "5%", not {value!r}'
        )
    return Tolerance(amount, isinstance(value, str))
