// The dialog for downloading a stored experiment's report, runs, result and logs.

import { request } from "../api/calls.js";
import {
  action,
  callout,
  dropDown,
  element,
  field,
  fill,
  make,
  textBox,
} from "../shell/controls.js";
import { showDialog } from "../shell/dialogs.js";
import { download } from "../shell/exports.js";
import { messageOf } from "../shell/notices.js";
import { fileNameFrom } from "../work/paths.js";
import { replicationIn, scenarioMenu } from "./replication_fields.js";

/** The service does not list a model's logs, so they are found in its text. */
function logNames({ model = "", modules = [] }) {
  const madeIn = (text, prefix) =>
    [...text.matchAll(/^(\w+)\s*=\s*Log\(/gm)].map(([, name]) => prefix + name);
  const ofModules = modules.flatMap(({ name, text = "" }) => madeIn(text, `${name}.`));
  return ["requests", "processes", ...madeIn(model, ""), ...ofModules];
}

export async function offerResults({ id, name }, report) {
  const closing = new AbortController();
  const fault = make("div", { role: "alert" });
  const getter = (label, pathOf, ending) => {
    const get = async () => {
      fill(fault);
      try {
        const response = await request(`experiments/${id}/${pathOf()}`, { signal: closing.signal });
        const blob = await response.blob().catch(() => {
          throw new Error("The download was cut short, so nothing was saved. Try again.");
        });
        download(fileNameFrom(name) + ending(), blob);
      } catch (error) {
        fill(fault, callout(".bad", messageOf(error)));
      }
    };
    return action("Download", get, "", { "aria-label": `Download the ${label.toLowerCase()}` });
  };
  const offer = (label, help, pathOf, ending) =>
    element(
      "div.row.spread.offer",
      element("div", element("b", label), element("small.muted", help)),
      getter(label, pathOf, ending),
    );

  const { spec } = report.provenance;
  const log = dropDown(logNames(spec), "requests", () => {});
  const scenario = scenarioMenu(report.scenarios, report.scenarios[0]?.name ?? "");
  const replication = textBox("0", () => {}, { inputMode: "numeric" });
  const logPath = () => {
    const query = {
      name: log.value,
      scenario: scenario.value,
      replication: replicationIn(replication),
    };
    return `log.csv?${new URLSearchParams(query)}`;
  };
  const content = [
    offer(
      "Report",
      "One page to send to others. It contains the model.",
      () => "report.html",
      () => ".html",
    ),
    !spec.optimize &&
      offer(
        "Runs",
        "CSV, with a row for each replication.",
        () => "runs.csv",
        () => "-runs.csv",
      ),
    offer(
      "Result",
      "JSON, with every statistic, for programs.",
      () => "result.json",
      () => ".json",
    ),
    offer(
      "Log",
      "CSV, with a row for each request, process or entry.",
      logPath,
      () => `-${log.value}.csv`,
    ),
    element(
      "div.fields",
      field("Log", log),
      field("Scenario", scenario),
      field("Replication", replication),
    ),
    fault,
  ];
  await showDialog("Download", content, [], "Close");
  closing.abort();
}
