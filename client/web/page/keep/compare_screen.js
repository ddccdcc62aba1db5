// A scenario of one stored experiment beside a scenario of another.

import { call } from "../api/calls.js";
import {
  callout,
  card,
  element,
  field,
  heading,
  link,
  make,
  named,
  redraw,
  scroller,
} from "../shell/controls.js";
import { noteAddress, withQuery } from "../shell/router.js";
import { toText } from "../spec/yaml.js";
import { differenceOf, differenceText, obstacleTo, shareSeed } from "./difference.js";
import { shortId, stateBadge, timeLabel } from "./labels.js";
import { scenarioMenu } from "./replication_fields.js";

/** The result has the statistics, and the report their order and their rounding. */
async function loadSide(id, signal) {
  const [{ info, result }, { report }] = await Promise.all(
    ["Get", "Get?view=report"].map((method) => call(method, { id, spread_limit: 0 }, signal)),
  );
  if (!(result.scenarios?.length > 0)) throw new Error(`“${info.name}” has no results yet.`);
  return { info, result, report, scenario: result.scenarios[0] };
}

const table = (label, titles, rows) =>
  scroller(
    label,
    element(
      "table.list.figures",
      element(
        "thead",
        element(
          "tr",
          titles.map((title) => make("th", { scope: "col" }, title)),
        ),
      ),
      element("tbody", rows),
    ),
  );

const tableRow = (name, cells) =>
  element(
    "tr",
    make("th", { scope: "row" }, named(name)),
    cells.map((cell) => element("td", cell)),
  );

// The order of a map's keys means nothing in a reply.
const sortedJson = (value) =>
  JSON.stringify(value, (_key, item) =>
    item?.constructor === Object ? Object.fromEntries(Object.entries(item).sort()) : item,
  );

function settingsOf({ result, scenario }) {
  const { spec } = result.provenance;
  const settings = new Map();
  for (const [name, value] of Object.entries(scenario.parameters ?? {}).sort()) {
    settings.set(name, toText(JSON.parse(sortedJson(value))));
  }
  return settings
    .set("Run until", spec.until ?? "Nothing is left")
    .set("Warm-up", result.warmup ?? 0)
    .set("Most events", spec.max_events ?? "No limit")
    .set("Seed", spec.seed ?? "1")
    .set("Replications", scenario.replications);
}

function inputsCard(a, b) {
  const [ofA, ofB] = [a, b].map(settingsOf);
  const rows = [...new Set([...ofA.keys(), ...ofB.keys()])]
    .filter((name) => ofA.get(name) !== ofB.get(name))
    .map((name) =>
      tableRow(
        name,
        [ofA, ofB].map((each) => String(each.get(name) ?? "—")),
      ),
    );
  const differ = (pick) =>
    sortedJson(pick(a.result.provenance.spec)) !== sortedJson(pick(b.result.provenance.spec));
  const texts = ({ model, native, modules = [] }) => [
    model,
    native,
    modules.map(({ text }) => text),
  ];
  const data = ({ tables = [] }) =>
    tables.map(({ sheet, values, frame }) => [sheet?.text, values, frame]);
  const warnings = [
    differ(texts) && "The models differ, so a metric of the same name may not mean the same.",
    a.result.provenance.version !== b.result.provenance.version &&
      "They were run by different versions of manyrun.",
    [a, b].some(({ result }) => result.provenance.spec.bootstrap?.length > 0) &&
      "The intervals here cover the luck of the simulation, and not that of the observed data.",
    differ(data) && "Their data files differ.",
    ["Run until", "Warm-up", "Most events"].some((name) => ofA.get(name) !== ofB.get(name)) &&
      "They measure different stretches of time, which by itself changes counts and totals.",
  ].filter(Boolean);
  return card(
    "What differs in the inputs",
    warnings.map((text) => callout(".warning", text)),
    rows.length > 0
      ? table("Inputs", ["Setting", "A", "B"], rows)
      : element("p.muted", "None of the values that can be shown here."),
  );
}

