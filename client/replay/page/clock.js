// Simulated times, durations and speeds as text, by the model's clock if it has one.

import { Calendar } from "../../report/page/calendar.js";

const DAY = 86400;
/** @type {[number, string][]} */
const UNITS = [
  [DAY, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
];
const ROUND_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200];

const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const dateFormat = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
const weekday = dateFormat({ weekday: "short" });
const fullDate = dateFormat({ day: "numeric", month: "short", year: "numeric" });

/** To three significant digits, but a large number keeps all its whole ones. */
export function numberText(value) {
  const size = Math.abs(value);
  if (Number.isFinite(size) && (size >= 1e12 || (size > 0 && size < 1e-6))) {
    return value.toExponential(2);
  }
  return (size >= 100 ? whole : rounded).format(value);
}

/** 1, 2, 5, 10, 20 and so on, from about `low` to about `high`. */
function roundNumbers(low, high) {
  const numbers = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power++) {
    numbers.push(...[1, 2, 5].map((digit) => Number(`${digit}e${power}`)));
  }
  return numbers;
}

export class Clock {
  /** @param {import("./data").Outline} outline */
  constructor({ clock, end, moves }) {
    this.calendar = clock ? new Calendar({ start: undefined, ...clock }) : undefined;
    this.unitSeconds = clock?.unit_seconds ?? 1;
    /** The mean time between moves, which says how finely times are worth showing. */
    this.pace = Math.min(Math.max((end || 1) / Math.max(moves, 20), 1e-12), 1e300);
    const decimals = Math.min(Math.max(Math.ceil(1 - Math.log10(this.pace)), 0), 12);
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    this.plain = new Intl.NumberFormat("en", {
      ...digits,
      notation: end < 1e15 ? "standard" : "scientific",
    });
  }

  /** "Mon 4 Jan 2027" and "08:30", or "Time" and "510.0". */
  parts(time) {
    const date = this.calendar?.dateAt(time);
    if (!this.calendar || !date || !(date.getUTCFullYear() <= 9999)) {
      return { day: "Time", time: this.plain.format(time) };
    }
    const dayOf = (date) => Math.floor(date.getTime() / 1000 / DAY);
    const number = dayOf(date) - dayOf(this.calendar.dateAt(0)) + 1;
    const day = this.calendar.hasDates ? fullDate.format(date) : `day ${number}`;
    const paceSeconds = this.pace * this.unitSeconds;
    const end = paceSeconds < 0.1 ? 23 : paceSeconds < 10 ? 19 : 16;
    return { day: `${weekday.format(date)} ${day}`, time: date.toISOString().slice(11, end) };
  }

  text(time) {
    const parts = this.parts(time);
    return this.calendar ? `${parts.day} ${parts.time}` : parts.time;
  }

  /** "Mon 08:30", for a list of nearby times. */
  brief(time) {
    const parts = this.parts(time);
    return this.calendar ? `${parts.day.split(" ")[0]} ${parts.time}` : parts.time;
  }

  duration(length) {
    if (!this.calendar) return numberText(length);
    const seconds = length * this.unitSeconds;
    const [size, name] = UNITS.find(([size]) => seconds >= size) ?? [1, "s"];
    return `${numberText(seconds / size)} ${name}`;
  }

  speed(perSecond) {
    const unit = perSecond === 1 ? " unit" : " units";
    return `${this.duration(perSecond)}${this.calendar ? "" : unit}/s`;
  }

  /** Round lengths of time for a real second, and the one at which the eye can follow the moves. */
  speeds(span, boxCount) {
    const easy = Math.min(this.pace * (2 + boxCount / 3), span / 20 || Infinity);
    const [low, high] = [easy / 50, Math.min(Math.max(span / 5, easy * 5), easy * 1e6)];
    const inSeconds = () => [
      ...roundNumbers(1e-9, 0.5),
      ...ROUND_SECONDS,
      ...roundNumbers(1, 1e9).map((days) => days * DAY),
    ];
    const round = this.calendar
      ? inSeconds().map((seconds) => seconds / this.unitSeconds)
      : roundNumbers(low, high);
    const choices = round.filter((speed) => low <= speed && speed <= high);
    if (choices.length === 0) choices.push(easy);
    return { choices, usual: choices.findLast((speed) => speed <= easy * 1.4) ?? choices[0] };
  }
}
