// The top of the page: a one-sentence conclusion, and the figures behind it.

import { counted, element, grouped, inQuotes, listed, named, strong } from "../elements.js";
import { direction } from "../experiment.js";
import { table } from "../table.js";
import { notesOf, stateBanner } from "./banners.js";
import { comparedEstimate, estimateText } from "./cells.js";
import { changesOf, differingParameters, variedSentence } from "./changes.js";

/** @import { Metric, Selection } from "../data.js" */
/** @import { Experiment } from "../experiment.js" */
/** @import { View } from "../view.js" */
/** @typedef {[HTMLElement?, ...unknown[]]} Answer A sentence, and then what supports it. */

export const MOST_SCENARIO_COLUMNS = 5;
const MOST_CHANGES_IN_WORDS = 3;
const MOST_STANDINGS = 8;
const ONE_REPLICATION = "One replication cannot say how much of a figure is chance.";

const verdict = (...words) => element("p.verdict", words);

/** @param {Experiment} experiment @param {Selection} selection */
function selectionVerdict(experiment, selection) {
  const { winner, data } = experiment;
  const goal = [selection.maximize ? "highest " : "lowest ", strong(selection.metric)];
  if (winner) {
    const cell = experiment.metricNamed(selection.metric)?.cells[winner.index];
    if (data.search && cell) {
      // On fresh replications a runner-up may come out a little ahead.
      const figure = [strong(selection.metric), " at ", estimateText(cell)];
      return verdict(strong(winner.name), " is the best found, with ", figure, ".");
    }
    const figure = cell && [": ", estimateText(cell)];
    return verdict(strong(winner.name), " is best, with the ", goal, figure, ".");
  }
  if (selection.nearest) {
    const nearest = strong(selection.nearest);
    return verdict("Nothing was shown to meet the constraints. The nearest is ", nearest, ".");
  }
  if (data.search) return verdict("The search has no winner yet.");
  const { length } = selection.placings.filter((placing) => placing.dropped_after === undefined);
  return verdict(`No winner yet: ${counted(length, "scenario")} could still have the `, goal, ".");
}

/**
 * @param {View} view @param {Experiment} experiment @param {Selection} selection @returns {Answer}
 */
function selectionAnswer(view, experiment, selection) {
  const { scenarios, winner, asked, data } = experiment;
  const names = new Set([selection.metric, ...selection.constrained, ...asked.map((m) => m.name)]);
  const figures = [...names].map((title) => {
    const cells = experiment.metricNamed(title)?.cells ?? [];
    return { title, cell: ({ scenario }) => estimateText(cells[scenario]) };
  });
  const label = ({ scenario }) => {
    const changes = changesOf(experiment, scenarios[scenario]);
    return [named(scenarios[scenario].name), changes && element("small.faint", named(changes))];
  };
  /** @param {Selection["placings"][number]} placing */
  const words = ({ scenario, standing, dropped_after: dropped }) => {
    if (dropped !== undefined) return `${standing} replication${dropped === 1 ? "" : "s"}`;
    return scenario === winner?.index ? element("b.good", standing) : standing;
  };
  const columns = [
    { title: "Scenario", cell: label },
    ...figures,
    { title: "Verdict", cell: words },
  ];
  const leftOut = selection.placings.length - MOST_STANDINGS;
  return [
    selectionVerdict(experiment, selection),
    element("p.faint", selection.guarantee, data.search && [" ", data.search.summary]),
    table(view, "answer", columns, selection.placings.slice(0, MOST_STANDINGS), { stacks: true }),
    leftOut > 0 && element("p.faint", `And ${counted(leftOut, "other")}.`),
  ];
}

