// Between a file's bytes and the text that the editor holds, whose lines end with "\n".

import { isWorkbook } from "./paths.js";

const MOST_EDITABLE_BYTES = 4e6;

/**
 * @typedef {object} Contents
 * @property {Uint8Array<ArrayBuffer>} [bytes] As they came, until the text is edited.
 * @property {string} [text] Absent if the file cannot be edited here.
 * @property {boolean} [isCrlf]
 * @property {boolean} [hasMark] Whether it starts with a byte order mark, which Excel needs.
 */

/** @returns {Promise<Contents>} */
export async function readContents(path, blob) {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  if (isWorkbook(path) || bytes.length > MOST_EDITABLE_BYTES) return { bytes };
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
    return {
      bytes,
      text: text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"),
      isCrlf: text.includes("\r\n"),
      hasMark: text.startsWith("\uFEFF"),
    };
  } catch {
    return { bytes };
  }
}

/** @param {Contents} contents */
export function toBlob({ bytes, text = "", isCrlf, hasMark }) {
  if (bytes) return new Blob([bytes]);
  return new Blob([hasMark ? "\uFEFF" : "", isCrlf ? text.replaceAll("\n", "\r\n") : text]);
}
