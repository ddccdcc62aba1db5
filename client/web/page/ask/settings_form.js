// The name, length and other settings of the run, and a word on keys that the form does not have.

import { editAddress } from "../edit/problem_list.js";
import { callout, element, field, link, textBox } from "../shell/controls.js";
import { STUDY_KEYS } from "../spec/spec_document.js";
import { metricList } from "./goal_forms.js";
import { specBox } from "./value_controls.js";

const SHOWN = [
  "name",
  "model",
  "parameters",
  "until",
  "warmup",
  "seed",
  "confidence",
  "series",
  "leading_metrics",
];

/** @param {import("./study_form.js").Form} form */
export function settingsForm(form) {
  const { spec } = form;
  const name = textBox(String(spec.get("name") ?? ""), (text) =>
    spec.set(["name"], text || undefined),
  );
  const others = Object.keys(spec.tree).filter((key) => ![...SHOWN, ...STUDY_KEYS].includes(key));
  return [
    element("div.fields", field("Name", name, "It heads the report, and the list of experiments.")),
    element(
      "div.fields",
      field("Run until", specBox(spec, ["until"], "Nothing is left"), "In simulated time."),
      field("Warm-up", specBox(spec, ["warmup"], "0"), "Time to leave out, or auto."),
      field("Plot every", specBox(spec, ["series", "every"], "No plots"), "For charts over time."),
      field("Seed", specBox(spec, ["seed"], "1"), "Picks the random numbers."),
      field("Confidence", specBox(spec, ["confidence"], "95%"), "Of every interval."),
    ),
    metricList(form, ["leading_metrics"], "Metrics to show first", "Choose a metric"),
    others.length > 0 &&
      callout(
        "",
        "The spec also has ",
        element("code", others.join(", ")),
        ", which stays as it is. You can change it ",
        link(editAddress(spec.path), "in the editor"),
        ".",
      ),
  ];
}
