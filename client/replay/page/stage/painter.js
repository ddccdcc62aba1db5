// Draws one frame, in the diagram's own coordinates.

import { numberText } from "../clock.js";
import { countUpTo } from "../recording.js";
import { DOT_PITCH, PADDING } from "./boxes.js";
import { RADIUS } from "./dots.js";

/**
 * @typedef {import("./boxes.js").Box} Box
 * @typedef {import("../scene.js").PlaceState} PlaceState
 */

const TURN = 2 * Math.PI;
const TITLE_BASELINE = 20;
const CORNER_WIDTH = 56;
const SMALLEST_LEGIBLE_SCALE = 0.85;
const MOST_ENLARGEMENT = 1.6; // Any taller, and text would leave its row of the box.

export class Painter {
  #enlargement = 1;

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {import("./theme.js").Theme} theme
   */
  constructor(context, theme) {
    this.context = context;
    this.theme = theme;
  }

  /** In a diagram that is drawn small, text grows into the room that its box has to spare. */
  setScale(scale) {
    this.#enlargement = Math.min(Math.max(SMALLEST_LEGIBLE_SCALE / scale, 1), MOST_ENLARGEMENT);
  }

  /** @param {import("./diagram.js").Diagram} diagram */
  arrows({ arrows, frames }) {
    const { context } = this;
    for (const frame of frames) {
      this.#shape(frame, 14, "", "rule");
      const { title, x, y, width } = frame;
      this.#text(title, x + PADDING + 2, y + 19, "title", "faint", "left", width - 2 * PADDING);
    }
    context.strokeStyle = context.fillStyle = this.theme.colours.faint;
    for (const { path, weight } of arrows) {
      const [tip, before] = [path[path.length - 1], path[path.length - 2]];
      const angle = Math.atan2(tip.y - before.y, tip.x - before.x);
      const size = 6.5 + 2.5 * weight;
      const back = (turn, length) =>
        /** @type {const} */ ([
          tip.x - length * Math.cos(angle + turn),
          tip.y - length * Math.sin(angle + turn),
        ]);
      context.globalAlpha = 0.3 + 0.25 * weight;
      context.lineWidth = 1 + 1.4 * weight;
      context.beginPath();
      for (const { x, y } of path) {
        if (Math.hypot(tip.x - x, tip.y - y) > size) context.lineTo(x, y);
      }
      context.lineTo(...back(0, size * 0.88));
      context.stroke();
      context.beginPath();
      context.moveTo(tip.x, tip.y);
      context.lineTo(...back(0.5, size));
      context.lineTo(...back(-0.5, size));
      context.fill();
    }
    context.globalAlpha = 1;
  }

