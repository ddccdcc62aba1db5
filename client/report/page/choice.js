// What the reader can choose, such as the metrics to plot, and the controls for it.

import { PALETTE } from "./charts/plot.js";
import { button, element, named, swatch } from "./elements.js";

/** @import { View } from "./view.js" */

// A longer menu gets its options only on first use, as there may be many thousands.
const SHORT_MENU = 100;

/**
 * A drop-down menu, which the caller gives its `onchange`.
 * @param {View} view @param {string} label @param {string[]} names @param {number} selected
 */
function menu(view, label, names, selected) {
  const key = `listed ${label}`;
  const isListed = names.length <= SHORT_MENU || view.choices.get(key);
  const options = isListed ? names.map((name) => new Option(name)) : new Option(names[selected]);
  const node = /** @type {HTMLSelectElement} */ (element("select", options));
  node.setAttribute("aria-label", label);
  if (isListed) return Object.assign(node, { selectedIndex: selected });
  const list = ({ currentTarget }) => {
    view.choose(key, true);
    currentTarget.selectedIndex = selected;
  };
  return Object.assign(node, { onfocus: list, onpointerdown: list });
}

// An arrow key or a letter changes a closed menu at once, though the reader is only looking.
let isBrowsing = false;

/**
 * A menu that acts on a click or on Enter, and then shows "Add…" again.
 * @param {View} view @param {string} label @param {string[]} names
 * @param {(index: number) => void} onAdd
 */
function addMenu(view, label, names, onAdd) {
  const add = (/** @type {HTMLSelectElement} */ node) => {
    const index = node.selectedIndex - 1;
    node.selectedIndex = 0;
    if (index >= 0) onAdd(index);
  };
  const node = Object.assign(menu(view, label, ["Add…", ...names], 0), {
    onchange: (event) => isBrowsing || add(event.currentTarget),
    onblur: (event) => Object.assign(event.currentTarget, { selectedIndex: 0 }),
    onkeydown: (event) => {
      if (event.key === "Enter" && event.currentTarget.selectedIndex > 0) {
        event.preventDefault();
        add(event.currentTarget);
      }
      isBrowsing = event.key !== "Enter";
      setTimeout(() => {
        isBrowsing = false;
      });
    },
  });
  return [node, element("span.enter-hint.faint", "Enter adds it")];
}

/**
 * A choice of one of `names`. Gives its index, and its labelled menu if there are several.
 * @param {View} view @param {string} key @param {string} label @param {string[]} names
 */
export function chooseOne(view, key, label, names, initial = 0) {
  const found = names.indexOf(view.choices.get(key));
  const index = found < 0 ? initial : found;
  const onchange = (event) => view.choose(key, names[event.currentTarget.selectedIndex]);
  const control =
    names.length > 1 &&
    element(
      "label",
      element("span.faint", named(label)),
      Object.assign(menu(view, label, names, index), { onchange }),
    );
  return { index, control };
}

/**
 * A choice of several named items. A coloured choice has a slot for each colour, and an item keeps
 * its slot for as long as it is chosen.
 * @template {{name: string}} Item
 */
export class Subset {
  /**
   * @param {View} view
   * @param {{key: string, label: string, items: Item[], initial: Item[], isColoured?: boolean}} how
   */
  constructor(view, { key, label, items, initial, isColoured = false }) {
    this.view = view;
    this.key = key;
    this.label = label;
    this.items = items;
    this.isColoured = isColoured;
    const names = view.choices.get(key);
    /** @type {(Item | undefined)[]} */
    this.slots = names?.map((name) => items.find((item) => item.name === name)) ?? initial;
    this.chosen = this.slots.filter((item) => item !== undefined);
  }

  /** @param {Item} item */
  colourOf(item) {
    return PALETTE[this.slots.indexOf(item)];
  }

  /** @param {(Item | undefined)[]} slots */
  #set(slots) {
    this.view.choose(
      this.key,
      Array.from(slots, (item) => item?.name),
    );
  }

  /** @param {Item} item */
  #add(item) {
    if (!this.isColoured) return this.#set([...this.chosen, item]);
    // Where it can, an item gets the colour of its place in the list, as in other charts.
    const places = [this.items.indexOf(item), ...PALETTE.keys()];
    const free = places.filter((place) => place < PALETTE.length && !this.slots[place]);
    this.#set(Object.assign([...this.slots], { [free[0]]: item }));
  }

  /** @param {Item} item */
  #chip(item) {
    const remove = () => this.#set(this.slots.map((other) => (other === item ? undefined : other)));
    const colour = this.isColoured && swatch(this.colourOf(item));
    const chip = button("button.chip", [colour, named(item.name)], remove);
    chip.setAttribute("aria-label", `Remove ${item.name}`);
    return chip;
  }

  /** A chip for each chosen item, which is also the legend of a coloured choice. */
  picker(className = "") {
    if (this.items.length < 2) return false;
    const others = this.items.filter((item) => !this.chosen.includes(item));
    const names = others.map((item) => item.name);
    const isFull = this.isColoured && this.chosen.length >= PALETTE.length;
    return element(
      `div.controls.picker${className && `.${className}`}${this.isColoured ? "" : ".screen-only"}`,
      element("span.faint", this.label),
      this.chosen.map((item) => this.#chip(item)),
      others.length > 0 &&
        (isFull
          ? element(
              "span.faint.screen-only",
              `${PALETTE.length} at most: remove one to add another`,
            )
          : addMenu(this.view, `Add to ${this.label}`, names, (index) => this.#add(others[index]))),
    );
  }
}