/** @param {Experiment} experiment @returns {Answer} */
function oneScenarioAnswer({ headlines: [main], keyMetrics, hasIntervals, data }) {
  /** @param {Metric} metric */
  const tile = ({ name, cells: [cell] }) => {
    const [mean, ...margin] = (cell?.text ?? "–").split(" ");
    return element(
      "div.tile",
      element("div.faint", named(name)),
      element("b.figure", mean),
      margin.length > 0 && [" ", element("span.faint.figure", margin.join(" "))],
    );
  };
  const [lead] = main.cells;
  const verb = main.is_pooled ? " is " : Number(lead?.n) > 1 ? " averages " : " was ";
  return [
    verdict(strong(main.name), verb, estimateText(lead), "."),
    element(
      "p.faint",
      hasIntervals
        ? `Each figure is a mean across replications, with its ${data.confidence} confidence interval.`
        : ONE_REPLICATION,
    ),
    element("div.tiles", keyMetrics.map(tile)),
  ];
}

/** @param {Experiment} experiment */
function comparisonVerdict(experiment) {
  const { headlines, scenarios, first, hasIntervals } = experiment;
  if (!hasIntervals) return rangeVerdict(experiment);
  const [metric] = headlines;
  const changes = scenarios.flatMap(({ name, index }) => {
    const cell = metric.cells[index];
    if (!direction(cell)) return [];
    const size = element("span.figure", cell?.difference?.text.replace(/^[-+]/, ""));
    return [[size, ` ${direction(cell)} with `, strong(name)]];
  });
  if (changes.length > MOST_CHANGES_IN_WORDS) return rangeVerdict(experiment);
  const [base, name] = [strong(first.name), strong(metric.name)];
  if (changes.length > 0)
    return verdict("Compared with ", base, ", ", name, " is ", listed(changes), ".");
  const canTell = metric.cells.some(
    (cell) => cell?.difference?.half !== undefined && !cell.difference.is_doubtful,
  );
  return canTell
    ? verdict(
        "No scenario differs from ",
        base,
        " in ",
        name,
        " by more than chance could explain.",
      )
    : verdict("There are too few values of ", name, " to compare the scenarios.");
}

/** @param {View} view @param {Experiment} experiment @returns {Answer} */
function fewScenariosAnswer(view, experiment) {
  const { keyMetrics, scenarios, first, hasIntervals } = experiment;
  const settings = differingParameters(experiment).map((name) => ({
    name,
    kind: "parameter-row",
    cell: (scenario) => {
      const text = experiment.setting(scenario, name);
      return text === experiment.setting(first, name) ? named(text) : strong(text);
    },
  }));
  const figures = keyMetrics.map((metric) => ({
    name: metric.name,
    kind: "metric-row",
    cell: ({ index }) => comparedEstimate(experiment, metric, index),
  }));
  const columns = [
    { title: "", cell: ({ name }) => named(name) },
    ...scenarios.map((scenario) => ({ title: scenario.name, cell: (row) => row.cell(scenario) })),
  ];
  const style = { stacks: true, classOf: (row) => row.kind };
  return [
    comparisonVerdict(experiment),
    table(view, "answer", columns, [...settings, ...figures], style),
    element(
      "p.faint",
      settings.length > 0 && "The shaded rows are what the scenarios change. ",
      hasIntervals
        ? [
            "▲ and ▼ mark real differences from ",
            inQuotes(first.name),
            ". The rest could be chance.",
          ]
        : [
            "Under each figure is its difference from ",
            inQuotes(first.name),
            `. ${ONE_REPLICATION}`,
          ],
    ),
  ];
}

/**
 * The lowest (0) or highest (-1) cell of a metric, and which scenarios have it.
 * @param {Experiment} experiment @param {Metric} metric @param {number} place
 */
function extreme(experiment, metric, place) {
  const ranked = experiment.ranked(metric);
  const cell = metric.cells[ranked.at(place)?.index ?? 0];
  const tied = ranked.filter(({ index }) => metric.cells[index]?.mean === cell?.mean);
  const others = tied.length > 1 && ` and ${counted(tied.length - 1, "other")}`;
  return { cell, name: tied[0]?.name ?? "", others };
}

