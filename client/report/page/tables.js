// Tables. A column is {title, cell(row)}, and sorts if it also has key(row).

import {
  button,
  Choice,
  counted,
  element,
  fill,
  grouped,
  inQuotes,
  menu,
  named,
  section,
} from "./elements.js";
import { differenceText, direction, isDefined } from "./experiment.js";

const FIRST_ROWS = 60;
const MORE_ROWS = 1000;

export const estimateText = (estimate) =>
  element(isDefined(estimate) ? "span.figure" : "span.faint", estimate?.text ?? "–");
export const differenceMark = (tag, cell) =>
  element(`${tag}.figure.${direction(cell) ?? "faint"}`, differenceText(cell));

// Rows with no value go last, whichever way the rest are sorted.
export function sorted(rows, key, isDescending) {
  const alphabet = new Intl.Collator("en", { numeric: true });
  const isMissing = (value) => value === undefined || Number.isNaN(value);
  const compare = (a, b) => (typeof a === "string" ? alphabet.compare(a, b) : d3.ascending(a, b));
  const present = rows
    .filter((row) => !isMissing(key(row)))
    .sort((a, b) => (isDescending ? -1 : 1) * compare(key(a), key(b)));
  return present.concat(rows.filter((row) => isMissing(key(row))));
}

export function table(columns, rows) {
  const [body, more] = [element("tbody"), element("p.faint")];
  let [ordered, shown] = [rows, FIRST_ROWS];
  const draw = () => {
    fill(
      body,
      ordered.slice(0, shown).map((row) =>
        element(
          "tr",
          columns.map(({ cell }) => element("td", cell(row))),
        ),
      ),
    );
    fill(
      more,
      shown < rows.length && [
        `The first ${grouped(shown)} of ${grouped(rows.length)} rows. `,
        button("button.screen-only", "Show more", () => {
          shown += MORE_ROWS;
          draw();
        }),
      ],
    );
  };
  const headings = columns.map(({ title, key }) => {
    if (!key) return element("th", named(title));
    const heading = element(
      "th",
      button("button", named(title), () => {
        const isDescending = heading.ariaSort === "ascending";
        for (const other of headings) other.ariaSort = null;
        heading.ariaSort = isDescending ? "descending" : "ascending";
        ordered = sorted(rows, key, isDescending);
        draw();
      }),
    );
    return heading;
  });
  draw();
  return [
    element("div.scrolls", element("table", element("thead", element("tr", headings)), body)),
    more,
  ];
}

// For rows that are metrics: a column for each scenario, with its difference under its mean.
export function scenarioColumns(scenarios) {
  return [
    { title: "Metric", cell: ({ name }) => named(name) },
    ...scenarios.map(({ name, index }) => ({
      title: name,
      cell: ({ cells }) => [
        estimateText(cells[index]),
        index > 0 && differenceMark("small", cells[index]),
      ],
    })),
  ];
}

export function scenariosSection(experiment, metrics) {
  const { scenarios, first, varied, spec } = experiment;
  if (scenarios.length < 2) return false;
  // A swept or sampled scenario is named after its settings, so they stand in for its name.
  const isNamed = spec.scenarios.length > 0 || varied.length === 0;
  const countsDiffer = scenarios.some(({ replications }) => replications !== first.replications);
  const columns = () =>
    [
      isNamed && { title: "Scenario", cell: ({ name }) => named(name), key: ({ name }) => name },
      ...varied.map((title, i) => ({
        title,
        cell: ({ settings }) => settings[i],
        key: ({ settings }) => Number(settings[i].replace("inf", "Infinity")),
      })),
      countsDiffer && {
        title: "Replications",
        cell: (s) => grouped(s.replications),
        key: (s) => s.replications,
      },
      ...metrics.chosen.map(({ name, cells }) => ({
        title: name,
        cell: ({ index }) => [
          estimateText(cells[index]),
          index > 0 && differenceMark("small", cells[index]),
        ],
        key: ({ index }) => cells[index]?.mean,
      })),
    ].filter(Boolean);
  return section(
    "scenarios",
    "Every scenario",
    [
      "Means, and under them differences from ",
      inQuotes(first.name),
      ". ",
      element("span.screen-only", "Click a heading to sort."),
    ],
    Choice.follow([metrics], () => table(columns(), scenarios)),
  );
}

// A choice of one scenario, and its menu if there are several.
export function scenarioChoice({ scenarios, winner, first }) {
  const choice = new Choice("Scenario", scenarios, [winner ?? first]);
  if (scenarios.length < 2) return [choice, false];
  const chooser = menu(
    "Scenario",
    scenarios.map(({ name }) => name),
    (index) => choice.set([scenarios[index]]),
    choice.chosen[0].index,
  );
  return [choice, element("div.controls", element("span.faint", "Scenario"), chooser)];
}

export function metricsSection(experiment) {
  const { metrics, metrics_left_out: leftOut } = experiment;
  const [choice, chooser] = scenarioChoice(experiment);
  const columns = ([{ index, replications }]) => {
    const spreadColumn = ([title, field]) => ({
      title,
      cell: ({ cells }) => element("span.figure", cells[index]?.spread?.[field] ?? "–"),
      key: ({ cells }) => Number(cells[index]?.spread?.[field]),
    });
    const isPatchy = metrics.some(({ cells }) => cells[index]?.n < replications);
    return [
      { title: "Metric", cell: ({ name }) => named(name), key: ({ name }) => name },
      {
        title: "Mean",
        cell: ({ cells }) => estimateText(cells[index]),
        key: ({ cells }) => cells[index]?.mean,
      },
      Boolean(experiment.spec.controls) && {
        title: "Without controls",
        cell: ({ cells }) => element("span.figure", cells[index]?.raw_text ?? "–"),
        key: ({ cells }) => Number.parseFloat(cells[index]?.raw_text),
      },
      index > 0 && {
        title: "Difference",
        cell: ({ cells }) => differenceMark("span", cells[index]),
        key: ({ cells }) => cells[index]?.difference?.mean,
      },
      ...[
        ["SD", "sd"],
        ["Min", "min"],
        ["5%", "p5"],
        ["Median", "p50"],
        ["95%", "p95"],
        ["Max", "max"],
      ].map(spreadColumn),
      isPatchy && {
        title: "Defined in",
        cell: ({ cells }) => cells[index]?.n,
        key: ({ cells }) => cells[index]?.n,
      },
    ].filter(Boolean);
  };
  return section(
    "metrics",
    "Every metric",
    [
      ["The mean, and the spread across replications.", ...experiment.legend].join(" "),
      leftOut > 0 &&
        ` ${counted(leftOut, "more metric")} did not fit in this page; --metrics chooses which it holds.`,
    ],
    chooser,
    Choice.follow([choice], () => table(columns(choice.chosen), metrics)),
  );
}
