// The control for a table: its rows come from a file, from the model, or are typed in a grid.

import { editAddress } from "../edit/problem_list.js";
import {
  action,
  dropDown,
  element,
  field,
  link,
  make,
  redraw,
  removeButton,
  scroller,
  textBox,
} from "../shell/controls.js";
import { fromText, isMap, toText } from "../spec/yaml.js";
import { addFiles, fileChooser } from "../work/intake.js";
import { folderOf, isData, isWorkbook, relativePath } from "../work/paths.js";
import { workspace } from "../work/workspace.js";

const MOST_ROWS_IN_GRID = 100;
const [FROM_MODEL, TYPED, OTHER] = ["\nmodel", "\ntyped", "\nother"];

function sourceOf(value) {
  if (value === undefined) return FROM_MODEL;
  if (isMap(value)) return String(value.csv ?? value.xlsx ?? OTHER);
  const isRow = (row) => isMap(row) && !row.csv && !row.xlsx;
  return Array.isArray(value) && value.length <= MOST_ROWS_IN_GRID && value.every(isRow)
    ? TYPED
    : OTHER;
}

function grid({ name, fields }, rows, set, draw) {
  const cell = (row, index, key) => {
    const onInput = (text) => {
      row[key] = fromText(text);
      set(rows);
    };
    const label = `${name}, row ${index + 1}, ${key}`;
    return element("td", textBox(toText(row[key]), onInput, { "aria-label": label }));
  };
  const replace = (others) => {
    set(others);
    draw();
  };
  const line = (row, index) =>
    element(
      "tr",
      fields.map((key) => cell(row, index, key)),
      element(
        "td",
        removeButton(`Remove row ${index + 1}`, () => replace(rows.toSpliced(index, 1))),
      ),
    );
  const head = element(
    "tr",
    fields.map((key) => element("th", key)),
    element("td"),
  );
  return [
    scroller(name, element("table.grid", element("thead", head), element("tbody", rows.map(line)))),
    element(
      "div.row",
      action("Add a row", () => replace([...rows, {}]), ".quiet.add"),
    ),
  ];
}

export function tableControl(spec, parameter, id) {
  const path = ["parameters", parameter.name];
  const folder = folderOf(spec.path);
  const set = (value) => spec.set(path, value);
  const node = element("div.stack.tight");
  // What each source held, so that looking at another loses nothing.
  const remembered = new Map();

  const choose = (source) => {
    remembered.set(sourceOf(spec.get(...path)), spec.get(...path));
    const rows = typeof parameter.value === "object" ? Object.values(parameter.value) : [];
    if (remembered.has(source)) set(remembered.get(source));
    else if (source === FROM_MODEL) set(undefined);
    else if (source === TYPED) set(rows.length > 0 && rows.every(isMap) ? rows : [{}]);
    else set({ [isWorkbook(source) ? "xlsx" : "csv"]: source });
    draw();
  };
  const upload = async (arrivals) => {
    const [added] = await addFiles(arrivals, true);
    if (added) choose(relativePath(folder, added));
    workspace.announce();
  };

  const draw = () => {
    const value = spec.get(...path);
    const source = sourceOf(value);
    const options = [
      [FROM_MODEL, "The model's own rows"],
      ...(parameter.fields.length > 0 ? [[TYPED, "Rows typed here"]] : []),
      ...(source === OTHER || remembered.has(OTHER) ? [[OTHER, "As written in the spec"]] : []),
      ...workspace.paths.filter(isData).map((file) => relativePath(folder, file)),
    ];
    const sheet = () =>
      textBox(String(value.sheet ?? ""), (text) => spec.set([...path, "sheet"], text || undefined));
    redraw(
      node,
      element(
        "div.row.source",
        dropDown(options, source, choose, { id, "data-path": path.join(".") }),
        value?.csv && link(editAddress(spec.resolve(source)), "Edit", ".btn"),
        fileChooser("File…", upload, "", {
          multiple: false,
          accept: ".csv,.tsv,.txt,.xlsx",
          "aria-label": `Add a file for ${parameter.name}`,
        }),
      ),
      value?.xlsx && field("Sheet", sheet(), "Needed if the workbook has several."),
      source === TYPED &&
        grid(
          parameter,
          value.map((row) => ({ ...row })),
          set,
          draw,
        ),
      source !== TYPED &&
        parameter.fields.length > 0 &&
        make("small.muted", {}, `Columns: ${parameter.fields.join(", ")}`),
    );
  };
  draw();
  return node;
}
