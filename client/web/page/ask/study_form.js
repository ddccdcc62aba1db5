// The question: its kind, and the parts of the form that this kind needs.

import { callout, element, field, make, redraw } from "../shell/controls.js";
import { constraintsForm, objectiveForm, precisionForm, sensitivityForm } from "./goal_forms.js";
import { rangesForm } from "./ranges_form.js";
import { scenariosForm } from "./scenarios_form.js";
import { changeKind, KINDS, kindOf } from "./study_kinds.js";
import { specBox } from "./value_controls.js";

/**
 * @typedef {object} Form
 * @property {import("../spec/spec_document.js").SpecDocument} spec
 * @property {import("./description.js").Description} description
 * @property {() => void} draw Draws it again, after a row is added or removed.
 */

const SWEEP_HELP = "Every combination is run, and compared with the first.";

/** @param {Form} form */
function partsOf(form, kind) {
  const { spec } = form;
  // What the spec has is shown even if it does not belong, so that it can be removed.
  const has = (key) => spec.get(key) !== undefined;
  const isSearch = kind.id === "select" || kind.id === "optimize";
  const isOpen = kind.id === "select" || kind.id === "precision";
  const replications = () =>
    field(
      "Replications",
      specBox(spec, ["replications"], "Automatic"),
      "How many times to simulate each scenario.",
    );
  return [
    kind.id === "precision" && precisionForm(form),
    isSearch && objectiveForm(form, kind.id),
    kind.id === "sensitivity" && sensitivityForm(form),
    (has("scenarios") || kind.id === "compare" || isOpen) && scenariosForm(form),
    (has("sweep") || isOpen || kind.id === "sweep") &&
      rangesForm(form, ["sweep"], "Sweep", SWEEP_HELP),
    (has("sample") || kind.id === "sample") && [
      rangesForm(form, ["sample", "ranges"], "Sample", "Points are spread evenly over these."),
      element("div.fields", field("Points", specBox(spec, ["sample", "points"]))),
    ],
    (has("over") || kind.keys.includes("over")) &&
      rangesForm(form, ["over"], "What may vary", "The other parameters keep their values."),
    (has("subject_to") || isSearch) && constraintsForm(form, isSearch),
    (has("replications") || kind.keys.includes("replications")) &&
      element("div.fields", replications()),
  ].filter(Boolean);
}

export class StudyForm {
  #kinds = make("div.kinds", { role: "radiogroup", "aria-label": "Kind of question" });
  #note = make("div", { role: "status" });
  #parts = element("div.stack");
  #kind = KINDS[0];
  #shape = "";
  /** @type {import("./description.js").Description} */
  #description = { parameters: [], metrics: [], pooled: [] };
  node = element("div.stack", this.#kinds, this.#note, this.#parts);

  /** @param {() => string[]} leadingMetrics */
  constructor(spec, leadingMetrics) {
    this.spec = spec;
    this.leadingMetrics = leadingMetrics;
  }

  show(description, isAfresh) {
    const shape = JSON.stringify([
      description.metrics,
      description.parameters.map(({ name }) => name),
    ]);
    // The parts hold on to this object, and so see the parameters' new values.
    Object.assign(this.#description, description);
    if (shape === this.#shape && !isAfresh) return;
    this.#shape = shape;
    if (isAfresh) this.#kind = kindOf(this.spec);
    redraw(
      this.#kinds,
      KINDS.map((kind) => this.#option(kind)),
    );
    this.#draw();
  }

  #option(kind) {
    const onchange = () => {
      const aside = changeKind(
        this.spec,
        this.#kind,
        kind,
        this.#description,
        this.leadingMetrics(),
      );
      const text = `Set aside: ${aside.join(", ")}. Choose ${this.#kind.title} again to get that back.`;
      redraw(this.#note, aside.length > 0 && callout("", text));
      this.#kind = kind;
      this.#draw();
    };
    return element(
      "label.kind",
      make("input.unseen", { type: "radio", name: "kind", checked: kind === this.#kind, onchange }),
      element("b", kind.title),
      element("small.muted", kind.asks),
    );
  }

  #draw() {
    const form = { spec: this.spec, description: this.#description, draw: () => this.#draw() };
    redraw(
      this.#parts,
      partsOf(form, this.#kind).map((part) => element("div.stack.tight", part)),
    );
  }
}
