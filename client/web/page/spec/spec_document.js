// The open spec. Its file is the only record of the question: the form reads and edits that text,
// so whatever the form cannot show stays in it.

import { folderOf, isModel, joinPath } from "../work/paths.js";
import { dump, isMap, parse } from "./yaml.js";
import { setInYaml } from "./yaml_edit.js";

const GOAL_KEYS = ["precision", "select", "optimize", "sensitivity"];

/** The keys that make scenarios differ, or say how long to run. */
export const STUDY_KEYS = [
  "scenarios",
  "sweep",
  "sample",
  "over",
  "subject_to",
  "replications",
  ...GOAL_KEYS,
];

export class SpecDocument {
  #workspace;
  #parsed = { text: "", tree: {} };

  constructor(workspace, path) {
    this.#workspace = workspace;
    this.path = path;
  }

  get text() {
    return this.#workspace.text(this.path) ?? "";
  }

  /** @returns {any} Null if the file is too large to edit, or is not a YAML map. */
  get tree() {
    const text = this.#workspace.text(this.path);
    if (text === undefined) return null;
    if (text !== this.#parsed.text) {
      let tree;
      try {
        tree = parse(text) ?? {};
      } catch {
        // The server's check says what is wrong, and where.
      }
      this.#parsed = { text, tree: isMap(tree) ? tree : null };
    }
    return this.#parsed.tree;
  }

  get title() {
    return String(this.get("name") ?? this.path);
  }

  get(...path) {
    const step = (value, key) => (isMap(value) && Object.hasOwn(value, key) ? value[key] : null);
    return path.reduce(step, this.tree) ?? undefined;
  }

  /** A key that takes a list, or one item alone. */
  list(...path) {
    return [this.get(...path) ?? []].flat();
  }

  /** Undefined removes the entry. */
  set(path, value) {
    let text = setInYaml(this.text, path, value);
    // Without its goal, a half-filled study would run as a plain experiment.
    if (path.length > 1 && GOAL_KEYS.includes(path[0]) && !parse(text)?.[path[0]]) {
      text = setInYaml(text, [path[0]], {});
    }
    this.#workspace.write(this.path, text);
  }

  resolve(relativePath) {
    return joinPath(folderOf(this.path), String(relativePath));
  }

  /** Undefined for a C++ model, or one whose text is in the spec. */
  get modelPath() {
    const model = this.tree ? this.get("model") : /^model:\s*(\S+)/m.exec(this.text)?.[1];
    return typeof model === "string" && isModel(model) ? this.resolve(model) : undefined;
  }

  get dataPaths() {
    const within = (value) => {
      if (Array.isArray(value)) return value.flatMap(within);
      if (!isMap(value)) return [];
      const file = value.csv ?? value.xlsx;
      return file ? [this.resolve(file)] : Object.values(value).flatMap(within);
    };
    return within(this.tree);
  }

  /** The text of a spec for one scenario, with the values under `parameters`. */
  baseText(overrides = {}) {
    const base = { ...this.tree };
    for (const key of [...STUDY_KEYS, "series", "bootstrap", "leading_metrics"]) delete base[key];
    return dump({ ...base, ...overrides }, 2);
  }
}