/** @param {Experiment} experiment */
function rangeVerdict(experiment) {
  const [metric] = experiment.headlines;
  const [lowest, highest] = [0, -1].map((place) => extreme(experiment, metric, place));
  const inWords = ({ cell, name, others }) => [estimateText(cell), " with ", strong(name), others];
  return lowest.cell?.mean === highest.cell?.mean
    ? verdict(strong(metric.name), " is ", estimateText(lowest.cell), " wherever it is defined.")
    : verdict(strong(metric.name), " ranges from ", inWords(lowest), " to ", inWords(highest), ".");
}

/** @param {View} view @param {Experiment} experiment @returns {Answer} */
function manyScenariosAnswer(view, experiment) {
  const end = (place) => (metric) => {
    const { cell, name, others } = extreme(experiment, metric, place);
    return [estimateText(cell), element("small.faint", named(name), others)];
  };
  const tally = (way, mark) => (metric) => {
    const count = metric.cells.filter((cell) => direction(cell) === way).length;
    return count > 0
      ? element("span.figure", `${mark} ${grouped(count)}`)
      : element("span.faint", "0");
  };
  // A sample's first point is arbitrary, so it is not used as a baseline.
  const hasBaseline = !experiment.spec.sample;
  const hasTallies = hasBaseline && experiment.hasIntervals;
  const columns = [
    { title: "Metric", cell: ({ name }) => named(name) },
    { title: "Lowest", cell: end(0) },
    { title: "Highest", cell: end(-1) },
    hasBaseline && { title: "First scenario", cell: ({ cells }) => estimateText(cells[0]) },
    hasTallies && { title: "Below it", cell: tally("lower", "▼") },
    hasTallies && { title: "Above it", cell: tally("higher", "▲") },
  ];
  return [
    rangeVerdict(experiment),
    variedSentence(experiment),
    table(view, "answer", columns, experiment.keyMetrics, { stacks: true }),
    element(
      "p.faint",
      experiment.hasIntervals
        ? "The lowest and highest of many estimates owe something to luck."
        : ONE_REPLICATION,
      hasTallies && [
        " “Below it” and “Above it” count the scenarios that really differ from the first, ",
        inQuotes(experiment.first.name),
        ".",
      ],
    ),
  ];
}

/** @param {View} view @param {Experiment} experiment @returns {Answer} */
function answerFor(view, experiment) {
  const { headlines, scenarios } = experiment;
  const { failure, selection, search, sensitivity } = experiment.data;
  if (headlines.length === 0) {
    const yet = experiment.options.isLive ? " yet" : "";
    return failure ? [] : [verdict(search?.summary ?? `There are no figures to show${yet}.`)];
  }
  if (selection) return selectionAnswer(view, experiment, selection);
  const isOne = scenarios.length === 1;
  const isFew = scenarios.length <= MOST_SCENARIO_COLUMNS && !sensitivity;
  const [sentence, ...support] = isOne
    ? oneScenarioAnswer(experiment)
    : (isFew ? fewScenariosAnswer : manyScenariosAnswer)(view, experiment);
  if (!sensitivity) return [sentence, ...support];
  const lead = isOne && "At the parameters' present values, ";
  return [
    verdict(sensitivity.summary),
    element("p", lead, [...(sentence?.childNodes ?? [])]),
    ...support,
  ];
}

/** @param {View} view @param {Experiment} experiment */
export function answerSection(view, experiment) {
  const { selection } = experiment.data;
  const shown = selection ? experiment.asked : experiment.keyMetrics;
  const legend = experiment.data.legend.filter((_, i) => shown.some((m) => m.legend.includes(i)));
  const [sentence, ...support] = answerFor(view, experiment);
  const goals = selection ? [selection.metric, ...selection.constrained] : [];
  const notes = notesOf(experiment, [...goals, ...shown.map(({ name }) => name)]);
  const node = element(
    "section",
    stateBanner(experiment),
    sentence,
    notes.banner,
    support,
    legend.length > 0 && element("p.faint", legend.join(" ")),
    notes.aside,
  );
  return Object.assign(node, { id: "answer" });
}
