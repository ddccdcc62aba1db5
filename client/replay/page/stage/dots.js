// Which entities are drawn, and where. A box has room for only so many, so the cost of a frame does
// not grow with the length of its queues.

import { isQueueing, Kind } from "../recording.js";

/**
 * @typedef {object} Dot
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {string} colour A name in the theme.
 * @property {number} entity Its number, or 0 if it is only known that someone is there.
 * @property {boolean} isHollow The entity holds this unit, or waits here, but is drawn elsewhere.
 * @property {number} [progress] The share of its work that is done.
 */

export const RADIUS = 4.75;
const CELLS_OF_COUNT = 3;

/** @param {import("../scene.js").Entity} entity */
export function colourOf({ doing }) {
  if (doing === Kind.evict) return "bad";
  return isQueueing(doing) || doing === Kind.wait ? "waiting" : "working";
}

/**
 * @param {import("./boxes.js").Box[]} boxes
 * @param {import("../scene.js").Scene} scene
 */
export function placeDots(boxes, scene) {
  /** @type {Dot[]} */
  const dots = [];
  /** @type {{x: number, y: number, count: number}[]} For those that there is no room for. */
  const counts = [];

  function addCrowd(box, grid, entities, total) {
    const room = total > grid.count ? Math.max(grid.count - CELLS_OF_COUNT, 0) : total;
    const members = entities.values();
    for (let index = 0; index < room; index++) {
      const entity = members.next().value;
      const { x, y } = grid.at(box, index);
      const colour = entity ? colourOf(entity) : "waiting";
      dots.push({ x, y, radius: RADIUS, colour, entity: entity?.number ?? 0, isHollow: !entity });
    }
    if (total > room) counts.push({ ...grid.at(box, room + 1), count: total - room });
  }

  function addHolders(box, grid, units) {
    units.forEach((number, unit) => {
      const entity = scene.entities.get(number);
      if (!entity) return;
      const isHere = entity.place === box.index && !isQueueing(entity.doing);
      const hasRing = isHere && entity.doing === Kind.work && grid.pitch > 20;
      const { x, y } = grid.at(box, unit);
      dots.push({
        x,
        y,
        radius: grid.pitch > 20 ? 5.5 : 4.25,
        colour: isHere ? colourOf(entity) : "working",
        entity: number,
        isHollow: !isHere,
        progress: hasRing ? (scene.time - entity.since) / entity.duration : undefined,
      });
    });
  }

  for (const box of boxes) {
    const state = scene.places[box.index];
    if (box.queue) addCrowd(box, box.queue, state.queue, state.waiting);
    if (!box.cells) continue;
    if (box.place.kind === "activity") addCrowd(box, box.cells, state.present, state.present.size);
    else addHolders(box, box.cells, state.units);
  }
  return { dots, counts };
}
