// The scrubber, over a chart of how many are waiting, which shows where to look.

import { element } from "../../report/page/elements.js";
import { numberText } from "./clock.js";
import { svgElement } from "./icons.js";

const STEPS = 1000;

/** @param {import("./data").Outline} outline */
function chartOf({ queueing, alive, warmup }, start, end) {
  const hasQueues = queueing.peaks.some((peak) => peak > 0);
  const { span, peaks } = hasQueues ? queueing : alive;
  const first = Math.floor(start / span) || 0;
  const shown = peaks.slice(first, Math.ceil(end / span));
  const most = Math.max(0, ...shown);
  const xOf = (time) => Math.min(Math.max((time - start) / (end - start) || 0, 0), 1) * STEPS;
  const steps = shown.map(
    (peak, i) => `V${100 - (100 * peak) / (most || 1)}H${xOf((first + i + 1) * span)}`,
  );
  const chart = svgElement(
    "svg",
    { viewBox: `0 0 ${STEPS} 100`, preserveAspectRatio: "none", "aria-hidden": true },
    svgElement("rect", { width: xOf(warmup), height: 100 }),
    svgElement("path", {
      d: `M0 100${steps.join("")}V100z`,
      class: hasQueues ? "replay-queues" : "",
    }),
  );
  const what = hasQueues ? "Number in queues" : "Number in the model";
  const shading = warmup > start ? ". The warm-up is shaded" : "";
  return { chart, caption: `${what}, up to ${numberText(most)}${shading}` };
}

/**
 * @param {import("./player.js").Player} player
 * @param {import("./data").Outline} outline
 * @param {import("./clock.js").Clock} clock
 */
export function timeline(player, outline, clock) {
  const { start, end } = player;
  const slider = document.createElement("input");
  Object.assign(slider, { type: "range", min: 0, max: STEPS, value: 0 });
  slider.setAttribute("aria-label", "Time");
  slider.oninput = () => {
    const share = slider.valueAsNumber / STEPS;
    player.seek(share === 1 ? end : start + (end - start) * share);
  };
  const { chart, caption } = chartOf(outline, start, end);
  const labels = [clock.text(start), caption, clock.text(end)].map((text) => element("span", text));
  return {
    node: element(
      "div.replay-timeline",
      element("div.replay-track", chart, slider),
      element("div.replay-scale", labels),
    ),
    update() {
      slider.valueAsNumber = Math.round((STEPS * (player.time - start)) / (end - start)) || 0;
      // A screen reader would read out every change.
      if (!player.isPlaying) slider.setAttribute("aria-valuetext", clock.text(player.time));
    },
  };
}
