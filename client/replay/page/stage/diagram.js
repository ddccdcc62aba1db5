// The boxes and arrows as they now lie: the automatic layout, and the reader's changes to it.

import { Box } from "./boxes.js";
import { flowGraph, indexIn } from "./flow_graph.js";
import { around, middleOf, portOf, smooth } from "./geometry.js";
import { FRAME, FRAME_HEADER, layOut } from "./layout.js";

const isPosition = (value) =>
  Array.isArray(value) && value.length === 2 && value.every((number) => Math.abs(number) < 1e6);

const positionsOf = (boxes) => Object.fromEntries(boxes.map((box) => [box.key, [box.x, box.y]]));

export class Diagram {
  /** @type {{path: import("../data").Point[], weight: number}[]} `weight` is from 0 to 1. */
  arrows = [];
  /** @type {(import("../data").Rectangle & {title: string})[]} Around families of boxes. */
  frames = [];
  #routes;
  #families;
  /** @type {import("../data").SavedLayout} */
  #automatic;
  /** @type {Map<string, import("../data").Point[]>} */
  #paths = new Map();

  /**
   * @param {import("../data").Outline} outline
   * @param {import("./theme.js").Theme} theme
   */
  constructor(outline, theme, space) {
    const components = flowGraph(outline);
    this.#families = components.flatMap(({ groups }) => groups).filter(({ family }) => family);
    const inFamily = new Set(this.#families.flatMap(({ places }) => places));
    /** By place, including those that are not shown. */
    this.boxOf = outline.places.map(
      ({ name }, index) =>
        new Box(index, inFamily.has(index) ? indexIn(name) : name, outline, theme),
    );
    for (const family of this.#families) {
      const width = Math.max(...this.#boxesOf(family).map((box) => box.width));
      for (const box of this.#boxesOf(family)) box.fit(width);
    }
    this.boxes = this.boxOf.filter((box) => !box.place.is_hidden);
    this.#routes = layOut(components, (group) => this.#boxesOf(group), space);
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

  #boxesOf(group) {
    return group.places.map((index) => this.boxOf[index]);
  }

  #outlineOf(group) {
    const [margin, header] = group.family ? [FRAME, FRAME_HEADER] : [0, 0];
    const { x, y, width, height } = around(this.#boxesOf(group), margin);
    return { x, y: y - header, width, height: height + header, title: group.family };
  }

  #route() {
    this.frames = this.#families.map((group) => this.#outlineOf(group));
    const most = Math.max(...this.#routes.map(({ count }) => count));
    this.arrows = this.#routes.map(({ from, to, via, count }) => {
      const [start, end] = [this.#outlineOf(from), this.#outlineOf(to)];
      const ends = [...this.#boxesOf(from), ...this.#boxesOf(to)];
      const bends = ends.some((box) => this.#isMoved(box)) ? [] : via;
      const path = smooth([
        ...portOf(start, bends[0] ?? middleOf(end)),
        ...bends,
        ...portOf(end, bends.at(-1) ?? middleOf(start)).reverse(),
      ]);
      for (const a of from.places) for (const b of to.places) this.#paths.set(`${a} ${b}`, path);
      return { path, weight: Math.sqrt(count / most) };
    });
  }
}
