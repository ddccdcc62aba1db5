// The top of the page: a one-sentence conclusion, and the figures behind it.

import { counted, element, grouped, inQuotes, named, strong } from "./elements.js";
import { direction } from "./experiment.js";
import { estimateText, scenarioColumns, table } from "./tables.js";

const MOST_KEY_METRICS = 6;
const MOST_TILES = 8;
export const MOST_SCENARIO_COLUMNS = 5;
const MOST_STANDINGS = 8;
const MOST_NOTES = 5;

const verdict = (...words) => element("p.verdict", words);

export function listed(phrases) {
  return phrases.map((phrase, i) => [
    i === 0 ? "" : i < phrases.length - 1 ? ", " : " and ",
    phrase,
  ]);
}

// A failure that names no replication is an error of the server, not of the model.
function failureBanner({ failure: { diagnostic, scenario, replication, time }, headlines }) {
  const { hint, related = [] } = diagnostic;
  const place = ({ span, message, source_line: line }) => [
    element(
      "p",
      span && [`Line ${span.line}`, span.file && [" of ", named(span.file)], ": "],
      message,
    ),
    line && element("pre", line.trim()),
  ];
  const isOfModel = replication !== undefined;
  const outcome = headlines.length > 0 ? "these results are partial" : "there are no results";
  return element(
    "div.banner.failed",
    element("h3", `The ${isOfModel ? "model" : "experiment"} failed, so ${outcome}`),
    [diagnostic, ...related].map(place),
    hint && element("p", `Hint: ${hint}`),
    isOfModel &&
      element(
        "p",
        `At time ${d3.format(".6~g")(time)} in replication ${replication} of scenario `,
        strong(scenario),
        ". ",
        element("code", "manyrun trace"),
        " replays it.",
        headlines.length > 0 && " The replications before it may not be a fair sample.",
      ),
  );
}

function partialBanner({ state }) {
  return element(
    "div.banner",
    element("h3", "These results are partial"),
    element(
      "p",
      state === "CANCELLED" ? "The experiment was stopped early." : "The experiment had not ended.",
      " The figures cover only the replications that had finished.",
    ),
  );
}

function notesBanner({ notes }) {
  const paragraphs = (some) => some.map((note) => element("p", note));
  const rest = notes.slice(MOST_NOTES);
  return element(
    "div.banner.notes",
    element("h3", "Notes"),
    paragraphs(notes.slice(0, MOST_NOTES)),
    rest.length > 0 &&
      element("details", element("summary", counted(rest.length, "more note")), paragraphs(rest)),
  );
}

function selectionAnswer(experiment) {
  const { selection, scenarios, winner } = experiment;
  const column = (metric) => {
    const cells = experiment.metrics.find(({ name }) => name === metric)?.cells ?? [];
    return { title: metric, cell: (row) => estimateText(cells[row.index]), cells };
  };
  const { cells } = column(selection.metric);
  const goal = [selection.maximize ? "highest " : "lowest ", strong(selection.metric)];
  const standings = selection.placings.map(
    ({ scenario: index, dropped_after: dropped, standing }) => ({
      index,
      name: scenarios[index].name,
      cell: cells[index],
      words:
        dropped !== undefined
          ? `${standing} ${dropped === 1 ? "replication" : "replications"}`
          : index === winner?.index
            ? element("b.best", standing)
            : standing,
    }),
  );
  const contenders = selection.placings.filter((placing) => placing.dropped_after === undefined);
  const leftOut = standings.length - MOST_STANDINGS;
  return [
    winner
      ? verdict(
          strong(winner.name),
          " is best, with the ",
          goal,
          standings[0].cell && [": ", estimateText(standings[0].cell)],
          ".",
        )
      : selection.nearest
        ? verdict(
            "Nothing was shown to meet the constraints. The nearest is ",
            strong(selection.nearest),
            ".",
          )
        : experiment.search
          ? verdict("The search has no winner yet.")
          : verdict(
              `No winner yet: ${counted(contenders.length, "scenario")} could still have the `,
              goal,
              ".",
            ),
    element("p.faint", selection.guarantee, experiment.search && [" ", experiment.search.summary]),
    table(
      [
        { title: "Scenario", cell: (row) => named(row.name) },
        ...[selection.metric, ...selection.constrained].map(column),
        { title: "Verdict", cell: (row) => row.words },
      ],
      standings.slice(0, MOST_STANDINGS),
    ),
    leftOut > 0 && element("p.faint", `And ${counted(leftOut, "other")}.`),
  ];
}

function oneScenarioAnswer({ headlines, confidence }) {
  const tile = ({ name, cells: [cell] }) => {
    const [mean, ...margin] = cell.text.split(" ");
    return element(
      "div.tile",
      element("div.faint", named(name)),
      element("b", mean),
      margin.length > 0 && [" ", element("span.faint.figure", margin.join(" "))],
    );
  };
  const [lead] = headlines[0].cells;
  return [
    verdict(
      strong(headlines[0].name),
      headlines[0].is_pooled ? " is " : lead.n > 1 ? " averages " : " was ",
      estimateText(lead),
      ".",
    ),
    element(
      "p.faint",
      lead.half === undefined
        ? "There are too few replications to say how much of that is chance."
        : `Each figure is a mean across replications, with its ${confidence} confidence interval.`,
    ),
    element("div.tiles", headlines.slice(0, MOST_TILES).map(tile)),
  ];
}

