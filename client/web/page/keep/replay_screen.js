// Plays one replication: of a stored experiment, or of the open model with its present values.

import { showReplay } from "../../../replay/page/replay.js";
import { call, post } from "../api/calls.js";
import { editAddress } from "../edit/problem_list.js";
import { action, element, field, heading, link, named, textBox } from "../shell/controls.js";
import { go, navigation, withQuery } from "../shell/router.js";
import { readSpec, sourcePath } from "../work/checking.js";
import { workspace } from "../work/workspace.js";
import { replicationIn, scenarioMenu } from "./replication_fields.js";

function stage(traceRequest, options, signal) {
  const node = element("div");
  const load = async (from, to) =>
    (await post("replay", { ...traceRequest, from_time: from, to_time: to }, signal)).json();
  const start = () => {
    const replay = showReplay(node, { load }, options);
    signal.addEventListener("abort", () => replay.destroy());
  };
  navigation.addEventListener("shown", start, { once: true, signal });
  return element("div.card.stage", node);
}

/** `scenario` is a control, or false if there is only one. */
function picker(path, scenario, replication) {
  const show = (number) =>
    go(withQuery(path, { ...(scenario && { scenario: scenario.value }), replication: number }));
  const box = textBox(replication, () => {}, {
    inputMode: "numeric",
    onkeydown: ({ key }) => key === "Enter" && play.click(),
  });
  const play = action("Show", () => show(replicationIn(box)));
  return element(
    "div.row.replay-choice",
    scenario && field("Scenario", scenario),
    field("Replication", box),
    play,
    action("Next", () => show(Number(replicationIn(box)) + 1), "", {
      "aria-label": "Next replication",
    }),
  );
}

/** @type {import("../shell/router.js").Screen} */
export async function replayScreen({ parts: [id], query, signal }) {
  const { info, report } = await call("Get?view=report", { id, spread_limit: 0 }, signal);
  const scenario = query.get("scenario") || (report.scenarios[0]?.name ?? "");
  const replication = query.get("replication") ?? "0";
  const menu = report.scenarios.length > 1 && scenarioMenu(report.scenarios, scenario);
  const value = Number(query.get("value")).toLocaleString("en", { maximumSignificantDigits: 5 });
  const about = [
    `Replication ${replication}`,
    menu && [" of ", named(scenario)],
    query.has("metric") && [", in which ", named(query.get("metric")), ` was ${value}`],
  ];
  const layoutKey = report.provenance.spec.model_name ?? info.name;
  return [
    heading(
      ["Replay: ", named(info.name)],
      about,
      picker(`#/experiments/${id}/replay`, menu, replication),
      link(`#/experiments/${id}`, "Back to the report", ".btn"),
    ),
    stage({ id, scenario, replication }, { layoutKey }, signal),
  ];
}

/** @type {import("../shell/router.js").Screen} */
export async function trialReplayScreen({ query, signal }) {
  const open = /** @type {NonNullable<typeof workspace.spec>} */ (workspace.spec);
  const spec = await readSpec(open, signal, open.tree ? open.baseText() : undefined);
  const replication = query.get("replication") ?? "0";
  const onLine = (file, line) => go(editAddress(sourcePath(open, file) ?? open.path, line));
  return [
    heading(
      ["Replay: ", named(open.title)],
      `Replication ${replication}, with the values under Parameters`,
      picker("#/ask/replay", false, replication),
      link("#/ask", "Back to the question", ".btn"),
    ),
    stage({ spec, replication }, { layoutKey: spec.model_name, onLine }, signal),
  ];
}
