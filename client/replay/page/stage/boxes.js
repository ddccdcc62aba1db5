// The boxes of the diagram: their sizes, what they say, and where entities stand in them.

import { numberText } from "../clock.js";

export const PADDING = 10;
export const TITLE_HEIGHT = 30;
export const DOT_PITCH = 13;
const CAPTION_HEIGHT = 24;
const MAX_TITLE_WIDTH = 210;
const MAX_UNITS = 100; // As in trace_reader.h.
const MAX_ITEMS = 40;
const MAX_IN_ACTIVITY = 60;

/** Equal cells in rows, at an offset within a box. */
export class Grid {
  constructor(count, columns, pitch) {
    this.count = count;
    this.columns = Math.max(Math.min(count, columns), 1);
    this.pitch = pitch;
    this.width = this.columns * pitch;
    this.height = Math.ceil(count / this.columns) * pitch;
    this.x = PADDING;
    this.y = TITLE_HEIGHT;
    /** A queue's head is at the right, beside what it waits for. */
    this.isMirrored = false;
  }

  /** The middle of a cell. @param {import("../data").Point} box */
  at(box, index) {
    const column = index % this.columns;
    return {
      x:
        box.x +
        this.x +
        ((this.isMirrored ? this.columns - 1 - column : column) + 0.5) * this.pitch,
      y: box.y + this.y + (Math.floor(index / this.columns) + 0.5) * this.pitch,
    };
  }
}

export class Box {
  x = 0;
  y = 0;
  width = 0;
  height = 52;
  /** @type {Grid | undefined} For a resource's units, a stock's items, or an activity's entities. */
  cells;
  /** @type {Grid | undefined} */
  queue;
  /** @type {import("../data").Rectangle | undefined} For a level's history, or a bar of units. */
  chart;
  code = "";

  /**
   * @param {import("../data").Outline} outline
   * @param {import("./theme.js").Theme} theme
   */
  constructor(index, title, outline, theme) {
    const place = outline.places[index];
    this.index = index;
    this.place = place;
    this.name = place.kind === "elsewhere" ? "Everything else" : place.name;
    this.isPill = ["source", "exit", "gave_up"].includes(place.kind);
    // A method's class says enough, without its module.
    const isFunction = this.isPill || place.kind === "activity";
    const brief = isFunction ? title.split(".").slice(-2).join(".") : title;
    this.title = theme.shorten(brief || this.name, "title", MAX_TITLE_WIDTH);
    /** Names the box in a saved layout, which should survive edits to the model. */
    this.key = `${place.kind} ${place.name}`;
    this.titleWidth = theme.measure(this.title, "title") + 2 * PADDING;

    if (place.kind === "activity") this.#fitActivity(outline, theme);
    else this.fit(116);
  }

  /** Arranges what is in the box, which becomes at least that wide. */
  fit(width) {
    const { kind } = this.place;
    this.width = width;
    if (kind === "resource") this.#fitResource();
    else if (kind === "stock" || kind === "level") this.#fitLevel();
    else this.width = Math.max(width, this.titleWidth + (this.isPill ? 14 : 0));
  }

  get middle() {
    return { x: this.x + this.width / 2, y: this.y + this.height / 2 };
  }

  #fitResource() {
    const count = Math.max(Math.ceil(this.place.high), 1);
    const units = count <= 18 ? new Grid(count, 6, 26) : new Grid(count, count > 60 ? 14 : 10, 15);
    const body = count <= MAX_UNITS ? units : { x: 0, y: TITLE_HEIGHT, width: 130, height: 26 };
    if (count <= MAX_UNITS) this.cells = units;
    else this.chart = body;

