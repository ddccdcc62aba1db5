// The stored experiments: search them, and choose some to compare or delete.

import { call } from "../api/calls.js";
import { session } from "../api/session.js";
import {
  action,
  callout,
  counted,
  element,
  fill,
  grouped,
  heading,
  link,
  make,
  named,
  redraw,
  textBox,
} from "../shell/controls.js";
import { messageOf } from "../shell/notices.js";
import { go, noteAddress, withQuery } from "../shell/router.js";
import { latestOnly, pause } from "../shell/timing.js";
import { confirmDelete } from "./changes.js";
import { isActive, ownerOf, shortId, stateBadge, timeLabel } from "./labels.js";

const PAGE_SIZE = 50;
const TYPING_PAUSE_MS = 200;
const POLL_MS = { active: 1500, idle: 10_000 };

async function listPages(search, pages, signal) {
  const experiments = [];
  let token = "";
  for (let page = 0; page < pages && (page === 0 || token); ++page) {
    const reply = await call("List", { search, page_size: PAGE_SIZE, page_token: token }, signal);
    experiments.push(...(reply.experiments ?? []));
    token = reply.next_page_token;
  }
  return { experiments, hasMore: Boolean(token) };
}

function countText({ state, progress, outcomes }) {
  const count = Number(progress?.done ?? outcomes ?? 0);
  // A finished search keeps no outcomes, so the list cannot count what it ran.
  return state === "DONE" && count === 0 ? "—" : grouped(count);
}

function row(info, isChosen, onToggle) {
  const { id, name } = info;
  const box = make("input", {
    type: "checkbox",
    checked: isChosen,
    onchange: () => onToggle(info),
    "aria-label": `Choose ${name}, ${shortId(id)}`,
  });
  const title = make("a", { href: `#/experiments/${id}`, name: id }, named(name || "Untitled"));
  const owner = ownerOf(info);
  return element(
    "tr",
    element("td.choose", element("label", box)),
    element("td.name", title, element("small.muted", shortId(id), owner && [" · ", named(owner)])),
    element("td.state", stateBadge(info)),
    element("td.count", countText(info)),
    element("td.time.muted", timeLabel(info.submit_time)),
  );
}

const tableHead = () =>
  element(
    "thead",
    element(
      "tr",
      element("th", element("span.unseen", "Chosen")),
      element("th", "Experiment"),
      element("th", "State"),
      element("th.count", "Replications"),
      element("th.time", "Submitted"),
    ),
  );

/** @type {import("../shell/router.js").Screen} */
export function listScreen({ query, signal }) {
  let search = query.get("search") ?? "";
  let pages = 1;
  const chosen = new Map();
  const body = element("div", element("p.muted.loading", "Loading…"));
  const fault = make("div", { role: "alert" });
  const count = make("span.muted", { role: "status" });

  const compare = action("Compare", () => {
    const [older, newer] = [...chosen.values()].sort(
      (a, b) => Date.parse(a.submit_time) - Date.parse(b.submit_time),
    );
    go(`#/experiments/${older.id}/compare/${newer.id}`);
  });
  const remove = action("Delete…", async () => {
    if (!(await confirmDelete([...chosen.values()]))) return;
    chosen.clear();
    showChosen();
    follow();
  });
  const showChosen = () => {
    const mayDelete = [...chosen.values()].every((info) => session.mayChange(info));
    compare.disabled = chosen.size !== 2;
    remove.disabled = chosen.size === 0 || !mayDelete;
    count.textContent =
      chosen.size === 0
        ? "Tick two to compare them"
        : `${chosen.size} chosen${session.canRun && !mayDelete ? ". You can delete only your own" : ""}`;
  };
  const toggle = (info) => {
    if (!chosen.delete(info.id)) chosen.set(info.id, info);
    showChosen();
  };

  const draw = ({ experiments, hasMore }) => {
    const more = () => {
      ++pages;
      follow();
    };
    const rows = experiments.map((info) => row(info, chosen.has(info.id), toggle));
    const none = search
      ? "No experiment's name, id or owner has that text."
      : ["Nothing has been run yet. ", session.canRun && link("#/", "Start with an example.")];
    redraw(
      body,
      rows.length === 0
        ? element("p.muted.loading", none)
        : make(
            "table.list",
            { "aria-label": counted(rows.length, "experiment") },
            tableHead(),
            element("tbody", rows),
          ),
      hasMore && element("div.row.more", action("Show more", more)),
    );
  };
  const follow = latestOnly(async (following) => {
    let shown = "";
    for (;;) {
      let wait = POLL_MS.active;
      try {
        const listed = await listPages(search, pages, following);
        fill(fault);
        if (JSON.stringify(listed) !== shown) draw(listed);
        shown = JSON.stringify(listed);
        if (!listed.experiments.some(isActive)) wait = POLL_MS.idle;
      } catch (/** @type {any} */ error) {
        following.throwIfAborted();
        if (!fault.firstChild) fill(fault, callout(".bad", messageOf(error)));
        if (error.code !== "UNAVAILABLE") return;
      }
      await pause(wait, following);
    }
  }, signal);

  const onSearch = (text) => {
    search = text.trim();
    pages = 1;
    noteAddress(search ? withQuery("#/experiments", { search }) : "#/experiments");
    follow(TYPING_PAUSE_MS);
  };
  const searchBox = textBox(search, onSearch, {
    type: "search",
    placeholder: "Search by name, id or owner",
    "aria-label": "Search",
  });
  showChosen();
  follow();
  const about = session.canRun
    ? "Every run is kept here, with its model and data."
    : "Your token can view, compare, replay and download these, but not run or change them.";
  return [
    heading("Experiments", about),
    element(
      "div.stack",
      element("div.row.toolbar", searchBox, count, compare, session.canRun && remove),
      fault,
      element("div.card.flush", body),
    ),
  ];
}
