// Shows moves, which take no simulated time, as short flights in real time. They are only an aid to
// the eye: every figure already counts a flying entity at the place that it flies to.

import { colourOf } from "./dots.js";
import { pointAlong } from "./geometry.js";

/**
 * @typedef {import("../data").Point} Point
 * @typedef {object} Flight
 * @property {Point} start
 * @property {Point[]} via
 * @property {import("./boxes.js").Box} box Where it lands.
 * @property {string} colour
 * @property {number} age In seconds.
 * @property {Point} at
 */

const SECONDS = 0.45;
const MAX_FLIGHTS = 150;

export class Flights {
  /** @type {Map<number, Flight>} By entity. Goods have negative keys. */
  all = new Map();
  #goodsKey = 0;

  /** @param {import("./diagram.js").Diagram} diagram */
  constructor(diagram) {
    this.diagram = diagram;
  }

  /**
   * @param {import("../scene.js").Traffic} traffic
   * @param {import("../scene.js").Scene} scene
   * @param {Map<number, Point>} positions Where entities were last drawn.
   */
  launch({ moves, transfers }, scene, positions) {
    for (const [number, { from, to }] of moves) {
      const entity = scene.entities.get(number);
      const hasGivenUp = this.diagram.boxOf[to].place.kind === "gave_up";
      const colour = entity ? colourOf(entity) : hasGivenUp ? "bad" : "working";
      this.#add(number, from, to, colour, this.all.get(number)?.at ?? positions.get(number));
    }
    for (const { entity, stock, from } of transfers) {
      const taker = scene.entities.get(entity)?.place ?? moves.get(entity)?.to;
      const [start, end] = from === undefined ? [stock, taker] : [from, stock];
      if (end !== undefined && start !== end) this.#add(--this.#goodsKey, start, end, "goods");
    }
  }

  /** @param {Map<number, Point>} positions Where entities now belong. */
  advance(seconds, positions) {
    for (const [key, flight] of this.all) {
      flight.age += seconds;
      const share = flight.age / SECONDS;
      const path = [flight.start, ...flight.via, positions.get(key) ?? flight.box.middle];
      if (share >= 1) this.all.delete(key);
      else flight.at = pointAlong(path, share * share * (3 - 2 * share));
    }
  }

  /** @param {Point} [position] */
  #add(key, from, to, colour, position) {
    const [origin, box] = [this.diagram.boxOf[from], this.diagram.boxOf[to]];
    const wasFlying = this.all.delete(key);
    if (this.all.size >= MAX_FLIGHTS || origin.place.is_hidden) return;
    const start = position ?? origin.middle;
    const via = wasFlying ? [] : (this.diagram.pathBetween(from, to) ?? []);
    this.all.set(key, { start, via, box, colour, age: 0, at: start });
  }
}
