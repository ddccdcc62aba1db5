// Ways for text and files to leave the page.

import { field, make } from "./controls.js";
import { showDialog } from "./dialogs.js";
import { notify } from "./notices.js";

const KEEP_BLOB_MS = 60_000;

export function download(fileName, blob) {
  // Never of its own type, since a blob of HTML would share this page's origin.
  const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  make("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_BLOB_MS);
}

/** Browsers forbid the clipboard to a page without TLS, so then the user copies by hand. */
export async function copy(text, confirmation) {
  try {
    await navigator.clipboard.writeText(text);
    notify(confirmation);
  } catch {
    const box = make("textarea.input", { value: text, readOnly: true, rows: 3 });
    showDialog("Copy", field("Press Ctrl+C to copy this", box), [], "Close");
    box.select();
  }
}
