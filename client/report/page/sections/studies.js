// What studies add: the course of a search, which variables matter, and the luck of the data.

import { distinctLabels, widest } from "../charts/labels.js";
import { ACCENT, box, charts, errorBar, Plot } from "../charts/plot.js";
import { paddedScale, scaleOver } from "../charts/scales.js";
import { counted, element, named, section } from "../elements.js";
import { ends, isDefined, lowerEnd, upperEnd } from "../experiment.js";
import { table } from "../table.js";
import { MOST_SCENARIO_COLUMNS } from "./answer.js";
import { estimateText } from "./cells.js";

/** @import { SensitivityRow } from "../data.js" */
/** @import { Experiment } from "../experiment.js" */
/** @import { View } from "../view.js" */

const MOST_RANKED_VARIABLES = 30;
const MOST_MAIN_EFFECTS = 12;

/** @param {View} view @param {Experiment} experiment */
export function searchSection(view, experiment) {
  const { search, selection } = experiment.data;
  if (!search || search.steps.length === 0) return false;
  const { steps, spent } = search;
  const fresh = experiment.metricNamed(selection?.metric)?.cells[experiment.winner?.index ?? -1];
  const x = scaleOver([0, spent]);
  const y = paddedScale([...steps.map((step) => step.mean), ...ends([fresh])]);
  const title = selection?.metric ?? "Objective";
  const plot = Plot.framed(view, title, x, y, "replications", {
    isWide: true,
    unit: "best so far",
  });
  plot.xAxis(x, y.range(), true);
  const points = steps.map(({ at, mean, text }) => {
    return { x: x(at), y: y(mean), lines: [`after ${counted(at, "replication")}`, text] };
  });
  const stairs = points.map((point, i) => `${i === 0 ? `M${point.x},` : `H${point.x}V`}${point.y}`);
  plot.stroke([...stairs, `H${x(spent)}`], ACCENT, 1.8);
  if (isDefined(fresh)) {
    plot.intervals([{ x: x(spent), estimate: fresh }], y, "var(--good)");
    plot.ring(x(spent), y(fresh.mean));
    points.push({ x: x(spent), y: y(fresh.mean), lines: ["on fresh replications", fresh.text] });
  }
  plot.explain(points, ({ lines }) => lines);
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

/**
 * A bar for each variable: strong for what it does alone, and faint for what it does in all. On a
 * narrow page its words are above it.
 * @param {View} view @param {string} metric @param {SensitivityRow[]} rows
 */
function rankingPlot(view, metric, rows) {
  const { isNarrow, width } = view;
  const [top, pitch] = [6, isNarrow ? 58 : 24];
  const bottom = top + pitch * rows.length;
  const style = { isWide: true, unit: "% of its variance" };
  const plot = new Plot(view, `Effect on ${metric}`, bottom + 24, style);
  const names = rows.map((row) => row.variable);
  const words = rows.map(({ first, total }) => {
    const parts = [first && `${first.text} alone`, total && `${total.text} in all`];
    return parts.filter(Boolean).join(", ") || "–";
  });
  const left = isNarrow ? 6 : Math.min(width / 4, widest(names)) + 20;
  const x = scaleOver([0, 100], [left, width - (isNarrow ? 16 : widest(words) + 24)]);
  const at = (share) => x(100 * Math.min(1, Math.max(0, share)));
  const labels = distinctLabels(names, isNarrow ? width - left : left - 19);
  plot.xAxis(x, [bottom, top]);
  const marks = rows.map(({ first, total }, index) => {
    const y = top + pitch * (index + 1) - 12;
    if (isNarrow) {
      plot.text(left, y - 35, labels[index], "start", "haloed");
      plot.text(left, y - 19, words[index], "start", "faint haloed");
    } else {
      plot.text(0, y, labels[index]);
      plot.text(x(100) + 20, y, words[index]);
    }
    if (isDefined(total)) plot.fill([box(left, y - 8, at(total.mean) - left, 16)], ACCENT, 0.3);
    if (isDefined(first)) plot.fill([box(left, y - 8, at(first.mean) - left, 16)], ACCENT, 0.8);
    const share = total ?? first;
    if (isDefined(share)) {
      plot.stroke([errorBar(at(lowerEnd(share)), at(upperEnd(share)), y)], "var(--ink)", 1);
    }
    return { x: at(share?.mean ?? 0), y, lines: [names[index], words[index]] };
  });
  plot.explain(marks, ({ lines }) => lines);
  return plot;
}

/**
 * `range` is shared by a metric's plots, so that their slopes can be compared.
 * @param {View} view @param {SensitivityRow} row @param {number[]} range
 */
function mainEffectPlot(view, { metric, variable, values, means, choices }, range) {
  const x = paddedScale(choices.length > 0 ? [-0.5, choices.length - 0.5] : values);
  const y = paddedScale(range);
  const plot = Plot.framed(view, metric, x, y, variable);
  const points = values.map((value, i) => {
    return { value, x: x(value), y: y(means[i]), estimate: { mean: means[i] } };
  });
  if (choices.length === 0) {
    plot.xAxis(x, y.range(), values.every(Number.isInteger));
    plot.band(points, y, ACCENT);
  } else {
    plot.levelAxis(x, choices, y.range()[0]);
  }
  plot.intervals(points, y, ACCENT);
  const brief = d3.format(".5~g");
  plot.explain(points, ({ value, estimate }) => [
    `${variable}=${choices[value] ?? brief(value)}`,
    brief(estimate.mean),
  ]);
  return plot;
}

/** @param {View} view @param {Experiment} experiment */
export function sensitivitySection(view, { data: { sensitivity } }) {
  if (!sensitivity) return false;
  const draw = (metric) => {
    const rows = sensitivity.rows.filter((row) => row.metric === metric);
    const drawn = rows.filter((row) => row.values.length > 0).slice(0, MOST_MAIN_EFFECTS);
    const range = drawn.flatMap((row) => row.means);
    return charts([
      rankingPlot(view, metric, rows.slice(0, MOST_RANKED_VARIABLES)),
      ...drawn.map((row) => mainEffectPlot(view, row, range)),
    ]);
  };
  return section(
    "sensitivity",
    "Which variables matter",
    [
      sensitivity.meaning,
      " Each small chart is a main effect: the mean at each value of one variable, while the others vary.",
    ],
    [...new Set(sensitivity.rows.map((row) => row.metric))].map(draw),
  );
}

/** @param {View} view @param {Experiment} experiment */
export function inputsSection(view, experiment) {
  const shown = experiment.notable(MOST_SCENARIO_COLUMNS);
  const rows = experiment.headlines
    .flatMap(({ name, cells }) =>
      shown.map((scenario) => ({ name, scenario, cell: cells[scenario.index] })),
    )
    .filter(({ cell }) => cell?.input);
  if (rows.length === 0) return false;
  const columns = [
    { title: "Metric", cell: (row) => named(row.name) },
    shown.length > 1 && {
      title: "Scenario",
      cell: (row) => named(row.scenario.name),
      isLabel: true,
    },
    { title: "Mean", cell: (row) => estimateText(row.cell) },
    { title: "With the data's luck", cell: (row) => element("span.figure", row.cell.input) },
    { title: "Mostly from", cell: (row) => named(row.cell.sample) },
  ];
  const rowsTable = table(view, "inputs", columns, rows, { stacks: true });
  return section("inputs", "The luck of the data", experiment.data.input_meaning, rowsTable);
}
