// Places the boxes. dagre lays out each connected part of the flow, across or down. A part that is
// too long is cut into rows, like text, and the parts are packed on shelves. Several shapes are
// tried, and the arrangement that can be drawn largest in the space is kept.

import { idOf } from "./flow_graph.js";

/**
 * @typedef {import("../data").Point} Point
 * @typedef {import("./flow_graph.js").Link & {via: Point[]}} Route
 * @typedef {import("./flow_graph.js").Group} Group
 * @typedef {object} Part
 * @property {number} width
 * @property {number} height
 * @property {(import("../data").Rectangle & {group: Group, offsets: Point[]})[]} nodes
 * @property {Route[]} routes
 */

export const FRAME = 10; // Around a group of boxes, and between them.
export const FRAME_HEADER = 18;
const RANK_GAP = 44;
const ROW_GAP = 56;
const PART_GAP = 30;
const TILE_GAP = 12;

const greatest = (items, of) => Math.max(0, ...items.map(of));

/** Arranges a group's boxes in rows: of up to `width`, or else of about `aspect` times its height. */
function gridOf(boxes, { aspect = 1, width = 0 }) {
  const [margin, header] = boxes.length > 1 ? [FRAME, FRAME_HEADER] : [0, 0];
  const cellWidth = greatest(boxes, (box) => box.width) + margin;
  const cellHeight = greatest(boxes, (box) => box.height) + margin;
  const wanted = width
    ? Math.floor((width - margin) / cellWidth)
    : Math.round(Math.sqrt((aspect * boxes.length * cellHeight) / cellWidth));
  const rows = Math.ceil(boxes.length / Math.max(wanted, 1));
  const columns = Math.ceil(boxes.length / rows);
  return {
    width: columns * cellWidth + margin,
    height: rows * cellHeight + margin + header,
    offsets: boxes.map((_, index) => ({
      x: margin + (index % columns) * cellWidth,
      y: margin + header + Math.floor(index / columns) * cellHeight,
    })),
  };
}

/** @returns {Part} */
function layOutTile(group, boxesOf, width) {
  const grid = gridOf(boxesOf(group), { width });
  const nodes = [{ ...grid, group, x: 0, y: 0 }];
  return { width: grid.width, height: grid.height, nodes, routes: [] };
}

/** @returns {Part} */
function layOutFlow({ groups, links }, boxesOf, { isAcross, aspect }) {
  const graph = new dagre.graphlib.Graph();
  const ranksep = isAcross ? RANK_GAP : 34;
  graph.setGraph({ rankdir: isAcross ? "LR" : "TB", ranksep, nodesep: 20, edgesep: 14 });
  for (const group of groups) {
    graph.setNode(idOf(group), gridOf(boxesOf(group), { aspect }));
  }
  // Heavier links are kept shorter and straighter, so the main flow reads as a line.
  const most = greatest(links, (link) => link.count);
  for (const { from, to, count } of links) {
    graph.setEdge(idOf(from), idOf(to), { weight: Math.ceil((8 * count) / most) });
  }
  dagre.layout(graph);
  const nodes = groups.map((group) => {
    const { x, y, width, height, offsets } = graph.node(idOf(group));
    return { group, x: x - width / 2, y: y - height / 2, width, height, offsets };
  });
  const routes = links.map((link) => {
    const via = graph.edge(idOf(link.from), idOf(link.to)).points.slice(1, -1);
    // Opposite links between neighbours share one straight line.
    const isTwoWay = via.length === 1 && graph.hasEdge(idOf(link.to), idOf(link.from));
    return { ...link, via: isTwoWay ? [] : via };
  });
  const bends = routes.flatMap(({ via }) => via);
  return {
    width: Math.max(
      graph.graph().width,
      greatest(bends, ({ x }) => x),
    ),
    height: Math.max(
      graph.graph().height,
      greatest(bends, ({ y }) => y),
    ),
    nodes,
    routes,
  };
}

