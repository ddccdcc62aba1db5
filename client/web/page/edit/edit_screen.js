// The screen for editing the open model, its modules, its spec and its data.

import { session } from "../api/session.js";
import {
  action,
  counted,
  element,
  fill,
  heading,
  link,
  make,
  named,
  redraw,
} from "../shell/controls.js";
import { askForText, confirmLoss } from "../shell/dialogs.js";
import { navigation, noteAddress, showAgain } from "../shell/router.js";
import { latestOnly } from "../shell/timing.js";
import { check } from "../work/checking.js";
import { fileChooser, takeFiles } from "../work/intake.js";
import { folderOf, relativePath } from "../work/paths.js";
import { saveButton } from "../work/saving.js";
import { workspace } from "../work/workspace.js";
import { Editor } from "./editor.js";
import { editAddress, problemList } from "./problem_list.js";

const TYPING_PAUSE_MS = 350;

function newFile(spec, onMade) {
  const make = (name) => {
    const path = spec.resolve(name);
    if (!/\.(sim|py|csv)$/i.test(name) || /[/\\]|^\./.test(name)) {
      throw new Error("Give a name with no folder that ends in .sim, .py or .csv.");
    }
    if (workspace.has(path)) throw new Error(`There is already a ${name}.`);
    workspace.write(path, "");
    return onMade(path);
  };
  return askForText("New file", "Name", "Such as wards.sim, or tools.csv.", "Create", make);
}

function discardButton(path) {
  const isOnDisk = workspace.isOnDisk(path);
  const label = isOnDisk ? "Discard changes" : "Remove file";
  const text = isOnDisk ? `${path} will be as it is on disk.` : `${path} has no other copy here.`;
  const discard = () => workspace.discard(path).then(showAgain);
  return action(`${label}…`, () => confirmLoss(`${label}?`, text, label, discard), ".quiet");
}

function allClear({ parameters = [], header }) {
  const facts = [
    counted(parameters.length, "parameter"),
    counted(header.scenarios.length, "scenario"),
  ];
  return element("p.all-clear", "No errors", element("span.muted", ` · ${facts.join(", ")}`));
}

/** @type {import("../shell/router.js").Screen} */
export async function editScreen({ query, signal }) {
  const spec = /** @type {NonNullable<typeof workspace.spec>} */ (workspace.spec);
  const editor = new Editor(signal);
  const files = make("nav.files", { "aria-label": "Files" });
  const status = make("div.status", { role: "status" }, element("p.muted", "Checking…"));
  const uneditable = element(
    "p.muted.uneditable",
    "This file cannot be edited here, as it is a workbook, is very large or is not Unicode text. " +
      "It can still be used. To change it, add a new version.",
  );
  const wanted = query.get("file");
  let current = wanted && workspace.has(wanted) ? wanted : workspace.openPaths[0];
  let problems = [];

  const drawFiles = () => {
    const tab = (path) =>
      action(
        [
          named(relativePath(folderOf(spec.path), path)),
          problems.some((problem) => problem.path === path) &&
            element("span.badge.failed", "error"),
          session.hasFolder &&
            workspace.isDraft(path) &&
            make("span.dot", { role: "img", "aria-label": "not saved", title: "Not saved" }),
        ],
        () => show(path),
        ".quiet.file",
        { "aria-current": path === current, name: path },
      );
    redraw(
      files,
      element("div.tabs", [...new Set([...workspace.openPaths, current])].map(tab)),
      element(
        "div.tools",
        action("New file…", () => newFile(spec, show), ".quiet"),
        fileChooser("Add files…", takeFiles, ".quiet"),
        workspace.isDraft(current) && discardButton(current),
      ),
    );
  };

  const show = async (path) => {
    await workspace.load(path);
    if (signal.aborted) return;
    current = path;
    noteAddress(editAddress(path));
    editor.node.hidden = workspace.text(path) === undefined;
    uneditable.hidden = !editor.node.hidden;
    if (!editor.node.hidden) editor.show(path);
    editor.mark(problems);
    drawFiles();
  };

  const checkSoon = latestOnly(async (checking) => {
    const outcome = await check(spec, checking);
    checking.throwIfAborted();
    problems = outcome.problems;
    fill(status, problems.length > 0 ? problemList(problems) : allClear(outcome.validation));
    editor.mark(problems);
    drawFiles();
  }, signal);

  workspace.onChange((isExternal) => {
    if (isExternal) show(workspace.has(current) ? current : spec.path);
    else drawFiles();
    checkSoon(TYPING_PAUSE_MS);
  }, signal);
  await show(current);
  checkSoon();
  const line = Number(query.get("line"));
  if (line >= 1) {
    const goToLine = () => editor.goTo(Math.floor(line), Number(query.get("column")));
    navigation.addEventListener("shown", goToLine, { once: true, signal });
  }

  return [
    heading(
      named(spec.title),
      "Errors show as you type. Ctrl+Space completes a name. Escape and then Tab leaves the editor.",
      saveButton(signal),
      link("#/ask", "Ask a question", ".btn.primary"),
    ),
    element("div.card.workbench", files, element("div.page", editor.node, uneditable, status)),
  ];
}
