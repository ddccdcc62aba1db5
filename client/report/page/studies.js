// What studies add: the course of a search, which variables matter, and the luck of the data.

import { MOST_SCENARIO_COLUMNS } from "./answer.js";
import { counted, element, named, section } from "./elements.js";
import { ends, isDefined, lowerEnd, upperEnd } from "./experiment.js";
import {
  ACCENT,
  box,
  charts,
  FULL_WIDTH,
  PALETTE,
  Plot,
  paddedScale,
  scaleOver,
  shortened,
  widest,
} from "./plot.js";
import { levelLabels } from "./response.js";
import { estimateText, table } from "./tables.js";

const MOST_RANKED_VARIABLES = 30;
const MOST_MAIN_EFFECTS = 12;

export function searchSection({ search, selection, metrics, winner }) {
  if (!search || search.steps.length === 0) return false;
  const { steps, spent } = search;
  const fresh = metrics.find(({ name }) => name === selection?.metric)?.cells[winner?.index];
  const x = scaleOver([0, Number(spent)]);
  const y = paddedScale([...steps.map((step) => step.mean), ...ends([fresh])]);
  const plot = Plot.framed(
    `${selection?.metric ?? "Objective"}, best so far`,
    x,
    y,
    "replications",
  );
  plot.xAxis(x, y.range(), true);
  const points = steps.map((step) => ({ ...step, x: x(step.at), y: y(step.mean) }));
  const stairs = points.map((point, i) => `${i === 0 ? `M${point.x},` : `H${point.x}V`}${point.y}`);
  plot.stroke([...stairs, `H${x.range()[1]}`], ACCENT, 1.8);
  if (isDefined(fresh)) {
    plot.intervals([{ x: x.range()[1], estimate: fresh }], y, PALETTE[2]);
    plot.ring(x.range()[1], y(fresh.mean));
  }
  plot.explain(points, ({ at, text }) => [`after ${counted(at, "replication")}`, text]);
  return section(
    "search",
    "The search",
    [
      "The line is the search's own estimate for the point that it then thought best, which flatters that point.",
      isDefined(fresh) && " The ring is the winner, on fresh replications.",
    ],
    charts([plot]),
  );
}

// A bar for each variable: dark for what it does alone, and light for what it does in all.
function rankingPlot(metric, rows) {
  const [top, pitch] = [6, 24];
  const bottom = top + pitch * rows.length;
  const plot = new Plot(`Effect on ${metric}`, FULL_WIDTH, bottom + 24);
  const left = Math.min(250, widest(rows.map((row) => row.variable))) + 20;
  const x = scaleOver([0, 100], [left, FULL_WIDTH - 300]);
  const at = (share) => x(100 * Math.min(1, Math.max(0, share)));
  plot.xAxis(x, [bottom, top]);
  rows.forEach(({ variable, first, total }, index) => {
    const y = top + pitch * (index + 0.5);
    plot.text(0, y, shortened(variable, left - 19));
    const words = [first && `${first.text} alone`, total && `${total.text} in all`];
    plot.text(x.range()[1] + 20, y, words.filter(Boolean).join(", ") || "–");
    if (isDefined(total)) plot.fill([box(left, y - 8, at(total.mean) - left, 16)], ACCENT, 0.3);
    if (isDefined(first)) plot.fill([box(left, y - 8, at(first.mean) - left, 16)], ACCENT, 0.8);
    const share = total ?? first;
    if (!isDefined(share)) return;
    plot.stroke(
      [`M${at(lowerEnd(share))},${y - 4}v8m0,-4H${at(upperEnd(share))}m0,-4v8`],
      "var(--ink)",
      1,
    );
  });
  return plot;
}

// `range` is shared by a metric's plots, so that their slopes can be compared.
function mainEffectPlot({ metric, variable, values, means, choices }, range) {
  const [x, y] = [
    paddedScale(choices.length > 0 ? [-0.5, choices.length - 0.5] : values),
    paddedScale(range),
  ];
  const plot = Plot.framed(metric, x, y, variable);
  const points = values.map((value, i) => ({ x: x(value), estimate: { mean: means[i] } }));
  if (choices.length === 0) {
    plot.xAxis(x, y.range(), values.every(Number.isInteger));
    plot.band(points, y, ACCENT);
  } else {
    for (const { text, place } of levelLabels(choices, x(1) - x(0))) {
      plot.text(x(place), y.range()[0] + 12, text, "middle", "faint");
    }
  }
  plot.intervals(points, y, ACCENT);
  return plot;
}

export function sensitivitySection({ sensitivity }) {
  if (!sensitivity) return false;
  const draw = (metric) => {
    const rows = sensitivity.rows.filter((row) => row.metric === metric);
    const drawn = rows.filter((row) => row.values.length > 0).slice(0, MOST_MAIN_EFFECTS);
    const range = drawn.flatMap((row) => row.means);
    return [
      rankingPlot(metric, rows.slice(0, MOST_RANKED_VARIABLES)),
      ...drawn.map((row) => mainEffectPlot(row, range)),
    ];
  };
  return section(
    "sensitivity",
    "Which variables matter",
    [
      sensitivity.meaning,
      " Each small chart is a main effect: the mean at each value of one variable, while the others vary.",
    ],
    [...new Set(sensitivity.rows.map((row) => row.metric))].map((metric) => charts(draw(metric))),
  );
}

export function inputsSection(experiment) {
  const shown = experiment.notable(MOST_SCENARIO_COLUMNS);
  const rows = experiment.headlines
    .flatMap(({ name, cells }) =>
      shown.map((scenario) => ({ name, scenario, cell: cells[scenario.index] })),
    )
    .filter(({ cell }) => cell?.input);
  if (rows.length === 0) return false;
  const columns = [
    { title: "Metric", cell: (row) => named(row.name) },
    shown.length > 1 && { title: "Scenario", cell: (row) => named(row.scenario.name) },
    { title: "Mean", cell: (row) => estimateText(row.cell) },
    { title: "With the data's luck", cell: (row) => element("span.figure", row.cell.input) },
    { title: "Mostly from", cell: (row) => named(row.cell.sample) },
  ];
  return section(
    "inputs",
    "The luck of the data",
    experiment.input_meaning,
    table(columns.filter(Boolean), rows),
  );
}
