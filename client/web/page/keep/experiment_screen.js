// One stored experiment: its report as it forms, and what can be done with it.

import { showReport } from "../../../report/page/report.js";
import { call, isAborted, request } from "../api/calls.js";
import { session } from "../api/session.js";
import {
  action,
  callout,
  element,
  fill,
  grouped,
  heading,
  link,
  make,
  named,
  redraw,
} from "../shell/controls.js";
import { copy } from "../shell/exports.js";
import { messageOf } from "../shell/notices.js";
import { go, navigation, showAgain, withQuery } from "../shell/router.js";
import { openStored } from "../work/opening.js";
import { askToExtend, confirmDelete } from "./changes.js";
import { offerResults } from "./downloads.js";
import { isActive, ownerOf, shortId, stateBadge, timeLabel } from "./labels.js";
import { watch } from "./watching.js";

function progressText({ done = 0, expected = 0, stage, piloting, queue_position: place }) {
  if (place) return `Waiting for its turn, in place ${place}`;
  const doing = piloting
    ? "Choosing the warm-up"
    : stage && stage[0].toUpperCase() + stage.slice(1);
  const counts = `${grouped(Number(done))} of ${grouped(Number(expected))} replications`;
  return doing ? `${doing}: ${counts}` : counts;
}

function progressBar() {
  const bar = make("progress", { "aria-label": "Progress" });
  const text = element("span.muted", "Starting…");
  const show = (progress) => {
    const [done, expected] = [Number(progress.done ?? 0), Number(progress.expected ?? 0)];
    if (expected > 0 && done > 0) bar.value = done / expected;
    else bar.removeAttribute("value");
    text.textContent = progressText(progress);
  };
  return { node: element("div.progress", bar, text), show };
}

function copyLink(id) {
  const note = session.hasFolder
    ? "Copied. This link works only on this computer: send others the report."
    : "Copied the link. Whoever opens it needs a token.";
  return copy(new URL(`#/experiments/${id}`, location.href).href, note);
}

async function runAgain(id) {
  // The report's copy of the spec leaves out the tables.
  const { result } = await call("Get", { id, spread_limit: 0 });
  await openStored(result.provenance.spec);
}

async function replayBar(id, { scenario, metric, low, high, pick = "max" }) {
  const path = withQuery(`experiments/${id}/replication`, { scenario, metric, low, high, pick });
  const { replication = 0, value } = await (await request(path)).json();
  go(withQuery(`#/experiments/${id}/replay`, { scenario, replication, metric, value }));
}

/** A snapshot of a search has only its latest step, so those that were seen before are kept. */
function withEarlierSteps(newer, { search: earlier }) {
  const latest = newer.search?.steps[0];
  if (!latest || !earlier || !isActive(newer)) return newer;
  const steps = [...earlier.steps.filter(({ at }) => at < latest.at), ...newer.search.steps];
  return { ...newer, search: { ...newer.search, steps } };
}

function actionsFor(info, report) {
  const { id } = info;
  const mayChange = session.mayChange(info);
  const extend = async () => (await askToExtend(id, report)) && showAgain();
  const remove = async () => (await confirmDelete([info])) && go("#/experiments");
  const { failure, selection, scenarios } = report;
  const shown =
    failure?.replication !== undefined
      ? { scenario: failure.scenario, replication: failure.replication }
      : { scenario: scenarios[selection?.winner ?? 0]?.name ?? "" };
  const replay = link(withQuery(`#/experiments/${id}/replay`, shown), "Replay", ".btn");
  return [
    isActive(info)
      ? [mayChange && action("Cancel", () => call("Cancel", { id }), ".danger"), replay]
      : [
          replay,
          action("Download…", () => offerResults(info, report)),
          mayChange && action("Extend…", extend),
        ],
    session.canRun && action("Run again with a change", () => runAgain(id)),
    action("Copy link", () => copyLink(id)),
    mayChange && !isActive(info) && action("Delete…", remove, ".quiet"),
  ];
}

/** @type {import("../shell/router.js").Screen} */
export async function experimentScreen({ parts, signal }) {
  const first = await call("Get?view=report", { id: parts[0] }, signal);
  const { info } = first;
  let { report } = first;
  const { spec } = report.provenance;
  const actions = element("div.row");
  const badge = make("span", { role: "status" });
  const progress = progressBar();
  const fault = make("div", { role: "alert" });
  const paper = element("div");

  const showState = (state) => {
    info.state = state;
    fill(badge, stateBadge(info));
    redraw(actions, actionsFor(info, report));
    progress.node.hidden = !isActive(info);
  };
  const draw = () => {
    const isLive = isActive(info);
    // A search keeps no outcomes in which to look for a bar's replication.
    const onReplay = isLive || spec.optimize ? undefined : (bar) => replayBar(info.id, bar);
    showReport(paper, report, { spec, isLive, onReplay, hasHeading: false });
  };
  const lost = callout(
    ".warning",
    "The connection is lost. The experiment is safe, and this page will catch up.",
  );
  const listeners = {
    progress: progress.show,
    connection: (isConnected) =>
      isConnected ? lost.remove() : lost.isConnected || fill(fault, lost),
    report: (newer) => {
      report = withEarlierSteps(newer, report);
      if (report.state !== info.state) showState(report.state);
      draw();
    },
  };

  showState(report.state);
  progress.show(info.progress ?? {});
  // The report fits itself to its container, which must first be on the page.
  navigation.addEventListener("shown", draw, { once: true, signal });
  if (isActive(info)) {
    watch(info.id, listeners, signal).catch((error) => {
      if (isAborted(error)) return;
      progress.node.hidden = true;
      fill(fault, callout(".bad", messageOf(error)));
    });
  }
  const owner = ownerOf(info);
  const facts = [
    badge,
    " ",
    timeLabel(info.submit_time),
    owner && [" · ", named(owner)],
    ` · ${shortId(info.id)}`,
  ];
  return [
    heading(named(info.name || "Untitled"), facts, actions),
    element("div.stack", fault, progress.node, element("div.card.paper", paper)),
  ];
}
