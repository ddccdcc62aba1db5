// Tables. A word or a figure is never broken, so a table may be too wide. It then scrolls under its
// first column, and says so. On paper it is split into several, and on a phone a short one stacks.

import { textWidth } from "./charts/labels.js";
import { button, element, grouped, named } from "./elements.js";

/** @import { View } from "./view.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => unknown} cell
 * @property {(row: Row) => number | string | undefined} [key] What it sorts by, if it does.
 * @property {boolean} [isLabel] Whether it says which row this is. The first column always does.
 */

const FIRST_ROWS = 60;
const MORE_ROWS = 1000;
// These follow style.css.
const FONT_SIZE = 13.5;
const CELL_PADDING = 18;
const WIDEST_NAME = 17 * FONT_SIZE;

/**
 * Rows with no value go last, whichever way the rest are sorted.
 * @template Row
 * @param {Row[]} rows @param {(row: Row) => Untyped} key @param {boolean} isDescending
 */
export function sorted(rows, key, isDescending) {
  const alphabet = new Intl.Collator("en", { numeric: true });
  const isMissing = (value) => value === undefined || Number.isNaN(value);
  const compare = (a, b) =>
    typeof a === "number" && typeof b === "number" ? d3.ascending(a, b) : alphabet.compare(a, b);
  const present = rows
    .filter((row) => !isMissing(key(row)))
    .sort((a, b) => (isDescending ? -1 : 1) * compare(key(a), key(b)));
  return present.concat(rows.filter((row) => isMissing(key(row))));
}

/**
 * Splits columns into groups that each fit in `room`, and each start with the labels.
 * @template Row
 * @param {Column<Row>[]} columns @param {Row[]} rows @param {number} room
 */
function splitToFit(columns, rows, room) {
  const widthOf = ({ title, cell }) => {
    const lines = rows.flatMap((row) => [...element("td", cell(row)).childNodes]);
    const widest = d3.max(lines, (line) => textWidth(line.textContent, FONT_SIZE)) ?? 0;
    const heading = d3.max(title.split(" "), (word) => textWidth(`${word} ↑`, FONT_SIZE, "bold"));
    return Math.min(Math.max(widest, heading), WIDEST_NAME) + CELL_PADDING;
  };
  let labels = columns.filter(({ isLabel }, index) => isLabel || index === 0);
  if (d3.sum(labels, widthOf) > room - WIDEST_NAME) labels = columns.slice(0, 1);
  const start = d3.sum(labels, widthOf);
  const groups = [[...labels]];
  let used = start;
  for (const column of columns.filter((column) => !labels.includes(column))) {
    const width = widthOf(column);
    if (used + width > room && used > start) {
      groups.push([...labels]);
      used = start;
    }
    groups[groups.length - 1].push(column);
    used += width;
  }
  return groups;
}

/**
 * @template Row
 * @param {View} view
 * @param {string} name Under which the reader's sorting is kept.
 * @param {(Column<Row> | false)[]} maybeColumns
 * @param {Row[]} rows
 * @param {{stacks?: boolean, classOf?: (row: Row) => string}} [style]
 */
export function table(view, name, maybeColumns, rows, { stacks = false, classOf } = {}) {
  const columns = maybeColumns.filter((column) => column !== false);
  const order = view.choices.get(`order ${name}`);
  const key = columns.find(({ title }) => title === order?.title)?.key;
  const count = view.isPrinting ? rows.length : (view.choices.get(`rows ${name}`) ?? FIRST_ROWS);
  const shown = (key ? sorted(rows, key, order.isDescending) : rows).slice(0, count);

  /** @param {Column<Row>} column */
  const heading = ({ title, key: own }) => {
    if (!own) return element("th", named(title));
    const isDescending = own === key && !order.isDescending;
    const sort = () => view.choose(`order ${name}`, { title, isDescending });
    const node = element("th", button("button", named(title), sort));
    if (own === key) node.setAttribute("aria-sort", isDescending ? "ascending" : "descending");
    return node;
  };
  /** @param {Column<Row>[]} some */
  const draw = (some) => {
    const line = (row) => {
      const cells = some.map(({ title, cell }) => {
        const node = element("td", cell(row));
        if (stacks) node.dataset.label = title;
        return node;
      });
      return element(classOf ? `tr.${classOf(row)}` : "tr", cells);
    };
    const head = element("thead", element("tr", some.map(heading)));
    const whole = element(
      stacks ? "table.stacks" : "table",
      head,
      element("tbody", shown.map(line)),
    );
    return element("div.scrolls", whole);
  };
  return element(
    "div.table",
    element("p.scroll-hint.faint", "Scroll sideways for more columns →"),
    (view.isPrinting ? splitToFit(columns, shown, view.width) : [columns]).map(draw),
    count < rows.length &&
      element(
        "p.faint",
        `The first ${grouped(count)} of ${grouped(rows.length)} rows. `,
        button("button", "Show more", () => view.choose(`rows ${name}`, count + MORE_ROWS)),
      ),
  );
}

/**
 * Shows the hint of each table that scrolls.
 * @param {Element} root
 */
export function markWideTables(root) {
  const wide = [...root.querySelectorAll(".scrolls")].filter(
    (node) => node.scrollWidth > node.clientWidth + 1,
  );
  for (const node of wide) node.parentElement?.classList.add("too-wide");
}
