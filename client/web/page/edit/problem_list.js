// Errors in words, each with a link to its place in the editor.

import { callout, counted, element, link, named } from "../shell/controls.js";
import { withQuery } from "../shell/router.js";
import { nameOf } from "../work/paths.js";

const MOST_LISTED = 5;

export const editAddress = (file, line = 0, column = 0) =>
  withQuery("#/edit", { file, ...(line && { line, column }) });

/** The compiler quotes code between backticks. */
export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", part) : part));

/** @param {Problem} problem */
export const problemText = ({ message, hint }) => [
  withCode(message.replace(/, as in --set .*/, " under Ask")),
  hint && element("span.muted", " · ", withCode(hint.replace(" (--until T)", " in the spec"))),
];

/** @typedef {import("../work/checking.js").Problem} Problem */

/** @param {Problem[]} problems */
export function problemList(problems) {
  /** @param {Problem} problem */
  const item = ({ path, line, column, message, hint }) =>
    element(
      "p",
      path && [link(editAddress(path, line, column), named(`${nameOf(path)}, line ${line}`)), ": "],
      problemText({ message, hint }),
    );
  const others = problems.length - MOST_LISTED;
  return callout(
    ".bad.problems",
    problems.slice(0, MOST_LISTED).map(item),
    others > 0 && element("p.muted", `And ${counted(others, "more error")}.`),
  );
}
