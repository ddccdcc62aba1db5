// The boxes and arrows as they now lie: the automatic layout, and the reader's changes to it.

import { Box } from "./boxes.js";
import { around, middleOf, portOf, smooth } from "./geometry.js";
import { FRAME, layOut } from "./layout.js";

const isPosition = (value) =>
  Array.isArray(value) && value.length === 2 && value.every((number) => Math.abs(number) < 1e6);

const positionsOf = (boxes) => Object.fromEntries(boxes.map((box) => [box.key, [box.x, box.y]]));

export class Diagram {
  /** @type {{path: import("../data").Point[], weight: number}[]} `weight` is from 0 to 1. */
  arrows = [];
  /** @type {import("../data").Rectangle[]} Around the groups of boxes that are alike. */
  frames = [];
  #layout;
  /** @type {import("../data").SavedLayout} */
  #automatic;
  /** @type {Map<string, import("../data").Point[]>} */
  #paths = new Map();

  /**
   * @param {import("../data").Outline} outline
   * @param {import("./theme.js").Theme} theme
   */
  constructor(outline, theme, space) {
    /** By place, including those that are not shown. */
    this.boxOf = outline.places.map((_, index) => new Box(index, outline, theme));
    this.boxes = this.boxOf.filter((box) => !box.place.is_hidden);
    this.#layout = layOut(this.boxes, outline.flows, space);
    this.#automatic = positionsOf(this.boxes);
    this.#route();
  }

  get bounds() {
    const shapes = [...this.boxes, ...this.frames, ...this.arrows.map(({ path }) => around(path))];
    return shapes.length > 0 ? around(shapes) : { x: 0, y: 0, width: 1, height: 1 };
  }

  get isRearranged() {
    return this.boxes.some((box) => this.#isMoved(box));
  }

  /** Every box is saved, since the automatic layout differs from screen to screen. */
  save() {
    return this.isRearranged ? positionsOf(this.boxes) : {};
  }

  /** @param {import("../data").SavedLayout} saved It may be out of date, or damaged. */
  restore(saved) {
    for (const box of this.boxes) {
      [box.x, box.y] = isPosition(saved[box.key]) ? saved[box.key] : this.#automatic[box.key];
    }
    this.#route();
  }

  /** @param {Box} box */
  move(box, x, y) {
    box.x = Math.round(x);
    box.y = Math.round(y);
    this.#route();
  }

  /** The path of the arrow between two places, if there is one. */
  pathBetween(from, to) {
    return this.#paths.get(`${from} ${to}`);
  }

  #isMoved(box) {
    return String([box.x, box.y]) !== String(this.#automatic[box.key]);
  }

  #route() {
    const { routes, groups } = this.#layout;
    const outlineOf = (group) => around(group, group.length > 1 ? FRAME : 0);
    this.frames = groups.filter((group) => group.length > 1).map(outlineOf);
    const most = Math.max(...routes.map(({ count }) => count));
    this.arrows = routes.map(({ from, to, via, count }) => {
      const [start, end] = [outlineOf(from), outlineOf(to)];
      const bends = [...from, ...to].some((box) => this.#isMoved(box)) ? [] : via;
      const path = smooth([
        ...portOf(start, bends[0] ?? middleOf(end)),
        ...bends,
        ...portOf(end, bends.at(-1) ?? middleOf(start)).reverse(),
      ]);
      for (const a of from) for (const b of to) this.#paths.set(`${a.index} ${b.index}`, path);
      return { path, weight: Math.sqrt(count / most) };
    });
  }
}