function method(a, b) {
  const level =
    a.result.confidence <= b.result.confidence ? a.report.confidence : b.report.confidence;
  return [
    `Each difference has an interval of at least ${level}. `,
    shareSeed(a, b)
      ? "They share a seed, so it is the sum of their two intervals, which is cautious. "
      : "Their seeds differ, so they are independent. ",
    "“Could be chance” does not mean that they are equal, and among many metrics a few will " +
      "differ by chance. Two scenarios in one experiment give a much sharper comparison.",
  ];
}

function resultsCard(a, b) {
  const obstacle = obstacleTo(a, b);
  const lookUp = (side) => {
    const index = side.result.scenarios.indexOf(side.scenario);
    return {
      metrics: new Map(side.scenario.metrics?.map((metric) => [metric.name, metric])),
      texts: new Map(side.report.metrics.map(({ name, cells }) => [name, cells[index]?.text])),
    };
  };
  const [inA, inB] = [a, b].map(lookUp);
  const row = (name) => {
    const figures = [inA, inB].map(({ texts }) => texts.get(name) ?? "—");
    if (obstacle) return tableRow(name, figures);
    const difference = differenceOf(inA.metrics.get(name), inB.metrics.get(name), a, b);
    if ("reason" in difference)
      return tableRow(name, [...figures, "—", element("span.muted", difference.reason)]);
    const { isReal, mean, half } = difference;
    const verdict = isReal
      ? element("b", mean > 0 ? "▲ B is higher" : "▼ B is lower")
      : element("span.muted", mean === 0 && half === 0 ? "No difference seen" : "Could be chance");
    return tableRow(name, [...figures, differenceText(difference), verdict]);
  };
  const all = [...a.report.metrics, ...b.report.metrics];
  const leading = new Set(all.filter((metric) => metric.is_headline).map(({ name }) => name));
  const others = new Set(all.map(({ name }) => name).filter((name) => !leading.has(name)));
  const titles = ["Mean", "A", "B", ...(obstacle ? [] : ["B − A", "Verdict"])];
  const notes = [a, b].flatMap(({ result }, index) =>
    (result.notes ?? []).map(({ text }) =>
      callout(".warning", element("b", `${"AB"[index]}: `), text),
    ),
  );
  return card(
    "What differs in the results",
    obstacle && callout(".warning", "No differences are given. ", obstacle),
    table("Leading metrics", titles, [...leading].map(row)),
    !obstacle && element("p.muted", method(a, b)),
    others.size > 0 &&
      element(
        "details",
        element("summary", "Every other metric"),
        table("Other metrics", titles, [...others].map(row)),
      ),
    notes,
  );
}

/** @type {import("../shell/router.js").Screen} */
export async function compareScreen({ parts, query, signal }) {
  const [a, b] = await Promise.all(parts.map((id) => loadSide(id, signal)));
  const choose = (side, name) => {
    side.scenario = side.result.scenarios.find((each) => each.name === name) ?? side.scenario;
  };
  choose(a, query.get("a") ?? a.result.selection?.winner);
  choose(b, query.get("b") ?? b.result.selection?.winner ?? a.scenario.name);
  const body = element("div.stack");
  const draw = () => redraw(body, inputsCard(a, b), resultsCard(a, b));
  const sideCard = (side, letter) => {
    const { info, result } = side;
    const onChoose = (name) => {
      choose(side, name);
      noteAddress(
        withQuery(location.hash.split("?")[0], { a: a.scenario.name, b: b.scenario.name }),
      );
      draw();
    };
    return card(
      [element("span.letter", letter), link(`#/experiments/${info.id}`, named(info.name))],
      element(
        "p.muted",
        stateBadge(info),
        " ",
        timeLabel(info.submit_time),
        ` · ${shortId(info.id)}`,
      ),
      result.scenarios.length > 1 &&
        field(
          `Scenario of ${letter}`,
          scenarioMenu(result.scenarios, side.scenario.name, onChoose),
        ),
    );
  };
  draw();
  return [
    heading("Compare two experiments", "", link("#/experiments", "All experiments", ".btn")),
    element("div.stack", element("div.pair", sideCard(a, "A"), sideCard(b, "B")), body),
  ];
}
