// The page's colours and fonts, in the form that a canvas takes.

const TOKENS = {
  paper: "--paper",
  wash: "--wash",
  ink: "--ink",
  faint: "--faint",
  rule: "--rule",
  grid: "--grid",
  working: "--accent",
  waiting: "--series-1",
  goods: "--series-2",
  bad: "--bad",
  badWash: "--bad-wash",
};

const MOST_WIDTHS_KEPT = 5000;

export class Theme {
  /** @type {Record<string, string>} */
  colours = {};
  #node;
  /** Every frame asks for much the same ones. @type {Map<string, number>} */
  #widths = new Map();
  /** @type {Record<string, [number, number, string]>} Weight, size and family. */
  #fonts;
  #context = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d")
  );

  /** @param {Element} node */
  constructor(node) {
    this.#node = node;
    const style = getComputedStyle(node);
    const font = style.getPropertyValue("--font") || "sans-serif";
    this.#fonts = {
      title: [600, 13, font],
      figure: [600, 16, font],
      caption: [400, 12, font],
      count: [600, 10, font],
      code: [400, 10.5, style.getPropertyValue("--mono") || "monospace"],
    };
    this.readColours();
  }

  font(name, enlargement = 1) {
    const [weight, size, family] = this.#fonts[name];
    return `${weight} ${size * enlargement}px ${family}`;
  }

  readColours() {
    const style = getComputedStyle(this.#node);
    for (const [name, token] of Object.entries(TOKENS)) {
      this.colours[name] = style.getPropertyValue(token).trim();
    }
  }

  /** Calls `listener` after each change of theme, until `signal` is aborted. */
  watch(listener, signal) {
    const update = () => {
      this.readColours();
      listener();
    };
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", update, { signal });
    const observer = new MutationObserver(update);
    observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    signal.addEventListener("abort", () => observer.disconnect());
  }

  measure(text, font) {
    const key = `${font} ${text}`;
    let width = this.#widths.get(key);
    if (width === undefined) {
      if (this.#widths.size >= MOST_WIDTHS_KEPT) this.#widths.clear();
      this.#context.font = this.font(font);
      width = Math.ceil(this.#context.measureText(text).width);
      this.#widths.set(key, width);
    }
    return width;
  }

  /** Leaves out the middle, since names often differ at their ends, or with no `tail`, the end. */
  shorten(text, font, width, tail = 0.5) {
    const characters = [...text];
    let shortened = text;
    for (let kept = Math.min(characters.length - 1, 60); kept > 0; kept--) {
      if (this.measure(shortened, font) <= width) break;
      const last = Math.floor(kept * tail);
      shortened = characters.toSpliced(kept - last, characters.length - kept, "…").join("");
    }
    return shortened;
  }
}
