// The panel for one entity: its line in the model, and its story.

import { button, element, fill, named } from "../../report/page/elements.js";
import { countUpTo } from "./recording.js";
import { storySteps } from "./story.js";

const STEPS_BEFORE = 30;
const STEPS_AFTER = 15;

/** @param {import("./inspector.js").Context} context */
export function codeExcerpt({ outline, onLine }, file, line) {
  const { name, path, text } = outline.files[file];
  if (line < 1) return false;
  const first = Math.max(line - 2, 1);
  const lines = text ? text.split(/\r?\n/).slice(first - 1, line + 1) : [];
  const indents = lines.filter((each) => each.trim()).map((each) => each.search(/\S/));
  const numbered = lines.map((each, i) =>
    element(
      first + i === line ? "mark" : "div",
      element("span", first + i),
      each.slice(Math.min(...indents)),
    ),
  );
  return element(
    "div.replay-code",
    element(
      "div.replay-row",
      element("span", named(name || "model"), `, line ${line}`),
      onLine &&
        text &&
        button("button.replay-link", "Open in the editor", () => onLine(path, line)),
    ),
    text && element("pre", numbered),
  );
}

/** @param {import("./inspector.js").Context} context @returns {import("./inspector.js").View} */
export function storyView(context, number) {
  const { player, outline, clock } = context;
  const code = element("div");
  const list = element("ol.replay-list.replay-story");
  const type = player.scene.entities.get(number)?.type;
  let recording;
  let rows = [];
  let times = [];
  let shown = 0; // How many steps had been taken when the list was made.

  function update() {
    const { scene } = player;
    if (recording !== scene.recording) {
      rows = scene.recording.rowsOf(number);
      times = rows.map((row) => scene.recording.times[row]);
    }
    const done = countUpTo(times, scene.time);
    if (recording === scene.recording && done === shown) return;
    [recording, shown] = [scene.recording, done];

    const first = Math.max(done - STEPS_BEFORE, 0);
    const steps = storySteps(scene.recording, rows, first, done + STEPS_AFTER, outline, clock);
    const current = steps[Math.max(done - first - 1, 0)];
    fill(code, current && codeExcerpt(context, current.file, current.line));
    const focused = [...list.querySelectorAll("button")].find((node) => node.matches(":focus"));
    const items = steps.map(({ time, words }, i) => {
      const label = [element("time", clock.brief(time)), named(words)];
      const node = button("button", label, () => {
        player.setPlaying(false);
        player.seek(time);
      });
      node.dataset.row = rows[first + i];
      node.title = clock.text(time);
      if (first + i >= done) node.classList.add("replay-future");
      if (first + i === done - 1) node.setAttribute("aria-current", "step");
      return node;
    });
    const isCut = first > 0 || (scene.recording.from > 0 && times[0] < scene.recording.from);
    fill(
      list,
      isCut && element("li.replay-faint", "Earlier steps may be left out."),
      items.map((node) => element("li", node)),
      steps.length === 0 && element("li.replay-faint", "It is not in the model at this time."),
    );
    items.find((node) => node.dataset.row === focused?.dataset.row)?.focus({ preventScroll: true });
    const now = items[done - first - 1];
    if (now && !focused) list.scrollTop = now.offsetTop - list.clientHeight / 2;
  }
  return { title: `${type ?? "Entity"} ${number}`, body: [code, list], update };
}