    const queueWidth = this.place.has_queue ? 6 * DOT_PITCH + 8 : 0;
    this.width = Math.max(
      this.titleWidth + (this.place.has_queue ? 56 : 0),
      this.width,
      queueWidth + body.width + 2 * PADDING,
      queueWidth + 90,
    );
    this.height = TITLE_HEIGHT + body.height + CAPTION_HEIGHT;
    body.x = this.width - PADDING - body.width;
    if (!this.place.has_queue) return;
    const columns = Math.floor((body.x - 8 - PADDING) / DOT_PITCH);
    const rows = Math.min(Math.floor(body.height / DOT_PITCH), 6);
    this.queue = new Grid(columns * rows, columns, DOT_PITCH);
    this.queue.x = body.x - 8 - this.queue.width;
    this.queue.isMirrored = true;
  }

  #fitLevel() {
    const { kind, high, is_whole: isWhole, has_queue: hasQueue } = this.place;
    this.width = Math.max(this.width, this.titleWidth + 56, 150);
    const width = this.width - 2 * PADDING;
    const columns = Math.floor(width / DOT_PITCH);
    if (kind === "stock" && isWhole && high >= 1 && high <= MAX_ITEMS) {
      this.cells = new Grid(high, columns, DOT_PITCH);
    } else {
      this.chart = { x: PADDING, y: TITLE_HEIGHT, width, height: 30 };
    }
    const bottom = TITLE_HEIGHT + (this.cells?.height ?? 30);
    this.height = bottom + (hasQueue ? CAPTION_HEIGHT : PADDING);
    if (!hasQueue) return;
    this.queue = new Grid(columns - 6, columns, DOT_PITCH);
    this.queue.x = this.width - PADDING - this.queue.width;
    this.queue.y = bottom + 5;
    this.queue.isMirrored = true;
  }

  #fitActivity(outline, theme) {
    const { file, line, high } = this.place;
    const text = outline.files[file].text.split("\n")[line - 1] ?? "";
    const code = text.replace(/\s+#[^"']*$/, "").trim() || `line ${line}`;
    this.name = `${this.place.name}: ${code}`;
    const isSame = (other) => other.kind === "activity" && other.name === this.place.name;
    this.key += ` ${outline.places.filter((other) => isSame(other) && other.line < line).length} ${file}`;
    this.code = theme.shorten(code, "code", 190, 0);
    const codeWidth = theme.measure(this.code, "code") + 2 * PADDING;
    this.width = Math.max(this.titleWidth + 40, codeWidth, high > 16 ? 176 : 124);
    const columns = Math.floor((this.width - 2 * PADDING) / DOT_PITCH);
    const count = Math.min(high, columns * Math.ceil(MAX_IN_ACTIVITY / columns));
    this.cells = new Grid(count, columns, DOT_PITCH);
    this.cells.y = TITLE_HEIGHT + 14;
    this.height = this.cells.y + this.cells.height + PADDING - 2;
  }

  /**
   * What the box says of its state, each of which may be empty.
   * @param {import("../scene.js").PlaceState} state
   */
  captions(state) {
    return {
      main: this.#mainCaption(state),
      waiting: state.waiting > 0 ? `${numberText(state.waiting)} waiting` : "",
      gaveUp: state.gaveUp > 0 ? `${numberText(state.gaveUp)} gave up` : "",
    };
  }

  /** @param {import("../scene.js").PlaceState} state */
  #mainCaption({ level, busy, capacity, down, present, state }) {
    switch (this.place.kind) {
      case "resource":
        if (down > 0) return busy > 0 ? `down, ${numberText(busy)} busy` : "down";
        if (capacity === 0 && busy === 0) return "off shift";
        if (capacity === undefined || capacity === Infinity) return `${numberText(busy)} busy`;
        if (busy > capacity) return `${numberText(busy)} busy, ${numberText(capacity)} on`;
        return `${numberText(busy)} of ${numberText(capacity)} busy`;
      case "source":
        return `${numberText(level ?? 0)} arrived`;
      case "exit":
        return `${numberText(level ?? 0)} departed`;
      case "gave_up":
        return `${numberText(level ?? 0)} gave up`;
      case "activity":
      case "elsewhere":
        return numberText(present.size);
      case "state":
        return state || "not set yet";
      case "counter":
        return numberText(level ?? 0);
      default:
        return level === undefined ? "" : numberText(level);
    }
  }
}
