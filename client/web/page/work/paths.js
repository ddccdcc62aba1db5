// Paths within the workspace, which are relative and use "/".

export const isModel = (path) => /\.(sim|py)$/i.test(path) && !path.includes("\n");
export const isSpec = (path) => /\.(ya?ml|json)$/i.test(path);
export const isWorkbook = (path) => /\.xlsx$/i.test(path);
export const isData = (path) => /\.(csv|tsv|txt)$/i.test(path) || isWorkbook(path);
export const isUsable = (path) => isModel(path) || isSpec(path) || isData(path);

export const folderOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);
export const stemOf = (path) => path.replace(/\.[^./]*$/, "");

export function joinPath(folder, path) {
  const parts = [];
  for (const part of `${folder}/${path}`.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return parts.join("/");
}

export function relativePath(folder, path) {
  if (folder === "") return path;
  if (path.startsWith(`${folder}/`)) return path.slice(folder.length + 1);
  return `../${relativePath(folderOf(folder), path)}`;
}

/** The first of NAME, NAME-2, NAME-3... that is not taken. */
export function freeName(name, isTaken) {
  for (let count = 1; ; ++count) {
    const candidate = count === 1 ? name : `${name}-${count}`;
    if (!isTaken(candidate)) return candidate;
  }
}

/** Any text, made fit to be the name of a file. */
export const fileNameFrom = (text) =>
  text
    .replace(/[^\p{L}\p{N}_-]+/gu, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 60)
    .toLowerCase() || "model";
