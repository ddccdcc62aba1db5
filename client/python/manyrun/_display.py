"""A result at a glance, for a terminal or a notebook."""

from __future__ import annotations

import html
import math
from dataclasses import dataclass

import pandas as pd

from manyrun._errors import printable
from manyrun.v1 import results_pb2

_MOST_SCENARIOS = 20
_MOST_METRICS = 12
# What follows an object's name in those of its metrics that are shown.
_HEADLINES = ("", ".mean", ".utilization", ".wait.mean", ".queue.mean", ".time.mean")


def as_text(result: results_pb2.Result) -> str:
    lines = map(printable, _heading(result))
    table = _table(result).rename(index=printable, columns=printable).to_string()
    return "\n".join([*lines, "", table, "", *map(printable, _footing(result))])


def as_html(result: results_pb2.Result) -> str:
    title, *facts = map(html.escape, _heading(result))
    parts = [f"<p>{'<br>'.join([f'<b>{title}</b>', *facts])}</p>", _table(result).to_html(border=0)]
    parts += [f"<p><small>{html.escape(line)}</small></p>" for line in _footing(result)]
    # These classes keep a notebook from reading dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


@dataclass(frozen=True, repr=False)
class Page:
    """A report, which a notebook shows in a frame that keeps its scripts and styles apart."""

    text: str

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 80vh; border: 0"
        frame = f'sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.text)}"'
        return f"<iframe {frame}></iframe>"


def _heading(result: results_pb2.Result) -> list[str]:
    count = len(result.scenarios)
    lines = [result.name] if result.name else []
    lines.append(
        f"{count:,} scenario{'s' * (count != 1)},"
        f" {sum(scenario.replications for scenario in result.scenarios):,} replications,"
        f" {100 * result.confidence:g}% confidence intervals"
    )
    if result.state != result.DONE:
        lines.append(f"Partial: {result.State.Name(result.state).lower()}.")
    if result.selection.winner:
        lines.append(f"Best: {result.selection.winner}. {result.selection.guarantee}")
    return lines


def _footing(result: results_pb2.Result) -> list[str]:
    lines = [f"note: {note.text}" for note in result.notes]
    return [*lines, "result.summary has every scenario and metric."]


def _table(result: results_pb2.Result) -> pd.DataFrame:
    """The model's own metrics come first. Whichever of the two is fewer goes across."""
    scenarios = result.scenarios[:_MOST_SCENARIOS]
    metrics = [m for scenario in scenarios for m in scenario.metrics if _is_headline(m)]
    metrics.sort(key=lambda metric: metric.source)
    names = list(dict.fromkeys(metric.name for metric in metrics))[:_MOST_METRICS]
    cells = {s.name: {m.name: _interval(m) for m in s.metrics} for s in scenarios}
    table = pd.DataFrame(cells, index=names, dtype=str).fillna("")
    return table if len(scenarios) <= len(names) else table.T


def _is_headline(metric: results_pb2.MetricSummary) -> bool:
    return metric.name.removeprefix(metric.owner) in _HEADLINES


def _interval(metric: results_pb2.MetricSummary) -> str:
    """Rounded to two digits of the half-width."""
    if not metric.HasField("mean"):
        return "undefined"
    if not 1e-12 * abs(metric.mean) < metric.half_width < math.inf:
        return f"{metric.mean:.6g}"
    places = max(0, 1 - math.floor(math.log10(metric.half_width)))
    if places > 9 or metric.half_width > 1e9:
        return f"{metric.mean:.6g} ± {metric.half_width:.2g}"
    return f"{metric.mean:,.{places}f} ± {metric.half_width:,.{places}f}"
