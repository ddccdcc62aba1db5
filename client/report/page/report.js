// The report, from top to bottom.

import { PALETTE } from "./charts/plot.js";
import { Subset } from "./choice.js";
import { element, named } from "./elements.js";
import { Experiment } from "./experiment.js";
import { answerSection } from "./sections/answer.js";
import { familiesSection } from "./sections/families.js";
import { fitSections } from "./sections/fits.js";
import { histogramsSection } from "./sections/histograms.js";
import { intervalsSection } from "./sections/intervals.js";
import { reproduceSection } from "./sections/reproduce.js";
import { responseSection } from "./sections/response.js";
import { seriesSection } from "./sections/series.js";
import { inputsSection, searchSection, sensitivitySection } from "./sections/studies.js";
import { metricsSection, scenariosSection } from "./sections/tables.js";
import { View } from "./view.js";

/** @import { Message, ReportOptions, ResultData } from "./data.js" */

const FIRST_METRICS = 4;
const FIRST_SCENARIOS = PALETTE.length - 2;

/** By container. @type {WeakMap<Element, View>} */
const views = new WeakMap();

/**
 * The sections that follow the reader's choice of metrics.
 * @param {View} view @param {Experiment} experiment
 */
function chartSections(view, experiment) {
  const metrics = new Subset(view, {
    key: "metrics",
    label: "Metrics",
    items: experiment.metrics,
    initial: experiment.keyMetrics.slice(0, FIRST_METRICS),
  });
  const scenarios = new Subset(view, {
    key: "scenarios",
    label: "Scenarios",
    items: experiment.scenarios,
    initial: experiment.notable(FIRST_SCENARIOS),
    isColoured: true,
  });
  if (experiment.headlines.length === 0) return seriesSection(view, experiment, [], scenarios);
  const sections = [
    responseSection(view, experiment, metrics.chosen),
    intervalsSection(view, experiment, metrics.chosen),
    seriesSection(view, experiment, metrics.chosen, scenarios),
    histogramsSection(view, experiment, metrics.chosen, scenarios),
    scenariosSection(view, experiment, metrics.chosen),
  ];
  return sections.some(Boolean) && element("div", metrics.picker("metric-picker"), sections);
}

/** @param {View} view @param {Experiment} experiment */
function resultSections(view, experiment) {
  const hasFigures = experiment.headlines.length > 0;
  return [
    answerSection(view, experiment),
    searchSection(view, experiment),
    sensitivitySection(view, experiment),
    inputsSection(view, experiment),
    hasFigures && familiesSection(view, experiment),
    chartSections(view, experiment),
    hasFigures && metricsSection(view, experiment),
    reproduceSection(experiment.data),
  ];
}

/**
 * Shows the report of a result, or of a fit, in `container`. A later call with the same container
 * updates it, and keeps the reader's choices, focus and scroll.
 * @param {Element} container @param {ResultData | Message} data @param {ReportOptions} [options]
 */
export function showReport(container, data, options = {}) {
  const view = views.get(container) ?? new View();
  views.set(container, view);
  if (view.root.parentNode !== container) container.replaceChildren(view.root);
  const experiment = data.fits ? undefined : new Experiment(data, options);
  // A search has no scenarios to count until it confirms its best.
  const facts = data.facts?.filter((fact) => !(data.search && fact === "0 replications"));
  view.show(() => [
    element(
      "header",
      options.hasHeading !== false && element("h1", named(data.title)),
      [facts?.join(" · "), data.savings].map((line) => line && element("p.faint", line)),
    ),
    experiment ? resultSections(view, experiment) : fitSections(view, data),
  ]);
}

for (const type of ["beforeprint", "afterprint"]) {
  addEventListener(type, () => {
    for (const { parentElement } of document.querySelectorAll(".report")) {
      if (parentElement) views.get(parentElement)?.setPrinting(type === "beforeprint");
    }
  });
}
