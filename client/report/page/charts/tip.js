// The tip that gives the values of a chart's mark. A pointer or a finger chooses the nearest mark,
// and the arrow keys step through them. One tip serves all the charts of a report.

import { element, fill } from "../elements.js";

/**
 * @typedef {object} Mark
 * @property {number} x In its chart's units.
 * @property {number} y
 * @property {number} [stretch] How far above and below `y` it reaches, as a bar does.
 * @property {() => string[]} describe
 * @property {() => void} [replay] What a click or Enter does.
 */

const REACH = 60;
const STEPS = {
  ArrowRight: 1,
  ArrowDown: 1,
  ArrowLeft: -1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
};
const INVITATIONS = { mouse: "Click", keyboard: "Press Enter" };

/** @param {Event} event @returns {SVGSVGElement | null} */
const chartOf = ({ target }) => /** @type {Element} */ (target).closest("svg[data-chart]");

export class Tip {
  #words = element("div.tip");
  #ring = element("div.tip-ring");
  node = element("div", this.#ring, this.#words);
  /** @type {{svg: SVGSVGElement, index: number, device: string} | undefined} */
  #shown;
  #isArmed = false;

  /** @param {HTMLElement} root @param {(chart: number) => Mark[]} marksOf */
  constructor(root, marksOf) {
    this.root = root;
    this.marksOf = (/** @type {SVGSVGElement} */ svg) => marksOf(Number(svg.dataset.chart));
    this.#words.setAttribute("role", "status");
    root.onpointermove = (event) => this.#point(event);
    root.onpointerdown = (event) => {
      const before = this.#mark();
      this.#point(event);
      // A finger cannot hover, so its first tap only shows the tip.
      this.#isArmed = event.pointerType === "mouse" || this.#mark() === before;
    };
    root.onpointerleave = ({ pointerType }) => {
      if (pointerType === "mouse") this.#show(undefined);
    };
    root.onclick = (event) => {
      if (this.#isArmed && chartOf(event)) this.#mark()?.replay?.();
    };
    root.onkeydown = (event) => this.#press(event);
    root.addEventListener("focusin", (event) => {
      const svg = chartOf(event);
      if (svg && svg !== this.#shown?.svg && svg.matches(":focus-visible")) {
        this.#show({ svg, index: 0, device: "keyboard" });
      }
    });
    root.addEventListener("focusout", ({ target }) => {
      if (target === this.#shown?.svg) this.#show(undefined);
    });
  }

  #mark() {
    if (!this.#shown?.svg.isConnected) return undefined;
    return this.marksOf(this.#shown.svg)[this.#shown.index];
  }

  /** @param {{svg: SVGSVGElement, index: number, device: string} | undefined} shown */
  #show(shown) {
    this.#shown = shown;
    this.refresh();
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const svg = chartOf(event);
    if (!svg) return this.#show(undefined);
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      svg.getScreenCTM()?.inverse(),
    );
    const distances = this.marksOf(svg).map(({ x, y, stretch = 0 }) =>
      Math.hypot(x - at.x, Math.max(0, Math.abs(y - at.y) - stretch)),
    );
    const index = distances.indexOf(d3.min(distances));
    this.#show(distances[index] <= REACH ? { svg, index, device: event.pointerType } : undefined);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const svg = chartOf(event);
    if (!svg || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") return this.#show(undefined);
    const now = this.#shown?.svg === svg ? this.#shown.index : -1;
    if (event.key === "Enter" && now >= 0) return this.#mark()?.replay?.();
    const step = { ...STEPS, Home: -Infinity, End: Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(now + step, this.marksOf(svg).length - 1));
    this.#show({ svg, index, device: "keyboard" });
  }

  /** Shows the values that the mark has now, beside where it is now. */
  refresh() {
    const mark = this.#mark();
    this.node.hidden = !mark;
    if (!mark || !this.#shown) return fill(this.#words);
    const invitation = `${INVITATIONS[this.#shown.device] ?? "Tap again"} to replay one`;
    const lines = [...mark.describe(), ...(mark.replay ? [invitation] : [])];
    // A screen reader says the tip again whenever it is filled.
    if (this.#words.textContent !== lines.join("")) {
      fill(
        this.#words,
        lines.map((line) => element("div", line)),
      );
    }
    const frame = this.root.getBoundingClientRect();
    const at = new DOMPoint(mark.x, mark.y).matrixTransform(
      this.#shown.svg.getScreenCTM() ?? undefined,
    );
    const [x, y] = [at.x - frame.left, at.y - frame.top];
    const { offsetWidth: width, offsetHeight: height } = this.#words;
    const left = Math.max(0, Math.min(x - width / 2, frame.width - width));
    // Above the mark, where a finger does not hide it, unless that is off the screen.
    const gap = 14 + Math.min(mark.stretch ?? 0, 12);
    const top = at.y > height + gap ? y - height - gap : y + gap;
    Object.assign(this.#ring.style, { left: `${x}px`, top: `${y}px` });
    Object.assign(this.#words.style, { left: `${left}px`, top: `${top}px` });
  }
}
