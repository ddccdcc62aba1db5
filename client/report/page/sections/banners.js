// Warnings that come before the figures.

import { counted, element, named, strong } from "../elements.js";

/** @import { Experiment } from "../experiment.js" */

const MOST_NOTES = 5;

/**
 * A failure that names no replication is an error of the server.
 * @param {Experiment} experiment
 */
function failureBanner({ data, headlines, options }) {
  const { diagnostic, scenario, replication, time } = data.failure;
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
      !data.provenance.spec?.external &&
      element(
        "p",
        `At time ${d3.format(".6~g")(time)} in replication ${replication} of scenario `,
        strong(scenario),
        ". ",
        options.onReplay
          ? "Press Replay to watch it."
          : [element("code", "manyrun trace"), " replays it."],
        headlines.length > 0 && " The replications before it may not be a fair sample.",
      ),
  );
}

/** @param {Experiment} experiment */
export function stateBanner(experiment) {
  const { state, failure } = experiment.data;
  if (state === "DONE") return false;
  if (failure) return failureBanner(experiment);
  if (experiment.options.isLive && state !== "CANCELLED") {
    return element("p.faint", "Still running. These figures cover the replications so far.");
  }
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

const paragraphs = (notes) => notes.map((note) => element("p", note));

const foldedNotes = (summary, notes) =>
  notes.length > 0 && element("details", element("summary", summary), paragraphs(notes));

/**
 * Gives a banner of notes, and apart from it those that doubt only the interval of a metric that
 * is not among `shown`. These do not bear on the answer, so they go under it.
 * @param {Experiment} experiment @param {string[]} shown
 */
export function notesOf(experiment, shown) {
  const isAside = (note) => {
    const name = /'([^']+)' (is too skewed|has too few observations|cannot be trusted)/.exec(
      note,
    )?.[1];
    return name && experiment.metricNamed(name) && !shown.includes(name);
  };
  const { notes } = experiment.data;
  const aside = notes.filter(isAside);
  return {
    banner: notesBanner(notes.filter((note) => !isAside(note))),
    aside: foldedNotes(`${counted(aside.length, "note")} on other metrics`, aside),
  };
}

/** @param {string[]} notes */
function notesBanner(notes) {
  if (notes.length === 0) return false;
  const rest = notes.slice(MOST_NOTES);
  return element(
    "div.banner.notes",
    element("h3", "Notes"),
    paragraphs(notes.slice(0, MOST_NOTES)),
    foldedNotes(counted(rest.length, "more note"), rest),
  );
}
