// Reduces the flow between boxes to a graph that is small enough to lay out and to read.

/**
 * @typedef {import("./boxes.js").Box[]} Group One box, or several that are alike.
 * @typedef {{from: Group, to: Group, count: number}} Link
 */

const MIN_ALIKE = 5;

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

/** Many boxes of one kind with the same neighbours, such as a bank of servers, become a group. */
function groupAlike(boxes, flows) {
  const neighbours = new Map(boxes.map((box) => [box.index, ""]));
  for (const [from, to] of flows) {
    neighbours.set(from, `${neighbours.get(from)} >${to}`);
    neighbours.set(to, `${neighbours.get(to)} <${from}`);
  }
  const keyOf = ({ index, place }) =>
    neighbours.get(index) ? place.kind + neighbours.get(index) : index;
  return groupBy(boxes, keyOf).flatMap((alike) =>
    alike.length >= MIN_ALIKE ? [alike] : alike.map((box) => [box]),
  );
}

/** Keeps the busiest link into and out of each group, and the busiest others up to a limit. */
function busiest(links, groupCount) {
  const [entered, left] = [new Set(), new Set()];
  let spare = Math.min(groupCount + 6, 30);
  return links
    .sort((a, b) => b.count - a.count)
    .filter(({ from, to }) => {
      const isNeeded = !left.has(from) || !entered.has(to);
      left.add(from);
      entered.add(to);
      return isNeeded || spare-- > 0;
    });
}

/**
 * @param {import("./boxes.js").Box[]} boxes
 * @param {import("../data").Outline["flows"]} allFlows
 * @returns {{groups: Group[], links: Link[]}[]} The parts that no link joins.
 */
export function flowGraph(boxes, allFlows) {
  const shown = new Set(boxes.map((box) => box.index));
  const flows = allFlows.filter(([from, to]) => shown.has(from) && shown.has(to));
  const groups = groupAlike(boxes, flows);
  const groupOf = new Map(groups.flatMap((group) => group.map((box) => [box.index, group])));
  const endsOf = ([from, to]) => `${groupOf.get(from)[0].index} ${groupOf.get(to)[0].index}`;
  const merged = groupBy(flows, endsOf).map((same) => ({
    from: groupOf.get(same[0][0]),
    to: groupOf.get(same[0][1]),
    count: same.reduce((sum, flow) => sum + flow[2], 0),
  }));
  const links = busiest(merged, groups.length);

  const graph = new dagre.graphlib.Graph();
  for (const group of groups) graph.setNode(group[0].index);
  for (const { from, to } of links) graph.setEdge(from[0].index, to[0].index);
  return dagre.graphlib.alg.components(graph).map((names) => {
    const members = groups.filter((group) => names.includes(String(group[0].index)));
    return { groups: members, links: links.filter(({ from }) => members.includes(from)) };
  });
}
