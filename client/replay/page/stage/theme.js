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

export class Theme {
  /** @type {Record<string, string>} */
  colours = {};
  #node;
  #context = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d")
  );

  /** @param {Element} node */
  constructor(node) {
    this.#node = node;
    const style = getComputedStyle(node);
    const font = style.getPropertyValue("--font") || "sans-serif";
    this.fonts = {
      title: `600 13px ${font}`,
      figure: `600 16px ${font}`,
      caption: `12px ${font}`,
      count: `600 10px ${font}`,
      code: `10.5px ${style.getPropertyValue("--mono") || "monospace"}`,
    };
    this.readColours();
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
    this.#context.font = this.fonts[font];
    return Math.ceil(this.#context.measureText(text).width);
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
