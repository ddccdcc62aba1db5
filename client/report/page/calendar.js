// Simulated times as days and times of day, by the model's clock.

export class Calendar {
  /** @param {{unit_seconds: number, start?: string | number}} clock */
  constructor({ unit_seconds: unit, start }) {
    const firstMonday = 4 * 86400;
    this.hasDates = start !== undefined;
    this.origin = 1000 * Number(start ?? firstMonday);
    this.unit = 1000 * unit;
  }

  dateAt(time) {
    return new Date(Math.round(this.origin + time * this.unit));
  }

  day(time) {
    if (this.hasDates) return d3.utcFormat("%a %-d %b")(this.dateAt(time));
    const number = d3.utcDay.count(this.dateAt(0), this.dateAt(time)) + 1;
    return `${d3.utcFormat("%a")(this.dateAt(time))} day ${number}`;
  }

  describe(time) {
    return `${this.day(time)} ${d3.utcFormat(this.hasDates ? "%Y %H:%M" : "%H:%M")(this.dateAt(time))}`;
  }

  // Ticks from time 0 to `end`. There are none for so short or long a time that days say nothing.
  ticks(end, count = 4) {
    const minutes = (end * this.unit) / 60000;
    if (!(minutes >= 5 && minutes <= (this.hasDates ? 1e9 : 1e6))) return undefined;
    const dates = d3
      .scaleUtc()
      .domain([this.dateAt(0), this.dateAt(end)])
      .ticks(count);
    const format = (time) => {
      const date = this.dateAt(time);
      if (d3.utcDay(date) < date) return d3.utcFormat("%H:%M")(date);
      return this.hasDates && minutes > 3e5 ? d3.utcFormat("%b %Y")(date) : this.day(time);
    };
    return { times: dates.map((date) => (date - this.origin) / this.unit), format };
  }
}