  /**
   * @param {Box} box
   * @param {import("../scene.js").Scene} scene
   * @param {number} history How far back a level's chart goes.
   */
  box(box, scene, history, isSelected) {
    const state = scene.places[box.index];
    const { kind } = box.place;
    const [fill, border] = state.down > 0 ? ["badWash", "bad"] : ["paper", "rule"];
    this.#shape(box, box.isPill ? box.height / 2 : 8, fill, isSelected ? "ink" : border);

    const { main, waiting, gaveUp } = box.captions(state);
    const [left, right] = [box.x + PADDING, box.x + box.width - PADDING];
    const [top, bottom] = [box.y + TITLE_BASELINE, box.y + box.height - 8];
    if (box.isPill) {
      const { x } = box.middle;
      this.#text(box.title, x, top + 3, "title", "ink", "center", right - left);
      const colour = kind === "gave_up" ? "bad" : "faint";
      this.#text(main, x, top + 19, "caption", colour, "center", right - left);
      return;
    }
    // What is written at the top right, and at the bottom right, shares its row.
    const corner = kind === "resource" ? gaveUp : box.chart || box.cells ? main : "";
    const titleRoom = Math.max(
      right - left - (corner ? CORNER_WIDTH : 0),
      box.titleWidth - 2 * PADDING,
    );
    const cornerRoom =
      right - left - this.#text(box.title, left, top, "title", "ink", "left", titleRoom) - 4;
    const waitingRoom = kind === "resource" ? 0.45 * (right - left) : 5.5 * DOT_PITCH;
    const waitingWidth = box.queue
      ? this.#text(waiting, left, bottom, "caption", "ink", "left", waitingRoom)
      : 0;
    if (kind === "resource") {
      const colour = state.down > 0 ? "bad" : "faint";
      this.#text(main, right, bottom, "caption", colour, "right", right - left - waitingWidth - 4);
      this.#text(gaveUp, right, top, "caption", "bad", "right", cornerRoom);
      if (box.queue) this.#lane(box, box.queue);
      if (box.cells) this.#units(box, box.cells, state);
      if (box.chart) this.#bar(box, box.chart, state);
    } else if (kind === "activity") {
      this.#text(main, right, top, "title", "faint", "right", cornerRoom);
      this.#text(box.code, left, top + 16, "code", "faint");
    } else if (kind === "stock" || kind === "level") {
      this.#text(main, right, top + 1, "figure", "ink", "right", cornerRoom);
      if (!waiting && box.queue) this.#text(gaveUp, left, bottom, "caption", "bad");
      if (box.cells) this.#items(box, box.cells, state.level ?? 0);
      if (box.chart) this.#history(box, box.chart, scene, history);
    } else {
      this.#text(main, left, bottom - 2, "figure", "ink", "left", right - left);
    }
  }

  /** @param {import("./dots.js").Dot[]} dots */
  dots(dots) {
    const { context } = this;
    for (const { x, y, radius, colour, isHollow, progress } of dots) {
      context.fillStyle = context.strokeStyle = this.theme.colours[colour];
      context.lineWidth = 1.5;
      context.beginPath();
      context.arc(x, y, isHollow ? radius - 0.75 : radius, 0, TURN);
      if (isHollow) context.stroke();
      else context.fill();
      if (!progress) continue;
      context.beginPath();
      context.arc(x, y, radius + 2.75, -TURN / 4, (progress - 1 / 4) * TURN);
      context.stroke();
    }
  }

  counts(counts) {
    for (const { x, y, count } of counts) {
      this.#text(`+${numberText(count)}`, x, y + 3.5, "count", "ink", "center", 38);
    }
  }

  /** @param {import("./flights.js").Flights} flights */
  flights(flights) {
    const { context } = this;
    for (const { at, colour } of flights.all.values()) {
      context.fillStyle = this.theme.colours[colour];
      context.beginPath();
      if (colour === "goods") context.rect(at.x - 4, at.y - 4, 8, 8);
      else context.arc(at.x, at.y, RADIUS, 0, TURN);
      context.fill();
    }
  }

  /** @param {import("../data").Point} point */
  halo({ x, y }) {
    this.#shape({ x: x - 11, y: y - 11, width: 22, height: 22 }, 11, "", "ink", 2);
  }

