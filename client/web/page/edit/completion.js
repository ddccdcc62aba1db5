// Completes the names of built-ins, and those that the file already uses.

import { session } from "../api/session.js";
import { element, fill } from "../shell/controls.js";

const WORD = /[\p{L}_][\p{L}\p{N}_]*/gu;

const render = (node, _data, { text, signature, help }) =>
  fill(node, element("code", signature || text), help && element("small", help));

function suggest(editor) {
  const to = editor.getCursor();
  const before = editor.getLine(to.line).slice(0, to.ch);
  const [, dot, start] = /(\.?)([\p{L}\p{N}_]*)$/u.exec(before) ?? [];
  const byName = new Map();
  // A method is listed under its class, as "Resource.use".
  for (const { name, signature, help } of session.about.builtins) {
    const text = name.split(".").pop();
    if (name.includes(".") === Boolean(dot) && !byName.has(text)) {
      byName.set(text, { text, signature, help, render });
    }
  }
  const code = editor.getValue().replace(/#.*/g, "");
  for (const text of dot ? [] : (code.match(WORD) ?? [])) {
    if (!byName.has(text)) byName.set(text, { text, render });
  }
  // Once a name is whole, Enter must start a new line.
  const list = byName.has(start) && byName.get(start).signature ? [] : [...byName.values()];
  return {
    list: list.filter(({ text }) => text.startsWith(start) && text !== start),
    from: CodeMirror.Pos(to.line, to.ch - start.length),
    to,
  };
}

export function complete(editor) {
  if (editor.getMode().name !== "python") return;
  editor.showHint({ hint: suggest, completeSingle: false });
}

/** Offers completions after a dot, or the third letter of a name. */
export function completeAsTyped(editor) {
  editor.on("inputRead", (_editor, { origin }) => {
    // The list is refreshed only at the next frame, and would swallow an Enter that came first.
    if (editor.state.completionActive && suggest(editor).list.length === 0) editor.closeHint();
    const cursor = editor.getCursor();
    const before = editor.getLine(cursor.line).slice(0, cursor.ch);
    const isCode = !/comment|string|def|keyword/.test(editor.getTokenTypeAt(cursor) ?? "");
    if (origin === "+input" && isCode && /([a-z_]\w{2}|[a-z_\])]\.)$/i.test(before)) {
      if (!editor.state.completionActive) complete(editor);
    }
  });
}
