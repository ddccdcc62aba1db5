// The panel beside the diagram. It lists the boxes, or the entities in one box, or tells the story
// of one entity. So it also gives all of the picture to a keyboard and to a screen reader.

import { button, element, fill, named } from "../../report/page/elements.js";
import { numberText } from "./clock.js";
import { withIcon } from "./icons.js";
import { isQueueing, Kind } from "./recording.js";
import { codeExcerpt, storyView } from "./story_view.js";

/**
 * @typedef {object} Context
 * @property {import("./player.js").Player} player
 * @property {import("./data").Outline} outline
 * @property {import("./clock.js").Clock} clock
 * @property {import("./stage/boxes.js").Box[]} boxes
 * @property {(selection: import("./stage/stage.js").Selection) => void} select
 * @property {(file: string, line: number) => void} [onLine]
 *
 * @typedef {{title: string, body: unknown[], update: () => void}} View
 */

const MAX_LISTED = 100;

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const summaryOf = (box, scene) =>
  Object.values(box.captions(scene.places[box.index])).filter(Boolean).join(", ");

/** Makes `list` show `rows`. It keeps its buttons, so that focus and clicks survive play. */
function showRows(list, /** @type {{name: string, detail: string, choose: () => void}[]} */ rows) {
  while (list.children.length > rows.length) list.lastChild.remove();
  while (list.children.length < rows.length) {
    list.append(element("li", element("button", named(""), element("span"))));
  }
  rows.forEach(({ name, detail, choose }, index) => {
    const node = list.children[index].firstChild;
    setText(node.firstChild, name);
    setText(node.lastChild, detail);
    node.onclick = choose;
  });
}

/** @param {Context} context @returns {View} */
function listView({ player, boxes, select }) {
  const list = element("ul.replay-list");
  const rowOf = (box) => ({
    name: box.name,
    detail: summaryOf(box, player.scene),
    choose: () => select({ box }),
  });
  return { title: "Boxes", body: [list], update: () => showRows(list, boxes.map(rowOf)) };
}

/** @param {Context} context @param {import("./stage/boxes.js").Box} box @returns {View} */
function boxView(context, box) {
  const { player, clock, select } = context;
  const [summary, more] = [element("p"), element("p.replay-faint")];
  const list = element("ul.replay-list");
  function update() {
    const { scene } = player;
    const { units, present, queue } = scene.places[box.index];
    const holders = units.flatMap((number) => scene.entities.get(number) ?? []);
    const entities = [...new Set([...holders, ...present, ...queue])];
    const detailOf = ({ place, doing, since }) => {
      if (place !== box.index) return "holding it";
      const isWaiting = isQueueing(doing) || doing === Kind.wait;
      return `${isWaiting ? "waiting" : "busy"} for ${clock.duration(scene.time - since)}`;
    };
    const rowOf = (entity) => ({
      name: `${entity.type} ${entity.number}`,
      detail: detailOf(entity),
      choose: () => select({ entity: entity.number }),
    });
    setText(summary, summaryOf(box, scene));
    showRows(list, entities.slice(0, MAX_LISTED).map(rowOf));
    const rest = entities.length - MAX_LISTED;
    setText(more, rest > 0 ? `And ${numberText(rest)} more.` : "");
  }
  const { kind, name, file, line } = box.place;
  const body = [summary, codeExcerpt(context, file, line), list, more];
  return { title: kind === "activity" ? name : box.name, body, update };
}

export class Inspector {
  node = Object.assign(element("aside.replay-inspector"), { hidden: true });
  /** @type {View | undefined} */
  #view;

  /** @param {Context} context */
  constructor(context) {
    this.context = context;
  }

  /** @param {import("./stage/stage.js").Selection} selection */
  show({ entity, box, isList }) {
    const { context, node } = this;
    if (entity) this.#view = storyView(context, entity);
    else if (box) this.#view = boxView(context, box);
    else this.#view = isList ? listView(context) : undefined;
    node.hidden = !this.#view;
    if (!this.#view) return fill(node);
    const close = button("button", "", () => context.select({}));
    const heading = Object.assign(element("h2", named(this.#view.title)), { tabIndex: -1 });
    fill(
      node,
      element("div.replay-row", heading, withIcon(close, "close", "Close")),
      this.#view.body,
    );
    this.update();
  }

  focus() {
    this.node.querySelector("h2")?.focus({ preventScroll: true });
  }

  update() {
    this.#view?.update();
  }
}
