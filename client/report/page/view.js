// One report on a page. What it shows is a function of the data, the reader's choices and its
// width. When any of them changes, the whole is built again and the page is patched to match, so
// no section has to know what could change it.

import { Tip } from "./charts/tip.js";
import { element } from "./elements.js";
import { patchChildren } from "./patch.js";
import { markWideTables } from "./table.js";

/** @import { Mark } from "./charts/tip.js" */

const NARROW_WIDTH = 640;
const CHART_GAP = 40;
// A4 paper less its margins, at the zoom that style.css prints with.
const PRINTED_WIDTH = 900;

export class View {
  root = element("div.report");
  width = 1000;
  isPrinting = false;
  /** What the reader has chosen. Values are names, since newer data may be in another order. */
  choices = new Map();
  /** The marks of each chart, by its `data-chart`. @type {Mark[][]} */
  marks = [];

  #content = element("div");
  #tip = new Tip(this.root, (chart) => this.marks[chart] ?? []);
  /** @type {(view: View) => unknown} */
  #build = () => [];

  constructor() {
    this.root.append(this.#content, this.#tip.node);
    const fit = () => {
      const width = this.root.clientWidth;
      if (width > 0 && width !== this.width && !this.isPrinting) this.#draw();
    };
    // Drawing changes the height, which an observer may not do within its own callback.
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(this.root);
  }

  get isNarrow() {
    return this.width < NARROW_WIDTH;
  }

  /** The width of a chart that shares its row, if there is room for two. */
  get chartWidth() {
    return this.isNarrow ? this.width : (this.width - CHART_GAP) / 2;
  }

  /** @param {(view: View) => unknown} build */
  show(build) {
    this.#build = build;
    this.#draw();
  }

  /** @param {string} key @param {unknown} value */
  choose(key, value) {
    this.choices.set(key, value);
    this.#draw();
  }

  /** @param {boolean} isPrinting */
  setPrinting(isPrinting) {
    this.isPrinting = isPrinting;
    this.#draw();
    if (isPrinting) for (const folded of this.root.querySelectorAll("details")) folded.open = true;
  }

  #draw() {
    this.width = this.isPrinting ? PRINTED_WIDTH : this.root.clientWidth || this.width;
    this.root.classList.toggle("narrow", this.isNarrow);
    const focused = document.activeElement;
    const group = focused?.closest(".report :is(.controls, .table)");
    this.marks = [];
    patchChildren(this.#content, element("div", this.#build(this)));
    markWideTables(this.#content);
    this.#tip.refresh();
    // A control may remove itself, and then the last of its neighbours takes the focus.
    if (group && !focused?.isConnected) {
      const neighbours = /** @type {NodeListOf<HTMLElement>} */ (
        group.querySelectorAll("button, select")
      );
      neighbours[neighbours.length - 1]?.focus({ preventScroll: true });
    }
  }
}
