// Changes one value in a YAML file, and leaves the other lines and their comments alone.
//
// No YAML library that Debian has keeps comments. So the lines of the entry are found by their
// indentation and written afresh. The result is then parsed, and if it does not say what it should,
// as with anchors, the whole file is written afresh instead.

import { dump, dumpJson, isMap, parse } from "./yaml.js";

// These are easier to read with a line for each entry.
const BLOCK_KEYS = ["parameters", "scenarios", "sweep", "sample", "over", "subject_to", "tables"];

const isBlank = (line) => /^\s*(#|$)/.test(line);
const indentOf = (line) => line.search(/\S/);

function parsedOrNothing(text) {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** The entries of the map that fills the lines from `start` to before `end`. */
function entriesIn(lines, start, end) {
  const entries = [];
  for (let i = start; i < end; ++i) {
    if (isBlank(lines[i]) || lines[i].startsWith("---")) continue;
    const indent = entries[0]?.indent ?? indentOf(lines[i]);
    const key = /^\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^-\s{].*?)\s*:(\s|$)/.exec(lines[i])?.[1];
    if (key && indentOf(lines[i]) === indent) {
      entries.push({ key: String(parsedOrNothing(key)), indent, start: i, end: i + 1 });
    } else if (entries.length > 0) {
      entries[entries.length - 1].end = i + 1;
    }
  }
  return entries;
}

/** The comment that ends a line, with the spaces before it. */
function commentOf(line) {
  const meaning = (text) => JSON.stringify(parsedOrNothing(text));
  const mark = [...line.matchAll(/\s+#/g)].find(
    ({ index }) => meaning(line.slice(0, index)) === meaning(line),
  );
  return mark ? line.slice(mark.index) : "";
}

/** Rewrites the entry of `map` that `path` leads to, or the nearest one around it. */
function rewrite(lines, entries, map, path, isTop) {
  const [key, ...rest] = path;
  const entry = entries.find((each) => each.key === key);
  const value = map[key];
  if (entry && rest.length > 0 && isMap(value) && /^[^#]*:\s*(#.*)?$/.test(lines[entry.start])) {
    const inner = entriesIn(lines, entry.start + 1, entry.end);
    if (inner.length > 0) return rewrite(lines, inner, value, rest, false);
  }
  const isBlock = isTop ? BLOCK_KEYS.includes(key) : Array.isArray(value) && isMap(value[0]);
  const written = value === undefined ? "" : dump({ [key]: value }, isBlock ? 2 : 1);
  const margin = " ".repeat(entries[0]?.indent ?? 0);
  const added = written
    .split("\n")
    .filter(Boolean)
    .map((line) => margin + line);
  if (entry && added.length > 0) added[0] += commentOf(lines[entry.start]);
  const start = entry?.start ?? entries.at(-1)?.end ?? 0;
  lines.splice(start, entry ? entry.end - start : 0, ...added);
}

/** A copy of `map` with the value at `path`. A map that this leaves empty goes too. */
function withValue(map, path, value) {
  const [key, ...rest] = path;
  const copy = { ...(isMap(map) && map) };
  copy[key] = rest.length > 0 ? withValue(copy[key], rest, value) : value;
  if (copy[key] === undefined) delete copy[key];
  return Object.keys(copy).length > 0 ? copy : undefined;
}

/**
 * @param {string[]} path The keys that lead to the value.
 * @param {unknown} value Undefined removes the entry.
 */
export function setInYaml(text, path, value) {
  const wanted = withValue(parse(text), path, value) ?? {};
  if (/^\s*\{\s*"/.test(text)) return dumpJson(wanted);
  const lines = text.split("\n");
  rewrite(lines, entriesIn(lines, 0, lines.length), wanted, path, true);
  const edited = lines.join("\n");
  return dump(parsedOrNothing(edited), 0) === dump(wanted, 0) ? edited : dump(wanted, 2);
}

/** The line, from 1, of the innermost entry that a path such as "sweep.gap.to" starts with. */
export function lineOfPath(text, path) {
  const lines = text.split("\n");
  const find = (start, end, rest) => {
    const entry = entriesIn(lines, start, end).find(
      ({ key }) => rest.startsWith(key) && /^([.[:]|$)/.test(rest.slice(key.length)),
    );
    if (!entry) return undefined;
    return find(entry.start + 1, entry.end, rest.slice(entry.key.length + 1)) ?? entry.start + 1;
  };
  return find(0, lines.length, path);
}
