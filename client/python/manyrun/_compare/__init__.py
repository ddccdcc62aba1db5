"""`compare`: whether two models, or a model and its history, have the same means."""

from __future__ import annotations

import math
import warnings
from numbers import Real
from typing import Any

import pandas as pd

from manyrun._compare import difference, matching, sides, tolerances
from manyrun._compare.estimates import FEWEST_TO_SHOW_DEPENDENCE, Estimate
from manyrun._compare.sides import Scenario, listed
from manyrun._errors import NoteWarning, SpecError, printable
from manyrun._frames import parameter_heading
from manyrun._result import Result

_DEFAULT_CONFIDENCE = 0.95


def compare(
    original: Result | pd.DataFrame,
    port: Result | pd.DataFrame,
    metrics: matching.Names | None = None,
    *,
    within: tolerances.Within | None = None,
    scenarios: matching.Names | None = None,
    confidence: float | None = None,
) -> pd.DataFrame:
    """Checks a port against its original, or a model against a frame with a row for each day.

    `metrics` and `scenarios` pair the original's names with the port's. The frame has a row for
    each metric of each scenario, and its intervals hold jointly:

    original, port          The two means.
    difference, half_width  The port's mean minus the original's, and its interval.
    could_miss              The largest difference that is still plausible.
    agrees                  Whether the interval holds 0. With `within` (a number, a percentage
                            such as "5%", or a dict of those by metric), whether it fits that.
    doubt                   Why the interval cannot be trusted. Such a row never agrees.
    """
    ours, theirs = sides.read("original", original, port), sides.read("port", port, original)
    names = matching.metrics(ours, theirs, metrics)
    pairs = matching.scenarios(ours, theirs, scenarios)
    allowed = tolerances.by_metric(within, list(names))
    # Bonferroni's correction holds however the rows depend on each other.
    risk = (1 - _confidence(confidence, original, port)) / (len(names) * len(pairs))

    rows = []
    mixed: dict[str, None] = {}  # Pooled figures whose partners are not, in order.
    for first, second in pairs:
        for name, port_name in names.items():
            a, b = first.estimate(name), second.estimate(port_name)
            figures = {"metric": name, **_figures(a, b, risk, allowed.get(name))}
            rows.append(_leading_columns(first, ours.varied, figures) | figures)
            if a.pooled != b.pooled and a.degrees_of_freedom and b.degrees_of_freedom:
                mixed[name if a.pooled else port_name] = None
    frame = pd.DataFrame(rows)

    notes = [*_doubt_notes(frame), *_parameter_notes(pairs)]
    if metrics is None and (left_out := [name for name in ours.metrics if name not in names]):
        notes.append(f"Not compared, as the port has no metric so named: {listed(left_out)}.")
    for role, source in ("original", original), ("port", port):
        fewest = frame[f"n_{role}"].min()
        if isinstance(source, pd.DataFrame) and fewest < FEWEST_TO_SHOW_DEPENDENCE:
            notes.append(
                f"The {role} has as few as {fewest} values of a metric. That cannot show whether "
                "they depend on each other or have a long tail, and either would make the "
                "interval too narrow."
            )
    if mixed:
        notes.append(
            f"A pooled figure is compared with a mean over replications or days: "
            f"{listed(list(mixed))}. Those can differ even in the same model."
        )
    for note in notes:
        warnings.warn(printable(note), NoteWarning, stacklevel=2)
    return frame if allowed else frame.drop(columns="within")


def _confidence(given: object, *sources: object) -> float:
    if given is None:
        levels = [source.proto.confidence for source in sources if isinstance(source, Result)]
        return max(levels, default=_DEFAULT_CONFIDENCE)
    if not (isinstance(given, Real) and 0 < float(given) < 1):
        raise SpecError(f"confidence: expected a number between 0 and 1, not {given!r}")
    return float(given)


def _figures(
    original: Estimate, port: Estimate, risk: float, tolerance: tolerances.Tolerance | None
) -> dict[str, Any]:
    gap = port.mean - original.mean
    half_width = difference.half_width(original, port, risk)
    doubt = difference.doubt(original, port, risk)
    # Neither verdict is left blank, since pandas' all() and max() skip blanks.
    could_miss = math.inf if doubt or math.isnan(gap + half_width) else abs(gap) + half_width
    within = tolerance.around(original.mean) if tolerance else math.nan
    fits = could_miss <= within if tolerance else abs(gap) <= half_width
    return {
        "original": original.mean,
        "port": port.mean,
        "difference": gap,
        "half_width": half_width,
        "could_miss": could_miss,
        "within": within,
        "agrees": fits and math.isfinite(could_miss),
        "n_original": original.n,
        "n_port": port.n,
        "doubt": doubt,
    }


def _leading_columns(scenario: Scenario, varied: list[str], rest: dict[str, Any]) -> dict[str, Any]:
    """As in a result's frames."""
    columns: dict[str, Any] = {"scenario": scenario.name}
    for name in varied:
        columns[parameter_heading(name, rest)] = scenario.parameters.get(name)
    return columns


def _doubt_notes(frame: pd.DataFrame) -> list[str]:
    doubtful = frame[frame["doubt"] != ""]
    if doubtful.empty:
        return []
    first = doubtful.iloc[0]
    return [
        f"{len(doubtful):,} of {len(frame):,} comparisons cannot be trusted, and so do not count "
        f"as agreeing. For {first['metric']!r} in {first['scenario']!r}, {first['doubt']}."
    ]


def _parameter_notes(pairs: list[tuple[Scenario, Scenario]]) -> list[str]:
    """Names the first parameter that two partners set differently."""
    for first, second in pairs:
        for name, value in sorted(first.parameters.items()):
            if (other := second.parameters.get(name, value)) != value:
                return [
                    f"In {first.name!r}, {name} is {value!r:.60} in the original, "
                    f"but {other!r:.60} in the port."
                ]
    return []
