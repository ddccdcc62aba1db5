// One loaded range of a replication: a table of changes, in order of time. change.h explains them.

export const Kind = Object.freeze({
  arrive: 0,
  queue: 1,
  evict: 2,
  hold: 3,
  work: 4,
  wait: 5,
  leave: 6,
  release: 7,
  receive: 8,
  giveUp: 9,
  interrupt: 10,
  put: 11,
  get: 12,
  print: 13,
  unit: 14,
  capacity: 15,
  busy: 16,
  queueLength: 17,
  down: 18,
  level: 19,
  gaveUp: 20,
  state: 21,
});

export const movesEntity = (kind) => kind <= Kind.leave;
export const isQueueing = (kind) => kind === Kind.queue || kind === Kind.evict;

/** How many of the sorted `times` are at or before `time`. */
export function countUpTo(times, time) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (times[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Recording {
  /** @param {import("./data").Range} range */
  constructor({ from, to, texts, instants, changes }) {
    this.from = from;
    this.to = to;
    this.texts = texts;
    this.instants = instants.time;
    this.changes = changes;
    this.times = new Float64Array(changes.kind.length);
    let row = 0;
    instants.changes.forEach((count, instant) => {
      this.times.fill(instants.time[instant], row, row + count);
      row += count;
    });

    /** @type {Map<number, {times: number[], values: number[]}>} By place. */
    this.levels = new Map();
    changes.kind.forEach((kind, row) => {
      if (kind !== Kind.level) return;
      const level = this.levels.get(changes.place[row]) ?? { times: [], values: [] };
      this.levels.set(changes.place[row], level);
      level.times.push(this.times[row]);
      level.values.push(changes.value[row]);
    });
  }

  covers(time) {
    return this.from <= time && time <= this.to;
  }

  change(row) {
    const { kind, place, value, file, line, text } = this.changes;
    return {
      time: this.times[row],
      kind: kind[row],
      place: place[row],
      value: value[row],
      file: file[row],
      line: line[row],
      text: this.texts[text[row]],
    };
  }

  rowsOf(entityNumber) {
    const { kind, entity } = this.changes;
    const rows = [];
    for (let row = 0; row < entity.length; row++) {
      if (entity[row] === entityNumber && kind[row] < Kind.unit) rows.push(row);
    }
    return rows;
  }

  instantAfter(time) {
    return this.instants[countUpTo(this.instants, time)] ?? Infinity;
  }

  instantBefore(time) {
    const count = countUpTo(this.instants, time);
    return this.instants[count - (this.instants[count - 1] === time ? 2 : 1)] ?? -Infinity;
  }
}