  #lane(box, { x, y, width, height }) {
    this.#shape(
      { x: box.x + x - 2, y: box.y + y - 1, width: width + 4, height: height + 2 },
      6,
      "wash",
    );
  }

  /** Units are alike, so the first free ones are shown as on duty, and the rest as off. */
  #units(box, grid, /** @type {PlaceState} */ { units, capacity, busy, down }) {
    let idle = (capacity ?? Infinity) - busy;
    const size = grid.pitch - (grid.pitch > 20 ? 3 : 2);
    for (let unit = 0; unit < grid.count; unit++) {
      const { x, y } = grid.at(box, unit);
      const cell = { x: x - size / 2, y: y - size / 2, width: size, height: size };
      if (units[unit] || idle-- > 0) {
        this.#shape(cell, size / 5, "rule");
        continue;
      }
      const { context } = this;
      this.#shape(cell, size / 5, "", down > 0 ? "bad" : "rule");
      context.beginPath();
      context.moveTo(x - size / 4, y + size / 4);
      context.lineTo(x + size / 4, y - size / 4);
      if (down > 0) {
        context.moveTo(x - size / 4, y - size / 4);
        context.lineTo(x + size / 4, y + size / 4);
      }
      context.stroke();
    }
  }

  /** For a resource with too many units to draw. */
  #bar(box, area, /** @type {PlaceState} */ { busy, capacity }) {
    const bar = (units) => ({
      x: box.x + area.x,
      y: box.y + area.y + 4,
      width: area.width * Math.min(units / box.place.high, 1),
      height: area.height - 8,
    });
    this.#shape(bar(Infinity), 3, "", "rule");
    this.#shape(bar(capacity ?? Infinity), 3, "rule");
    this.#shape(bar(busy), 3, "working");
  }

  #items(box, grid, level) {
    for (let item = 0; item < grid.count; item++) {
      const { x, y } = grid.at(box, item);
      this.context.fillStyle = this.theme.colours[item < level ? "goods" : "grid"];
      this.context.fillRect(x - 5, y - 5, 10, 10);
    }
  }

  /** A level's recent past, between its least and greatest of the whole replication. */
  #history(box, area, { recording, time }, history) {
    const level = recording.levels.get(box.index);
    if (!level) return;
    const { context } = this;
    const { low, high } = box.place;
    const yOf = (value) => {
      const share = Math.min(Math.max((value - low) / (high - low || 1), 0), 1);
      return box.y + area.y + area.height * (1 - share);
    };
    const xOf = (at) => box.x + area.x + area.width * (1 - (time - at) / history);
    const valueAt = (at) => level.values[countUpTo(level.times, at) - 1] ?? 0;
    // The samples are at fixed times, so that the curve slides and does not flicker.
    const samples = Math.round(area.width / 2);
    const step = history / samples;
    const start = Math.max(time - history, recording.from);
    context.beginPath();
    context.moveTo(xOf(start), yOf(valueAt(start)));
    for (let sample = 1; sample <= samples; sample++) {
      const at = Math.min((Math.floor(start / step) + sample) * step, time);
      context.lineTo(xOf(at), yOf(valueAt(at)));
      if (at === time) break;
    }
    context.lineTo(xOf(time), yOf(valueAt(time)));
    context.strokeStyle = context.fillStyle = this.theme.colours.goods;
    context.lineWidth = 1.25;
    context.lineJoin = "bevel";
    context.stroke();
    context.lineTo(xOf(time), yOf(0));
    context.lineTo(xOf(start), yOf(0));
    context.globalAlpha = 0.18;
    context.fill();
    context.globalAlpha = 1;
    context.fillRect(xOf(time) - 2, yOf(valueAt(time)) - 2, 4, 4);
  }

  /** The fill or the border may be empty. */
  #shape({ x, y, width, height }, radius, fill, border = "", lineWidth = 1.25) {
    const { context, theme } = this;
    context.beginPath();
    context.roundRect(x, y, width, height, radius);
    if (fill) {
      context.fillStyle = theme.colours[fill];
      context.fill();
    }
    if (border) {
      context.strokeStyle = theme.colours[border];
      context.lineWidth = lineWidth;
      context.stroke();
    }
  }

  /**
   * Returns the text's width. Only text with a `maxWidth` is enlarged.
   * @param {CanvasTextAlign} align @param {number} [maxWidth]
   */
  #text(text, x, y, font, colour, align = "left", maxWidth) {
    if (!text) return 0;
    const { context, theme } = this;
    const width = theme.measure(text, font);
    // Coarse steps keep the browser's cache of fonts small.
    const spare = Math.floor((10 * (maxWidth ?? 0)) / width) / 10;
    const enlargement = Math.max(Math.min(this.#enlargement, spare), 1);
    context.font = theme.font(font, enlargement);
    context.fillStyle = theme.colours[colour];
    context.textAlign = align;
    context.fillText(text, x, y, maxWidth);
    return Math.min(width * enlargement, maxWidth ?? Infinity);
  }
}