/** Cuts a part that runs across into rows of about `width`. @returns {Part} */
function wrap(/** @type {Part} */ part, width) {
  const middle = (node) => Math.round(node.x + node.width / 2);
  const ranks = [...new Set(part.nodes.map(middle))].sort((a, b) => a - b);
  // Arrows between rows are hard to follow, so only a flow that is nearly a chain is cut.
  const isChain = ranks.length > 6 && part.routes.length < 1.3 * part.nodes.length;
  if (part.width <= width || !isChain) return part;

  const rows = [];
  const rowOf = new Map();
  const rowHeight = part.height + ROW_GAP;
  for (const rank of ranks) {
    const nodes = part.nodes.filter((node) => middle(node) === rank);
    const half = greatest(nodes, (node) => node.width) / 2;
    if (rows.length === 0 || rank + half - rows[rows.length - 1].left > width) {
      rows.push({ left: rank - half, top: rows.length * rowHeight });
    }
    for (const node of nodes) rowOf.set(node.group, rows.at(-1));
  }
  const shift = (point, row) => ({ ...point, x: point.x - row.left, y: point.y + row.top });
  const nodes = part.nodes.map((node) => shift(node, rowOf.get(node.group)));
  const routes = part.routes.map((route) => {
    const [row, nextRow] = [rowOf.get(route.from), rowOf.get(route.to)];
    if (row === nextRow) return { ...route, via: route.via.map((point) => shift(point, row)) };
    const [from, to] = [route.from, route.to].map((end) =>
      nodes.find(({ group }) => group === end),
    );
    const y = Math.max(row.top, nextRow.top) - ROW_GAP / 2;
    const [start, end] = [middle(from), middle(to)];
    const turn = Math.sign(end - start) * Math.min(Math.abs(end - start) / 3, 60);
    return { ...route, via: [start, start + turn, end - turn, end].map((x) => ({ x, y })) };
  });
  const right = greatest(nodes, (node) => node.x + node.width);
  return { width: right, height: rows.length * rowHeight - ROW_GAP, nodes, routes };
}

/** Flows come first, and then the boxes that nothing flows through, as tiles. */
function pack(/** @type {Part[]} */ flows, /** @type {Part[]} */ tiles, width) {
  flows.sort((a, b) => b.nodes.length - a.nodes.length);
  tiles.sort((a, b) => b.height - a.height);
  let [x, y, bottom] = [0, 0, 0];
  const placed = [...flows, ...tiles].map((part, index) => {
    const isTile = index >= flows.length;
    const isFirstTile = index === flows.length;
    if (x > 0 && (x + part.width > width || isFirstTile)) {
      x = 0;
      y = bottom + (isTile && !isFirstTile ? TILE_GAP : PART_GAP);
    }
    const at = { part, x, y };
    x += part.width + (isTile ? TILE_GAP : 2 * PART_GAP);
    bottom = Math.max(bottom, y + part.height);
    return at;
  });
  return { placed, width: greatest(placed, ({ part, x }) => x + part.width), height: bottom };
}

/**
 * Sets each box's position, and returns the routes of the arrows.
 * @param {import("./flow_graph.js").Component[]} components
 * @param {(group: Group) => import("./boxes.js").Box[]} boxesOf
 * @param {{width: number, height: number}} space
 */
export function layOut(components, boxesOf, space) {
  const flows = components.filter(({ links }) => links.length > 0);
  const tiles = components.filter(({ links }) => links.length === 0);
  const directions = space.width < space.height ? [true, false] : [true];
  const hasFamily = flows.some(({ groups }) => groups.some(({ family }) => family));
  const styles = directions.flatMap((isAcross) =>
    (hasFamily ? [1.6, 0.7, 2.6, 0.3] : [1]).map((aspect) => ({ isAcross, aspect })),
  );
  const candidates = styles.flatMap((style) => {
    const parts = flows.map((flow) => layOutFlow(flow, boxesOf, style));
    const widest = greatest(parts, (part) => part.width);
    const widths = [1, 1.15, 1.3, 1.5, 1.75, 2, 2.5, 3, 4, 6].map((times) => times * space.width);
    return [Math.max(widest, space.width), ...widths].map((width) => {
      const packed = pack(
        parts.map((part) => (style.isAcross ? wrap(part, width) : part)),
        tiles.map(({ groups }) => layOutTile(groups[0], boxesOf, width)),
        width,
      );
      const scale = Math.min(space.width / packed.width, space.height / packed.height, 1);
      return { ...packed, scale };
    });
  });
  const best = candidates.reduce((best, next) => (next.scale > best.scale * 1.03 ? next : best));

  /** @type {Route[]} */
  const routes = [];
  for (const { part, x, y } of best.placed) {
    for (const node of part.nodes) {
      boxesOf(node.group).forEach((box, index) => {
        box.x = x + node.x + node.offsets[index].x;
        box.y = y + node.y + node.offsets[index].y;
      });
    }
    for (const route of part.routes) {
      routes.push({ ...route, via: route.via.map((via) => ({ x: x + via.x, y: y + via.y })) });
    }
  }
  return routes;
}
