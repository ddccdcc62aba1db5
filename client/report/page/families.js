// Many objects with one shape, as a table with a row for each.
//
// A family has the names of its `rows`, busiest first, and `columns`. A column has for each row
// the index of a metric, or null.

import { Choice, element, named, section } from "./elements.js";
import { differenceMark, estimateText, scenarioChoice, sorted, table } from "./tables.js";

function familyTable(experiment, family, scenario) {
  const columns = family.columns.filter(({ metrics }) => metrics.some((index) => index !== null));
  if (columns.length === 0) return false;
  const headlines = columns.filter((column) => column.is_headline);
  const choice = new Choice("Columns", columns, headlines.length > 0 ? headlines : columns);
  const draw = () => {
    const { index } = scenario.chosen[0];
    const figures = choice.chosen.map(({ name, metrics }) => {
      const cellOf = (row) => experiment.metrics[metrics[row]]?.cells[index];
      return {
        title: name,
        cell: (row) => [
          estimateText(cellOf(row)),
          index > 0 && differenceMark("small", cellOf(row)),
        ],
        key: (row) => cellOf(row)?.mean,
      };
    });
    const names = {
      title: family.shape,
      cell: (row) => named(family.rows[row]),
      key: (row) => family.rows[row],
    };
    const rows = d3.range(family.rows.length);
    return table(
      [names, ...figures],
      figures.length > 0 ? sorted(rows, figures[0].key, true) : rows,
    );
  };
  return element(
    "div.family",
    element("h3", named(family.shape)),
    choice.picker(),
    Choice.follow([choice, scenario], draw),
  );
}

export function familiesSection(experiment) {
  const [scenario, chooser] = scenarioChoice(experiment);
  const tables = experiment.families.map((family) => familyTable(experiment, family, scenario));
  return (
    tables.some(Boolean) &&
    section(
      "families",
      "Objects side by side",
      [
        "Means, with the highest of the first column at the top. ",
        element("span.screen-only", "Click a heading to sort."),
      ],
      chooser,
      tables,
    )
  );
}
