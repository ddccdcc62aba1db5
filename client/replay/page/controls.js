// The clock and the buttons around the diagram, and the keys that do the same.

import { button, element, fill } from "../../report/page/elements.js";
import { withIcon } from "./icons.js";
import { setText } from "./inspector.js";

const ZOOM_STEP = 1.3;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LEGEND = {
  waiting: "Waiting",
  working: "Busy",
  held: "Held while away",
  bad: "Gave up, preempted or down",
  off: "Off shift",
};

/** @typedef {import("./session.js").Session} Session */

const iconButton = (icon, label, onClick) => withIcon(button("button", "", onClick), icon, label);

/** @param {Session} session */
function statusOf({ player, outline }) {
  if (player.error) return `That time could not be loaded (${player.error}). Play to try again.`;
  if (player.isWaiting) return "Loading…";
  if (player.time < player.end) return player.time < outline.warmup ? "Warm-up" : "";
  if (player.end < outline.end) return "This file ends here";
  return outline.failure === null ? "The end" : `The model failed here: ${outline.failure}`;
}

/** @param {Session} session */
export function playControls(session) {
  const { player, clock, outline } = session;
  const play = button("button.replay-play", "", () => player.setPlaying(!player.isPlaying));
  const [day, time] = [element("span"), element("b")];
  const status = element("span.replay-status");
  status.setAttribute("role", "status");

  const skip = button("button", "Skip the warm-up", () => {
    player.seek(outline.warmup);
    play.focus();
  });

  const { choices, usual } = clock.speeds(player.end - player.start, outline.places.length);
  const speed = document.createElement("select");
  speed.append(...choices.map((choice) => element("option", clock.speed(choice))));
  speed.setAttribute("aria-label", "Speed");
  speed.selectedIndex = choices.indexOf(usual);
  player.speed = usual;
  speed.onchange = () => {
    player.speed = choices[speed.selectedIndex];
    player.onChange();
  };

  return {
    node: element(
      "div.replay-bar",
      element(
        "div.replay-buttons",
        iconButton("previous", "Previous event", () => session.step(-1)),
        play,
        iconButton("next", "Next event", () => session.step(1)),
      ),
      element("div.replay-clock", day, time),
      status,
      skip,
      element("label.replay-speed", element("span", "Speed"), speed),
    ),
    update() {
      withIcon(play, player.isPlaying ? "pause" : "play", player.isPlaying ? "Pause" : "Play");
      const parts = clock.parts(player.time);
      setText(day, parts.day);
      setText(time, parts.time);
      setText(status, statusOf(session));
      skip.hidden = player.time >= outline.warmup || outline.warmup >= player.end;
      const hasFailed = outline.failure !== null && player.time === outline.end;
      status.classList.toggle("replay-error", hasFailed || player.error !== "");
    },
  };
}

/** @param {Session} session */
export function viewControls(session) {
  const { stage, options } = session;
  const reset = button("button", "Reset layout", () => session.resetLayout());
  const { onSave } = options;
  const legend = element("div.replay-legend");
  fill(
    legend,
    Object.entries(LEGEND).map(([key, text]) => element("span", element(`i.replay-${key}`), text)),
  );
  return {
    node: element(
      "div.replay-bar",
      legend,
      element(
        "div.replay-buttons",
        reset,
        onSave && button("button", "Save a copy", () => onSave(stage.diagram.save())),
        button("button", "List", () => session.select({ isList: !stage.selection.isList })),
        button("button", "Fit", () => stage.fit()),
        iconButton("minus", "Zoom out", () => stage.zoom(1 / ZOOM_STEP)),
        iconButton("plus", "Zoom in", () => stage.zoom(ZOOM_STEP)),
      ),
    ),
    update() {
      reset.hidden = !stage.diagram.isRearranged;
    },
  };
}

/** Returns whether the key was used. @param {Session} session @param {KeyboardEvent} event */
export function handleKey(session, { key, target, shiftKey, ctrlKey, metaKey, altKey }) {
  const { player, stage } = session;
  if (ctrlKey || metaKey || altKey || target instanceof HTMLSelectElement) return false;
  const [dx, dy] = ARROWS[key] ?? [];
  const { box } = stage.selection;
  if (key === " " && !(target instanceof HTMLButtonElement)) player.setPlaying(!player.isPlaying);
  else if (key === "," || key === ".") session.step(key === "." ? 1 : -1);
  else if (key === "+" || key === "=") stage.zoom(ZOOM_STEP);
  else if (key === "-") stage.zoom(1 / ZOOM_STEP);
  else if (key === "0") stage.fit();
  else if (key === "Escape") session.select({});
  else if (dx === undefined) return false;
  else if (shiftKey && box) {
    stage.diagram.move(box, box.x + 10 * dx, box.y + 10 * dy);
    stage.onRearrange();
  } else if (target === stage.canvas) {
    stage.viewport.pan(-40 * dx, -40 * dy);
    stage.onChange();
  } else return false;
  return true;
}
