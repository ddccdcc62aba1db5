// Reduces the flow between places to a graph that is small enough to lay out and to read.

/**
 * @typedef {object} Group One place, or several that are alike and are drawn in a frame.
 * @property {number[]} places
 * @property {string} family The name that they share, as in "wards[…].beds", if they do.
 *
 * @typedef {{from: Group, to: Group, count: number}} Link
 * @typedef {{groups: Group[], links: Link[]}} Component
 */

const MIN_IN_FAMILY = 4;
const INDEX = /\[([^\]]*)\](?=[^[]*$)/; // The last in a name.

/** "Ash" for "wards[Ash].beds". */
export const indexIn = (name) => INDEX.exec(name)?.[1] ?? name;

/** @param {Group} group */
export const idOf = (group) => `n${group.places[0]}`;

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

/**
 * The objects of one list or dict become a group if they are alternatives, such as a bank of
 * servers that one place feeds, or if nothing flows through them. A line of machines does not.
 * @returns {Group[]}
 */
function groupFamilies(indices, places, flows) {
  const familyOf = (index) => places[index].name.replace(INDEX, "[…]");
  const keyOf = (index) =>
    INDEX.test(places[index].name) ? `${places[index].kind} ${familyOf(index)}` : index;
  return groupBy(indices, keyOf).flatMap((family) => {
    const members = new Set(family);
    const inward = flows.filter(([from, to]) => !members.has(from) && members.has(to));
    const used = new Set(
      flows.flatMap((flow) => flow.slice(0, 2)).filter((end) => members.has(end)),
    );
    const mostFed = Math.max(0, ...groupBy(inward, ([from]) => from).map((fed) => fed.length));
    if (family.length >= MIN_IN_FAMILY && mostFed >= 0.75 * used.size) {
      return [{ places: family, family: familyOf(family[0]) }];
    }
    return family.map((index) => ({ places: [index], family: "" }));
  });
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

/** @param {import("../data").Outline} outline @returns {Component[]} */
export function flowGraph({ places, flows: allFlows }) {
  const isShown = (index) => !places[index].is_hidden;
  const flows = allFlows.filter(([from, to]) => isShown(from) && isShown(to));
  const groups = groupFamilies([...places.keys()].filter(isShown), places, flows);
  const groupOf = [];
  for (const group of groups) for (const index of group.places) groupOf[index] = group;
  const merged = groupBy(flows, ([from, to]) => `${idOf(groupOf[from])} ${idOf(groupOf[to])}`)
    .map((same) => ({
      from: groupOf[same[0][0]],
      to: groupOf[same[0][1]],
      count: same.reduce((sum, flow) => sum + flow[2], 0),
    }))
    .filter(({ from, to }) => from !== to);
  const links = busiest(merged, groups.length);

  const graph = new dagre.graphlib.Graph();
  for (const group of groups) graph.setNode(idOf(group));
  for (const { from, to } of links) graph.setEdge(idOf(from), idOf(to));
  return dagre.graphlib.alg.components(graph).map((ids) => {
    const members = groups.filter((group) => ids.includes(idOf(group)));
    return { groups: members, links: links.filter(({ from }) => members.includes(from)) };
  });
}
