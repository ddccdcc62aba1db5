// The first screen: a new model, the user's own files, or an example.

import { session } from "../api/session.js";
import { action, element, named, removeButton } from "../shell/controls.js";
import { confirmLoss } from "../shell/dialogs.js";
import { showAgain } from "../shell/router.js";
import { fileChooser, takeFiles } from "../work/intake.js";
import { openExample, openFile, openNewModel } from "../work/opening.js";
import { folderOf, isData, isModel, isSpec, stemOf } from "../work/paths.js";
import { workspace } from "../work/workspace.js";

const MOST_SHOWN_AT_FIRST = 8;

/** The drafts that go with a spec or model: its whole folder, if it has that to itself. */
function draftsOf(path, entries) {
  const folder = folderOf(path);
  const isWithin = (other) => other.startsWith(`${folder}/`);
  const isAlone = folder !== "" && entries.filter(isWithin).length === 1;
  return workspace.draftPaths.filter((other) =>
    isAlone ? isWithin(other) : stemOf(other) === stemOf(path),
  );
}

function workRow(path, entries) {
  const drafts = draftsOf(path, entries);
  const discard = async () => {
    for (const draft of drafts) await workspace.discard(draft);
    showAgain();
  };
  const text = `This browser's copy of ${drafts.join(", ")} will be lost.`;
  return element(
    "li.row",
    action(named(path), () => openFile(path), ".quiet.open"),
    path === workspace.spec?.path && element("span.badge.running", "Open"),
    drafts.length > 0 && [
      element("span.badge", session.hasFolder ? "Not saved" : "In this browser"),
      removeButton(`Discard ${path}`, () => confirmLoss("Discard?", text, "Discard", discard)),
    ],
  );
}

function workSection() {
  const specs = workspace.paths.filter(isSpec);
  const hasSpec = (path) => specs.some((spec) => stemOf(spec) === stemOf(path));
  const entries = [...specs, ...workspace.paths.filter((path) => isModel(path) && !hasSpec(path))];
  const rank = (path) => (path === workspace.spec?.path ? 0 : workspace.isDraft(path) ? 1 : 2);
  const rows = entries.toSorted((a, b) => rank(a) - rank(b)).map((path) => workRow(path, entries));
  if (rows.length === 0) {
    const text = "You have added data. Now open a model, and choose the file for its table.";
    return workspace.draftPaths.some(isData) && element("p.muted", text);
  }
  const more = rows.splice(MOST_SHOWN_AT_FIRST);
  return element(
    "section",
    element("h2.lead", "Your work"),
    workspace.isTruncated &&
      element(
        "p.muted",
        "This folder has too many files to show them all. Start manyrun ui in a smaller one.",
      ),
    element(
      "div.card.work",
      element("ul", rows),
      more.length > 0 &&
        element("details", element("summary", `${more.length} more`), element("ul", more)),
    ),
  );
}

const exampleCard = (example) =>
  action(
    [
      element("b", example.title),
      // What follows the question is about the method.
      element("span.muted", example.question.replace(/\?[^?]*$/, "?")),
    ],
    () => openExample(example),
    ".example",
  );

/** @type {import("../shell/router.js").Screen} */
export async function startScreen() {
  await workspace.refresh();
  return [
    element(
      "section.hero",
      element(
        "div",
        element("h1", "Try a decision before you take it"),
        element(
          "p.muted",
          "Describe a queue, a clinic or a factory in a few lines. manyrun simulates it many " +
            "times, and tells you which differences are real.",
        ),
        action("New model", openNewModel, ".primary"),
      ),
      element(
        "div.dropzone",
        element("b", "Drop your files anywhere on this page"),
        element("span.muted", "Models and modules, specs, CSV files and Excel workbooks"),
        fileChooser("Choose files…", takeFiles),
      ),
    ),
    workSection(),
    element(
      "section",
      element("h2.lead", "Or start from an example"),
      element("div.examples", session.about.examples.map(exampleCard)),
    ),
  ];
}
