// What one entity does, in words.

import { numberText } from "./clock.js";
import { isQueueing, Kind, movesEntity } from "./recording.js";

function wordsFor({ kind, value, text }, place, lasted, clock) {
  const units = value === 1 ? place : `${numberText(value)} of ${place}`;
  const length = lasted === undefined ? "" : ` (${clock.duration(lasted)})`;
  switch (kind) {
    case Kind.arrive:
      return "Arrives";
    case Kind.queue:
      return `Queues for ${place}${length}`;
    case Kind.evict:
      return `Loses ${place}, and waits${length}`;
    case Kind.hold:
      return `Gets ${units}`;
    case Kind.work:
      return `Starts a task that takes ${clock.duration(value)}`;
    case Kind.wait:
      return `Waits for ${text || "something"}${length}`;
    case Kind.leave:
      return "Departs";
    case Kind.release:
      return `Releases ${units}`;
    case Kind.receive:
      return `Is handed ${units}`;
    case Kind.giveUp:
      return place ? `Gives up on ${place}` : "Stops waiting";
    case Kind.interrupt:
      return "Is interrupted";
    case Kind.put:
      return `Puts ${numberText(value)} into ${place}`;
    case Kind.get:
      return `Takes ${numberText(value)} from ${place}`;
    default:
      return `Prints: ${text}`;
  }
}

/**
 * The steps at `rows[first]` to `rows[last - 1]`.
 * @param {import("./recording.js").Recording} recording
 * @param {number[]} rows All of the entity's.
 * @param {import("./data").Outline} outline
 * @param {import("./clock.js").Clock} clock
 */
export function storySteps(recording, rows, first, last, outline, clock) {
  return rows.slice(first, last).map((row, offset) => {
    const change = recording.change(row);
    let lasted;
    if (isQueueing(change.kind) || change.kind === Kind.wait) {
      let next = first + offset + 1;
      while (next < rows.length && !movesEntity(recording.changes.kind[rows[next]])) next++;
      if (next < rows.length) lasted = recording.times[rows[next]] - change.time;
    }
    const place = outline.places[change.place];
    const name = place?.kind === "elsewhere" ? "another object" : place?.name;
    return { ...change, words: wordsFor(change, name, lasted, clock) };
  });
}
