// The page, from top to bottom.

import { answerSection } from "./answer.js";
import { Choice, element, fill, named } from "./elements.js";
import { Experiment } from "./experiment.js";
import { familiesSection } from "./families.js";
import { showFits } from "./fits.js";
import { histogramsSection } from "./histograms.js";
import { intervalsSection } from "./intervals.js";
import { reproduceSection } from "./reproduce.js";
import { responseSection } from "./response.js";
import { seriesSection } from "./series.js";
import { inputsSection, searchSection, sensitivitySection } from "./studies.js";
import { metricsSection, scenariosSection } from "./tables.js";

const FIRST_METRICS = 4;

function figureSections(experiment) {
  const metrics = new Choice(
    "Metrics",
    experiment.metrics,
    experiment.headlines.slice(0, FIRST_METRICS),
  );
  const picker = metrics.picker();
  if (picker) picker.classList.add("metric-picker");
  return [
    familiesSection(experiment),
    element(
      "div",
      picker,
      responseSection(experiment, metrics),
      intervalsSection(experiment, metrics),
      seriesSection(experiment),
      histogramsSection(experiment, metrics),
      scenariosSection(experiment, metrics),
    ),
    metricsSection(experiment),
  ];
}

addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll(".report details")) folded.open = true;
});

export function showReport(container, data) {
  container.classList.add("report");
  if (data.fits) return showFits(container, data);
  const experiment = new Experiment(data);
  fill(
    container,
    element(
      "header",
      element("h1", named(experiment.title)),
      element("p.faint", experiment.facts.join(" · ")),
      experiment.savings ? element("p.faint", experiment.savings) : [],
    ),
    answerSection(experiment),
    searchSection(experiment),
    sensitivitySection(experiment),
    inputsSection(experiment),
    experiment.headlines.length > 0 ? figureSections(experiment) : seriesSection(experiment),
    reproduceSection(experiment),
  );
}
