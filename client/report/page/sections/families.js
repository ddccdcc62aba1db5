// Many objects with one shape, as a table with a row for each.

import { Subset } from "../choice.js";
import { element, named, section } from "../elements.js";
import { sorted, table } from "../table.js";
import { comparedEstimate } from "./cells.js";
import { scenarioChoice, sortHint } from "./tables.js";

/** @import { Family } from "../data.js" */
/** @import { Experiment } from "../experiment.js" */
/** @import { View } from "../view.js" */

/**
 * @param {View} view @param {Experiment} experiment @param {Family} family
 * @param {number} scenario
 */
function familyTable(view, experiment, family, scenario) {
  const items = family.columns.filter(({ metrics }) => metrics.some((index) => index !== null));
  if (items.length === 0) return false;
  const headlines = items.filter((column) => column.is_headline);
  const key = `family ${family.shape}`;
  const initial = headlines.length > 0 ? headlines : items;
  const columns = new Subset(view, { key, label: "Columns", items, initial });
  const figures = columns.chosen.map(({ name, metrics }) => {
    const metricOf = (row) => experiment.metrics[metrics[row] ?? -1];
    return {
      title: name,
      cell: (row) => comparedEstimate(experiment, metricOf(row), scenario),
      key: (row) => metricOf(row)?.cells[scenario]?.mean,
    };
  });
  const names = {
    title: family.shape,
    cell: (row) => named(family.rows[row]),
    key: (row) => family.rows[row],
  };
  const rows = [...family.rows.keys()];
  return element(
    "div.family",
    element("h3", named(family.shape)),
    columns.picker(),
    table(view, key, [names, ...figures], figures[0] ? sorted(rows, figures[0].key, true) : rows),
  );
}

/** @param {View} view @param {Experiment} experiment */
export function familiesSection(view, experiment) {
  const { index, controls } = scenarioChoice(view, experiment, "scenario of families");
  const tables = experiment.data.families.map((one) => familyTable(view, experiment, one, index));
  const explanation = ["The highest of the first column is at the top.", sortHint()];
  return (
    tables.some(Boolean) &&
    section("families", "Objects side by side", explanation, controls, tables)
  );
}
