// The page, from top to bottom.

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

function showReport(experiment) {
  document.title = experiment.title;
  addEventListener("beforeprint", () => {
    for (const folded of document.querySelectorAll("main details")) folded.open = true;
  });
  fill(
    document.querySelector("main"),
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
