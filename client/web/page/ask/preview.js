// A quick estimate for the parameters' present values, from a run that the server does not store.
//
// Each change cancels the run before it. But a drag changes the value faster than any run can
// answer, so a run is given a moment to show its first figures before it is replaced.

import { Experiment } from "../../../report/page/experiment.js";
import { isAborted, replies } from "../api/calls.js";
import { editAddress, withCode } from "../edit/problem_list.js";
import { counted, element, fill, link, make, named } from "../shell/controls.js";
import { messageOf } from "../shell/notices.js";
import { latestOnly } from "../shell/timing.js";
import { readSpec, sourcePath } from "../work/checking.js";

const REPLICATIONS = 200;
const GRACE_MS = 150;
const MOST_MS = 5000;
const MOST_METRICS = 6;

function tile({ name, cells: [cell] }) {
  const [mean, ...margin] = (cell?.text ?? "undefined").split(" ");
  return element(
    "div.estimate",
    element("dt.muted", named(name)),
    element("dd", element("b", mean), " ", element("span.muted", margin.join(" "))),
  );
}

function failureText(spec, { diagnostic: { span, message } }) {
  const path = span && sourcePath(spec, span.file);
  const place = path && [" at ", link(editAddress(path, span.line), `line ${span.line}`)];
  return ["The model failed", place, ": ", withCode(message)];
}

export class Preview {
  #figures = element("dl.estimates");
  #caption = make("p.muted.caption");
  // A screen reader hears only the last figures of each run.
  #spoken = make("p.unseen", { role: "status" });
  #text = "";
  #graceEnds = 0;
  #next;
  #start;
  /** @type {string[]} The model's leading metrics, once they are known. */
  leading = [];
  node = make("div.preview", {}, this.#figures, this.#caption, this.#spoken);

  constructor(spec, signal) {
    this.spec = spec;
    this.#start = latestOnly((running) => this.#run(running), signal);
  }

  /** Runs again if the values have changed, or in any case if a file has. */
  update(hasFileChanged) {
    const { spec } = this;
    const leading = spec.get("leading_metrics");
    const text = spec.baseText({
      name: undefined,
      replications: REPLICATIONS,
      leading_metrics: leading,
    });
    if (text === this.#text && !hasFileChanged) return;
    this.#text = text;
    this.node.setAttribute("aria-busy", "true");
    clearTimeout(this.#next);
    this.#next = setTimeout(() => this.#startNext(), this.#graceEnds - performance.now());
  }

  #startNext() {
    clearTimeout(this.#next);
    this.#next = undefined;
    this.#graceEnds = performance.now() + GRACE_MS;
    this.#start();
  }

  #show(metrics, caption) {
    fill(this.#figures, metrics.map(tile));
    fill(this.#caption, caption);
    this.#graceEnds = 0;
    if (this.#next === undefined) this.node.removeAttribute("aria-busy");
    else this.#startNext();
  }

  async #run(running) {
    const limit = AbortSignal.timeout(MOST_MS);
    const signal = AbortSignal.any([running, limit]);
    let hasFigures = false;
    try {
      const spec = await readSpec(this.spec, signal, this.#text);
      const request = { spec, statistics_only: true, spread_limit: 0, unstored: true };
      for await (const { report } of replies("Run?view=report", request, signal)) {
        if (report?.failure) return this.#show([], failureText(this.spec, report.failure));
        const count = report?.scenarios[0]?.replications;
        if (!count) continue;
        hasFigures = true;
        const metrics = new Experiment(report, { spec }).keyMetrics.slice(0, MOST_METRICS);
        this.leading = metrics.filter((metric) => !metric.is_pooled).map(({ name }) => name);
        const isInDoubt = metrics.some(({ cells }) => cells[0]?.text.endsWith("?"));
        const doubt = isInDoubt ? "One marked ? needs more. " : "";
        const intervals = count > 1 ? `, with ${report.confidence} intervals` : "";
        const basis = counted(count, "replication") + intervals;
        this.#show(
          metrics,
          `For the values under Parameters, from ${basis}. ${doubt}It is not stored.`,
        );
      }
      const first = this.#figures.firstElementChild;
      this.#spoken.textContent = [...(first?.children ?? [])]
        .map((each) => each.textContent)
        .join(" ");
    } catch (/** @type {any} */ error) {
      if (running.aborted || (limit.aborted && hasFigures)) return;
      const isSlow = limit.aborted || isAborted(error);
      const isInput = error.code === "INVALID_ARGUMENT";
      this.#show(
        [],
        isSlow
          ? "This model is too slow for a quick estimate. Run it to get an answer."
          : isInput
            ? "There is no estimate until the model can run with these values."
            : messageOf(error),
      );
    }
  }
}
