// Keeps the time, and has the range that holds it loaded. It draws nothing.

import { Recording } from "./recording.js";
import { Scene } from "./scene.js";

const RECORDINGS_KEPT = 3;

export class Player {
  isPlaying = false;
  /** Simulated time for each real second. */
  speed = 1;
  /** Why the range that is needed could not be loaded. */
  error = "";
  onChange = () => {};
  #source;
  #recordings;
  #isLoading = false;
  /** @type {Recording | undefined} The one whose successor has been asked for. */
  #readAheadOf;

  /**
   * @param {import("./data").Source} source
   * @param {import("./data").Range} first
   * @param {import("./data").Outline} outline
   * @param {boolean} hasOneRange Whether the source has no more than `first`.
   */
  constructor(source, first, outline, hasOneRange) {
    this.#source = source;
    this.#recordings = [new Recording(first)];
    this.start = hasOneRange ? first.from : 0;
    this.end = hasOneRange ? first.to : outline.end;
    /** The time that is wanted. The scene lags while its range is loaded. */
    this.time = first.from;
    this.scene = new Scene(this.#recordings[0], outline.places.length);
    this.scene.advance(this.time);
  }

  get isWaiting() {
    return this.scene.time !== this.time;
  }

  setPlaying(isPlaying) {
    if (isPlaying && this.time >= this.end) this.seek(this.start);
    this.isPlaying = isPlaying;
    this.seek(this.time);
  }

  /** @param {import("./scene.js").Traffic} [traffic] */
  seek(time, traffic) {
    this.time = Math.min(Math.max(time, this.start), this.end);
    this.error = "";
    if (this.time === this.end) this.isPlaying = false;
    const { recording, places } = this.scene;
    const covering = [recording, ...this.#recordings].find((each) => each.covers(this.time));
    if (!covering) {
      this.#loadWanted();
    } else if (covering === recording && this.time >= this.scene.time) {
      this.scene.advance(this.time, traffic);
    } else {
      this.scene = new Scene(covering, places.length);
      this.scene.advance(this.time);
    }
    this.onChange();
  }

  /** Plays for that many real seconds. */
  tick(seconds, traffic) {
    if (!this.isPlaying || this.isWaiting) return;
    this.seek(this.time + this.speed * seconds, traffic);
    const { recording } = this.scene;
    const isNeededSoon = recording.to < Math.min(this.end, this.time + 20 * this.speed);
    const hasNext = this.#recordings.some(
      (next) => next.covers(recording.to) && next.to > recording.to,
    );
    if (!isNeededSoon || hasNext || this.#isLoading || this.#readAheadOf === recording) return;
    this.#readAheadOf = recording;
    this.#load(recording.to);
  }

  /** Goes to the next instant at which something happens, or the previous one. */
  step(direction, traffic) {
    if (this.isWaiting) return;
    this.isPlaying = false;
    const { recording } = this.scene;
    // Beyond the range, its events are not known. So go just far enough to have the next loaded.
    const justAfter = recording.to * (1 + Number.EPSILON);
    const justBefore = recording.from * (1 - Number.EPSILON);
    if (direction > 0) this.seek(Math.min(recording.instantAfter(this.time), justAfter), traffic);
    else this.seek(Math.max(recording.instantBefore(this.time), justBefore));
  }

  #loadWanted() {
    if (this.#isLoading) return;
    // Who scrubs backwards is likely to go on, so the range starts earlier, unless that has been
    // tried and it ended too soon.
    const last = this.#recordings[0];
    const margin = this.time < last.from ? (last.to - last.from) / 2 : 0;
    this.#load(Math.max(this.start, this.time - margin));
  }

  async #load(from) {
    this.#isLoading = true;
    try {
      const recording = new Recording(await this.#source.load(from));
      if (!recording.covers(from)) throw new Error("the replication did not run as it did before");
      this.#recordings = [recording, ...this.#recordings].slice(0, RECORDINGS_KEPT);
      this.#isLoading = false;
      if (this.isWaiting) this.seek(this.time);
    } catch (error) {
      this.#isLoading = false;
      if (!this.isWaiting) return;
      this.error = error instanceof Error ? error.message : String(error);
      this.isPlaying = false;
      this.onChange();
    }
  }
}
