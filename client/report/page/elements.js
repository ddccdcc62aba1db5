// Pieces of the page. Text enters it only as text nodes, so a user's names are never markup.

// element("p.faint", "Some ", element("b", "text")). Lists are flattened, and false is left out.
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length > 0) node.classList.add(...classes);
  fill(node, children);
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
}

// Isolated, so that a right-to-left name does not reorder the figures around it.
export const named = (name) => element("bdi", name);
export const strong = (name) => element("b", named(name));
export const inQuotes = (name) => element("q", named(name));
export const grouped = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

export function button(selector, label, onClick) {
  return Object.assign(element(selector, label), { onclick: onClick });
}

export function section(id, title, explanation, ...children) {
  const node = element("section", element("h2", title), element("p.faint", explanation), children);
  return Object.assign(node, { id });
}

// A drop-down menu. There may be thousands of names, so its options are added only on first use.
export function menu(label, names, onChoose, selected = 0) {
  const node = element("select", element("option", names[selected]));
  const list = () => {
    if (node.length === names.length) return;
    fill(
      node,
      names.map((name) => element("option", name)),
    );
    node.selectedIndex = selected;
  };
  const onchange = () => onChoose(node.selectedIndex);
  return Object.assign(node, { ariaLabel: label, onfocus: list, onpointerdown: list, onchange });
}

export function legend(entries) {
  return element(
    "div.legend",
    entries.map(({ name, colour }) => {
      const swatch = element("i");
      swatch.style.background = colour;
      return element("span", swatch, named(name));
    }),
  );
}

// A subset of named items, such as the metrics to plot, that the reader can change.
export class Choice {
  #listeners = [];

  constructor(label, items, chosen, most = Infinity) {
    Object.assign(this, { label, items, chosen, most });
  }

  set(chosen) {
    this.chosen = chosen.slice(-this.most);
    for (const listener of this.#listeners) listener();
  }

  picker() {
    if (this.items.length < 2) return false;
    const node = Choice.follow([this], () => {
      const others = this.items.filter((item) => !this.chosen.includes(item));
      const remove = (item) => this.set(this.chosen.filter((other) => other !== item));
      return [
        element("span.faint", this.label),
        this.chosen.map((item) => button("button.chip", named(item.name), () => remove(item))),
        others.length > 0 &&
          menu(this.label, ["Add…", ...others.map((item) => item.name)], (index) =>
            this.set([...this.chosen, others[index - 1]]),
          ),
      ];
    });
    node.classList.add("controls", "picker");
    return node;
  }

  // An element that holds what `draw` gives, and is drawn again when one of the choices changes.
  static follow(choices, draw) {
    const node = element("div", draw());
    for (const choice of choices) choice.#listeners.push(() => fill(node, draw()));
    return node;
  }
}
