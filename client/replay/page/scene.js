// The state of a replication at one time, after all that happens at that time.

import { isQueueing, Kind, movesEntity } from "./recording.js";

/**
 * @typedef {object} Entity
 * @property {number} number
 * @property {string} type Its function.
 * @property {number} place
 * @property {number} doing The kind of its last move.
 * @property {number} since
 * @property {number} duration Of its work.
 *
 * @typedef {object} Traffic What a step forward in time passed over.
 * @property {Map<number, {from: number, to: number}>} moves By entity.
 * @property {{entity: number, stock: number, from?: number}[]} transfers A put has `from`.
 */

export class PlaceState {
  /** @type {Set<Entity>} In the order in which they joined. */
  queue = new Set();
  /** @type {Set<Entity>} Those that are here, and not in the queue. */
  present = new Set();
  /** @type {number[]} The number of each unit's holder, or 0. */
  units = [];
  /** @type {number | undefined} A resource that is made during the run does not tell it. */
  capacity;
  /** @type {number | undefined} */
  level;
  busy = 0;
  queueLength = 0;
  down = 0;
  gaveUp = 0;
  state = "";

  /** It includes those that wait for several resources, and are drawn at another. */
  get waiting() {
    return Math.max(this.queueLength, this.queue.size);
  }

  /** @param {Entity} entity */
  groupOf(entity) {
    return isQueueing(entity.doing) ? this.queue : this.present;
  }
}

const FIGURES = {
  [Kind.capacity]: "capacity",
  [Kind.busy]: "busy",
  [Kind.queueLength]: "queueLength",
  [Kind.down]: "down",
  [Kind.level]: "level",
  [Kind.gaveUp]: "gaveUp",
};

export class Scene {
  time = -Infinity;
  /** @type {Map<number, Entity>} */
  entities = new Map();
  /** @type {PlaceState[]} */
  places;
  #row = 0;

  /** @param {import("./recording.js").Recording} recording */
  constructor(recording, placeCount) {
    this.recording = recording;
    this.places = Array.from({ length: placeCount }, () => new PlaceState());
  }

  /** A scene only goes forward. @param {Traffic} [traffic] */
  advance(time, traffic) {
    const { times, texts, changes } = this.recording;
    for (; this.#row < times.length && times[this.#row] <= time; this.#row++) {
      const row = this.#row;
      const kind = changes.kind[row];
      const place = this.places[changes.place[row]];
      if (movesEntity(kind)) this.#move(row, traffic);
      else if (kind === Kind.unit) place.units[changes.value[row]] = changes.entity[row];
      else if (kind === Kind.state) place.state = texts[changes.text[row]];
      else if (kind > Kind.unit) place[FIGURES[kind]] = changes.value[row];
      else if (kind === Kind.put || kind === Kind.get) {
        const entity = changes.entity[row];
        const from = kind === Kind.put ? this.entities.get(entity)?.place : undefined;
        traffic?.transfers.push({ entity, stock: changes.place[row], from });
      }
    }
    this.time = time;
  }

  #move(row, traffic) {
    const { times, texts, changes } = this.recording;
    const [number, doing, place] = [changes.entity[row], changes.kind[row], changes.place[row]];
    let entity = this.entities.get(number);
    if (!entity) {
      entity = { number, type: texts[changes.text[row]], place, doing, since: 0, duration: 0 };
      this.entities.set(number, entity);
    }
    const group = this.places[entity.place].groupOf(entity);
    const from = traffic?.moves.get(number)?.from ?? entity.place;
    entity.place = place;
    entity.doing = doing;
    entity.since = times[row];
    entity.duration = changes.value[row];
    const newGroup = this.places[place].groupOf(entity);
    if (group !== newGroup) traffic?.moves.set(number, { from, to: place });

    group.delete(entity);
    if (doing === Kind.leave) this.entities.delete(number);
    else newGroup.add(entity);
  }
}
