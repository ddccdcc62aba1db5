// The button that runs the experiment, with what it would run or why it cannot.

import { call } from "../api/calls.js";
import { problemList, withCode } from "../edit/problem_list.js";
import { action, callout, counted, element, fill, make } from "../shell/controls.js";
import { go } from "../shell/router.js";
import { check } from "../work/checking.js";
import { workspace } from "../work/workspace.js";

const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Rewords the errors that tell of flags and keys where the form has a control. */
function inTermsOfForm({ message, hint }) {
  if (hint?.includes("(--until")) return `until: is needed, or ${message}`;
  const table = /^the table (\S+) has no rows/.exec(message)?.[1];
  if (table) return `parameters.${table}: choose a file with its rows`;
  return message.replace(
    /^(select|optimize): .*minimize.*maximize.*/,
    "$1: choose the least or the most",
  );
}

/**
 * An error about the spec starts with a path, and each control has the path that it sets.
 * @returns {any} The control that the error is most nearly about.
 */
function controlFor(message) {
  const [, path = ""] = /^(.*?): /.exec(message) ?? [];
  const isWithin = (inner, outer) =>
    inner.startsWith(outer) && /^([.[]|$)/.test(inner.slice(outer.length));
  const controls = /** @type {any[]} */ ([...document.querySelectorAll("[data-path]")]);
  return (
    controls.findLast(({ dataset }) => isWithin(path, dataset.path)) ??
    controls.find(({ dataset }) => path.includes(".") && isWithin(dataset.path, path))
  );
}

function explain(problems) {
  const message = inTermsOfForm(problems[0]);
  const control = problems.length === 1 && controlFor(message);
  if (!control) return problemList(problems);
  control.setAttribute("aria-invalid", "true");
  const label = control.dataset.title ?? control.labels[0].textContent;
  const show = make("button.to-field", { type: "button", onclick: () => control.focus() }, label);
  return callout(".bad.problems", show, withCode(message.slice(message.indexOf(": "))));
}

export function launcher(spec, signal) {
  const status = make("div", { role: "status" }, element("p.muted", "Checking…"));
  let outcome;
  const show = () => {
    if (!outcome) return;
    for (const node of document.querySelectorAll("[aria-invalid]"))
      node.removeAttribute("aria-invalid");
    const { problems, validation, read } = outcome;
    if (problems.length > 0) return fill(status, explain(problems));
    const isStudy = read.optimize || read.sensitivity;
    const size = counted(validation.header.scenarios.length, "scenario");
    fill(status, element("p.all-clear", "Ready", !isStudy && element("span.muted", ` · ${size}`)));
  };
  const verify = async (checking) => {
    const checked = await check(spec, checking);
    checking.throwIfAborted();
    outcome = checked;
  };

  // If the reply is lost, pressing again finds the same experiment.
  let requestId = randomId();
  workspace.onChange(() => {
    requestId = randomId();
  }, signal);
  const run = async () => {
    await verify(signal);
    show();
    if (outcome.problems.length > 0) return status.querySelector("button, a")?.focus();
    const { id } = await call("Submit", { spec: outcome.read, request_id: requestId });
    go(`#/experiments/${id}`);
  };
  const node = element(
    "div.card.launch",
    element("div.launcher", status, action("Run", run, ".primary.large")),
  );
  return { node, verify, show };
}
