// CodeMirror, showing one of the workspace's files at a time, with errors marked in the text.

import { session } from "../api/session.js";
import { element } from "../shell/controls.js";
import { isModel, isSpec, nameOf } from "../work/paths.js";
import { workspace } from "../work/workspace.js";
import { complete, completeAsTyped } from "./completion.js";
import { problemText } from "./problem_list.js";

// Each file's cursor and undo history, which outlive the screen.
const documents = new Map();

function modeOf(path) {
  const names = session.about.builtins
    .map(({ name }) => name)
    .filter((name) => !name.includes("."));
  return isModel(path) ? { name: "python", extra_builtins: names } : isSpec(path) ? "yaml" : null;
}

/** Tab moves on after Escape, and for someone who is only passing through. Otherwise it indents. */
function keepTabFromTrapping(view) {
  let movesOn = true;
  view.on("blur", () => {
    movesOn = true;
  });
  view.on("mousedown", () => {
    movesOn = false;
  });
  view.on("keydown", (_view, event) => {
    if (event.key === "Tab") event.codemirrorIgnore = movesOn;
    else if (event.key !== "Shift") movesOn = event.key === "Escape";
  });
}

/** In a line's indent, Backspace takes back a whole level, as Tab gives one. */
function deleteIndent(view) {
  const { line, ch } = view.getCursor();
  const isInIndent = /^ +$/.test(view.getLine(line).slice(0, ch));
  if (!isInIndent || view.somethingSelected()) return CodeMirror.Pass;
  const unit = view.getOption("indentUnit");
  view.replaceRange("", { line, ch: ch - (ch % unit || unit) }, { line, ch }, "+delete");
}

export class Editor {
  path = "";
  #marks = [];
  #deferred;
  #view;

  constructor(signal) {
    this.node = element("div.editor");
    this.#view = CodeMirror(this.node, {
      lineNumbers: true,
      indentUnit: 4,
      matchBrackets: true,
      autoCloseBrackets: true,
      autoRefresh: true,
      extraKeys: {
        Tab: (view) => view.execCommand(view.somethingSelected() ? "indentMore" : "insertSoftTab"),
        Backspace: deleteIndent,
        "Shift-Tab": "indentLess",
        "Ctrl-Space": complete,
        "Ctrl-/": "toggleComment",
        "Cmd-/": "toggleComment",
      },
    });
    keepTabFromTrapping(this.#view);
    this.#view.on("changes", () => {
      this.#deferred = undefined;
      workspace.write(this.path, this.#view.getValue());
    });
    completeAsTyped(this.#view);
    this.#view.on("endCompletion", () => this.#deferred && this.mark(this.#deferred));
    signal.addEventListener("abort", () => {
      this.#view.closeHint();
      this.#view.swapDoc(CodeMirror.Doc(""));
      this.mark([]);
    });
  }

  /** Shows a file as the workspace now has it. */
  show(path) {
    const text = workspace.text(path);
    if (!documents.has(path)) documents.set(path, CodeMirror.Doc(text, modeOf(path)));
    const doc = documents.get(path);
    this.path = path;
    if (this.#view.getDoc() !== doc) this.#view.swapDoc(doc);
    if (doc.getValue() !== text) {
      const cursor = doc.getCursor();
      doc.setValue(text);
      doc.setCursor(cursor);
    }
    this.#view.setOption("indentUnit", isSpec(path) ? 2 : 4);
    this.#view.setOption("screenReaderLabel", `${nameOf(path)}. Escape and then Tab leaves it.`);
    this.#view.refresh();
  }

  /** @param {import("../work/checking.js").Problem[]} problems */
  mark(problems) {
    for (const mark of this.#marks.splice(0)) mark.clear();
    // A name that is still being completed is no mistake.
    this.#deferred = this.#view.state.completionActive ? problems : undefined;
    if (this.#deferred) return;
    const doc = this.#view.getDoc();
    for (const { path, line, column, length, message, hint } of problems) {
      if (path !== this.path || !line) continue;
      const from = this.#position(line, column);
      const to = this.#position(line, column && length ? column + length : Infinity);
      const note = element("div.line-problem", problemText({ message, hint }));
      this.#marks.push(
        doc.markText(from, to, { className: "problem-mark" }),
        doc.addLineWidget(from.line, note),
      );
    }
  }

  goTo(line, column) {
    this.#view.refresh();
    this.#view.setCursor(this.#position(line, column));
    this.#view.scrollIntoView(null, 120);
    this.#view.focus();
  }

  // The server counts code points from 1, and CodeMirror UTF-16 units from 0.
  #position(line, column = 0) {
    const index = Math.min(line - 1, this.#view.lastLine());
    const text = this.#view.getLine(index);
    if (!column) return CodeMirror.Pos(index, Math.max(0, text.search(/\S/)));
    return CodeMirror.Pos(index, [...text].slice(0, column - 1).join("").length);
  }
}