function meaningOfMarks({ first }) {
  return element(
    "p.faint",
    "▲ and ▼ mark real differences from ",
    inQuotes(first.name),
    ". The rest could be chance.",
  );
}

function fewScenariosAnswer(experiment) {
  const { headlines, scenarios, first } = experiment;
  const { name, cells } = headlines[0];
  const changes = scenarios
    .filter(({ index }) => direction(cells[index]))
    .map((scenario) => {
      const cell = cells[scenario.index];
      const size = element("span.figure", cell.difference.text.replace(/^[-+]/, ""));
      return [
        element(`span.${direction(cell)}`, size, ` ${direction(cell)}`),
        " with ",
        strong(scenario.name),
      ];
    });
  const canTell = cells.some(
    (cell) => cell?.difference?.half !== undefined && !cell.difference.is_doubtful,
  );
  return [
    changes.length > 0
      ? verdict(
          "Compared with ",
          strong(first.name),
          ", ",
          strong(name),
          " is ",
          listed(changes),
          ".",
        )
      : canTell
        ? verdict(
            "No scenario differs from ",
            strong(first.name),
            " in ",
            strong(name),
            " by more than chance could explain.",
          )
        : verdict("There are too few values of ", strong(name), " to compare the scenarios."),
    table(scenarioColumns(scenarios), headlines.slice(0, MOST_KEY_METRICS)),
    meaningOfMarks(experiment),
  ];
}

// The lowest (0) or highest (-1) cell of a metric, and which scenarios have it.
function extreme(experiment, metric, place) {
  const ranked = experiment.ranked(metric);
  const cell = metric.cells[ranked.at(place).index];
  const tied = ranked.filter(({ index }) => metric.cells[index].mean === cell.mean);
  const others = tied.length > 1 && ` and ${counted(tied.length - 1, "other")}`;
  return { cell, name: tied[0].name, others };
}

function manyScenariosAnswer(experiment) {
  const rows = experiment.headlines.slice(0, MOST_KEY_METRICS).map((metric) => ({
    ...metric,
    lowest: extreme(experiment, metric, 0),
    highest: extreme(experiment, metric, -1),
  }));
  const stacked = ({ cell, name, others }) => [
    estimateText(cell),
    element("small.faint", named(name), others),
  ];
  const inWords = ({ cell, name, others }) => [estimateText(cell), " with ", strong(name), others];
  const tally = (way, mark) => (row) => {
    const count = row.cells.filter((cell) => direction(cell) === way).length;
    return count > 0
      ? element(`span.figure.${way}`, `${mark} ${grouped(count)}`)
      : element("span.faint", "0");
  };
  const columns = [
    { title: "Metric", cell: (row) => named(row.name) },
    { title: "Lowest", cell: (row) => stacked(row.lowest) },
    { title: "Highest", cell: (row) => stacked(row.highest) },
  ];
  // A sample's first point is arbitrary, so it is not used as a baseline.
  const comparesWithFirst = !experiment.spec.sample;
  if (comparesWithFirst) {
    columns.push(
      { title: "First scenario", cell: (row) => estimateText(row.cells[0]) },
      { title: "Below it", cell: tally("lower", "▼") },
      { title: "Above it", cell: tally("higher", "▲") },
    );
  }
  const { name, lowest, highest } = rows[0];
  return [
    lowest.cell.mean === highest.cell.mean
      ? verdict(strong(name), " is ", estimateText(lowest.cell), " wherever it is defined.")
      : verdict(strong(name), " ranges from ", inWords(lowest), " to ", inWords(highest), "."),
    table(columns, rows),
    element(
      "p.faint",
      "The lowest and highest of many estimates owe something to luck.",
      comparesWithFirst && [
        " The last two columns count the scenarios that really differ from the first, ",
        inQuotes(experiment.first.name),
        ".",
      ],
    ),
  ];
}

// A sentence, and then what supports it.
function answerFor(experiment) {
  const { failure, selection, headlines, scenarios } = experiment;
  if (headlines.length === 0 && experiment.search && !failure)
    return [verdict(experiment.search.summary)];
  if (headlines.length === 0) return failure ? [] : [verdict("There are no figures to show.")];
  if (selection) return selectionAnswer(experiment);
  if (experiment.sensitivity) {
    const [sentence, ...support] = (
      scenarios.length === 1 ? oneScenarioAnswer : manyScenariosAnswer
    )(experiment);
    const lead = scenarios.length === 1 && "At the parameters' present values, ";
    return [
      verdict(experiment.sensitivity.summary),
      element("p", lead, [...sentence.childNodes]),
      ...support,
    ];
  }
  if (scenarios.length === 1) return oneScenarioAnswer(experiment);
  return (scenarios.length <= MOST_SCENARIO_COLUMNS ? fewScenariosAnswer : manyScenariosAnswer)(
    experiment,
  );
}

export function answerSection(experiment) {
  const banner = experiment.failure ? failureBanner : partialBanner;
  const warning = experiment.state !== "DONE" && banner(experiment);
  const [sentence, ...support] = answerFor(experiment);
  const notes = experiment.notes.length > 0 && notesBanner(experiment);
  const legend = experiment.headline_legend.map((line) => element("p.faint", line));
  const node = element("section", warning, sentence, notes, support, legend);
  return Object.assign(node, { id: "answer" });
}
