// The spec that the form has made, and the command that would run it.

import { session } from "../api/session.js";
import { editAddress } from "../edit/problem_list.js";
import { action, element, link, make } from "../shell/controls.js";
import { copy } from "../shell/exports.js";
import { nameOf } from "../work/paths.js";
import { workspace } from "../work/workspace.js";

const MOST_CHARACTERS = 20_000;

/** A path as one word for a POSIX shell, which the program will not take for a flag. */
function shellWord(path) {
  const word = path.startsWith("-") ? `./${path}` : path;
  return /^[\w+.,/:@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function specListing(spec, signal) {
  const command = `manyrun run ${shellWord(session.hasFolder ? spec.path : nameOf(spec.path))}`;
  const text = make("pre.code.spec", { tabIndex: 0, role: "region", "aria-label": "The spec" });
  const update = () => {
    const isLong = spec.text.length > MOST_CHARACTERS;
    text.textContent = isLong ? `${spec.text.slice(0, MOST_CHARACTERS)}…` : spec.text;
  };
  update();
  workspace.onChange(update, signal);
  const first = session.hasFolder
    ? "save, and then in this folder"
    : "download the files, and then";
  return element(
    "section.card.listing",
    element(
      "div.row.spread",
      element("h2", "The spec"),
      link(editAddress(spec.path), "Edit as text"),
    ),
    text,
    element("p.muted", `To run it in a terminal, ${first}:`),
    element(
      "div.row.command",
      element("code.code", command),
      action("Copy", () => copy(command, "Copied the command."), "", {
        "aria-label": "Copy the command",
      }),
    ),
  );
}
