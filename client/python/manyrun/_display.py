"""A result at a glance, for a terminal or a notebook."""

from __future__ import annotations

import html
from dataclasses import dataclass

import pandas as pd

from manyrun._errors import printable
from manyrun._rounding import estimate_text
from manyrun.v1 import results_pb2

_MAX_SCENARIOS = 20
_MAX_METRICS = 40


def as_text(result: results_pb2.Result) -> str:
    lines = map(printable, _heading(result))
    with pd.option_context("display.unicode.east_asian_width", True):
        table = _table(result).rename(index=printable, columns=printable).to_string()
    return "\n".join([*lines, "", table, "", *map(printable, _footnotes(result))])


def as_html(result: results_pb2.Result) -> str:
    title, *facts = map(html.escape, _heading(result))
    parts = [f"<p>{'<br>'.join([f'<b>{title}</b>', *facts])}</p>", _table(result).to_html(border=0)]
    parts += [f"<p><small>{html.escape(line)}</small></p>" for line in _footnotes(result)]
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
    if saved := sum(scenario.control_savings.replications for scenario in result.scenarios):
        lines.append(f"Control variates saved about {float(f'{saved:.2g}'):,.0f} replications.")
    if result.state != result.DONE:
        lines.append(f"Partial: {result.State.Name(result.state).lower()}.")
    if result.selection.winner:
        lines.append(f"Best: {result.selection.winner}. {result.selection.guarantee}")
    for metric in dict.fromkeys(row.metric for row in result.sensitivity):
        shares = [
            f"{row.variable} {max(row.total if row.HasField('total') else row.first, 0):.0%}"
            for row in result.sensitivity
            if row.metric == metric and row.HasField("first")
        ]
        lines.append(f"What matters most to {metric}: {', '.join(shares[:5]) or 'nothing'}.")
    if result.provenance.spec.bootstrap:
        lines.append("input_low and input_high in result.summary allow for the data's luck too.")
    return lines


def _footnotes(result: results_pb2.Result) -> list[str]:
    named = result.provenance.spec.leading_metrics
    metrics = [m for scenario in result.scenarios[:_MAX_SCENARIOS] for m in scenario.metrics]
    shown = [m for m in metrics if _leads(m) or m.name in named]
    lines = []
    if any(m.doubt and not m.HasField("chance_bound") for m in shown):
        lines.append("? marks an interval that cannot be trusted without more replications.")
    if any(m.HasField("chance_bound") for m in shown):
        lines.append("A 0 with a percentage could be otherwise in that share of replications.")
    lines += [f"note: {note.text}" for note in result.notes]
    return [*lines, "result.summary has every scenario and metric."]


def _table(result: results_pb2.Result) -> pd.DataFrame:
    """The leading metrics by scenario. Whichever of the two is fewer becomes the columns."""
    scenarios = result.scenarios[:_MAX_SCENARIOS]
    metrics = [m for scenario in scenarios for m in scenario.metrics]
    places = {name: place for place, name in enumerate(dict.fromkeys(m.name for m in metrics))}

    def order(metric: results_pb2.MetricSummary) -> tuple[int, int, int]:
        rank = -1 if metric.prominence == metric.NAMED else metric.source
        pools = "".join(metric.name.rsplit(".pooled", 1)) if metric.pooled else metric.name
        return rank, places.get(pools, places[metric.name]), places[metric.name]

    leading = sorted([m for m in metrics if _leads(m)] or metrics, key=order)
    named = [name for name in result.provenance.spec.leading_metrics if name in places]
    names = list(dict.fromkeys([*named, *(metric.name for metric in leading)]))
    del names[max(_MAX_METRICS, len(named)) :]
    cells = {
        s.name: {m.name: estimate_text(m) for m in s.metrics if m.name in names} for s in scenarios
    }
    table = pd.DataFrame(cells, index=names, dtype=str).fillna("")
    return table if len(scenarios) <= len(names) else table.T


def _leads(metric: results_pb2.MetricSummary) -> bool:
    return metric.prominence in (metric.NAMED, metric.LEADING)
