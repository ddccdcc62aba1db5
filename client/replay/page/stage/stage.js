// The canvas: its size, what is at a point of it, and the order in which a frame is drawn.

import { element } from "../../../report/page/elements.js";
import { Diagram } from "./diagram.js";
import { placeDots } from "./dots.js";
import { Flights } from "./flights.js";
import { contains, distance } from "./geometry.js";
import { Painter } from "./painter.js";
import { Viewport } from "./viewport.js";

/** @typedef {{entity?: number, box?: import("./boxes.js").Box, isList?: boolean}} Selection */

const MIN_HEIGHT = 380;
const tallest = () => Math.max(innerHeight - 235, MIN_HEIGHT);

export class Stage {
  canvas = /** @type {HTMLCanvasElement} */ (element("canvas.replay-canvas"));
  viewport = new Viewport();
  /** @type {Selection} */
  selection = {};
  onChange = () => {};
  onRearrange = () => {};
  /** @type {(selection: Selection) => void} */
  onSelect = () => {};
  /** @type {import("./dots.js").Dot[]} */
  #dots = [];
  /** @type {Map<number, import("../data").Point>} */
  #positions = new Map();
  #painter;

  /**
   * @param {import("../data").Outline} outline
   * @param {import("./theme.js").Theme} theme
   */
  constructor(outline, theme, width) {
    this.diagram = new Diagram(outline, theme, Viewport.spaceIn(width, tallest()));
    this.flights = new Flights(this.diagram);
    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.#painter = new Painter(context, theme);
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute(
      "aria-label",
      "The model in motion. The List button gives it as text.",
    );
  }

  /** Makes the canvas as tall as the diagram needs in a replay of that width, within reason. */
  setHeightFor(width) {
    const needed = Viewport.heightFor(this.diagram.bounds, width);
    this.canvas.style.height = `${Math.round(Math.min(Math.max(needed, MIN_HEIGHT), tallest()))}px`;
  }

  fit() {
    this.viewport.fit(this.diagram.bounds, this.canvas.clientWidth, this.canvas.clientHeight);
    this.onChange();
  }

  zoom(factor) {
    this.viewport.zoom(factor, { x: this.canvas.clientWidth / 2, y: this.canvas.clientHeight / 2 });
    this.onChange();
  }

  boxAt(point) {
    const at = this.viewport.toDiagram(point);
    return this.diagram.boxes.findLast((box) => contains(box, at));
  }

  /** The number of the nearest entity that is within `reach` pixels of the point, or 0. */
  entityAt(point, reach) {
    const at = this.viewport.toDiagram(point);
    let [nearest, least] = [0, 2 + reach / this.viewport.scale];
    for (const dot of this.#dots) {
      const gap = distance(dot, at) - dot.radius;
      if (dot.entity && gap < least) [nearest, least] = [dot.entity, gap];
    }
    return nearest;
  }

  /**
   * @param {import("../scene.js").Scene} scene
   * @param {import("../scene.js").Traffic} traffic Since the last frame.
   * @param {number} seconds Since the last frame.
   * @param {number} history How much simulated time a level's chart shows.
   */
  draw(scene, traffic, seconds, history) {
    const { diagram, flights, selection } = this;
    flights.launch(traffic, scene, this.#positions);
    const { dots, counts } = placeDots(diagram.boxes, scene);
    this.#dots = dots;
    this.#positions = new Map();
    for (const dot of dots) if (!dot.isHollow) this.#positions.set(dot.entity, dot);
    flights.advance(seconds, this.#positions);

    // While there is nothing to pan to and no box to drag, a finger scrolls the page.
    this.canvas.style.touchAction = this.viewport.isFitted && !selection.box ? "pan-y" : "none";
    const painter = this.#painter;
    painter.setScale(this.viewport.scale);
    const visible = this.#clear();
    painter.arrows(diagram);
    for (const box of diagram.boxes.filter(visible)) {
      painter.box(box, scene, history, box === selection.box);
    }
    painter.dots(dots.filter((dot) => dot.isHollow || !flights.all.has(dot.entity)));
    painter.counts(counts);
    painter.flights(flights);

    const entity = scene.entities.get(selection.entity ?? 0);
    if (!entity) return;
    // One that is folded into a count is marked at the corner of its box.
    const { number, place } = entity;
    painter.halo(
      flights.all.get(number)?.at ?? this.#positions.get(number) ?? diagram.boxOf[place],
    );
  }

  /** Returns a test of whether a box is in view. */
  #clear() {
    const { canvas, viewport } = this;
    const { context } = this.#painter;
    const { clientWidth, clientHeight } = canvas;
    const [width, height] = [clientWidth, clientHeight].map((n) =>
      Math.round(n * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.transform(viewport.scale, 0, 0, viewport.scale, viewport.x, viewport.y);
    const first = viewport.toDiagram({ x: 0, y: 0 });
    const last = viewport.toDiagram({ x: clientWidth, y: clientHeight });
    return (box) =>
      box.x < last.x &&
      box.y < last.y &&
      box.x + box.width > first.x &&
      box.y + box.height > first.y;
  }
}
