// The nodes with their names and colors, and the state that links the views: the cut and the choice.

import { abridged, add, capital, counted, data, MUTED, NAME_LENGTH, percent, plural } from "./common.js";

export const TAG_LENGTH = 28;
export const SHAPES = [
  d3.symbolCircle,
  d3.symbolSquare,
  d3.symbolCross,
  d3.symbolStar,
  d3.symbolTriangle,
  d3.symbolWye,
];

// Children stand before their parents, and inner nodes in the order in which they were joined.
export const nodes = data.nodes.map((node, id) => ({ traits: [], keywords: [], ...node, id, children: [] }));
export const root = nodes.at(-1);
export const found = data.groups.map((id) => nodes[id]);
export const splits = [];
// Rows that are in no cluster make a group beside the tree, which cannot be chosen.
export const noise = {
  name: "Noise",
  own: { name: "Noise" },
  size: data.noise ?? 0,
  span: [root.span[1], root.span[1] + 1],
};
export const allRows = d3.range(data.ids.length);
export const fairRows = allRows.filter((row) => data.fair[row]);

export const holds = (node, row) => data.places[row] >= node.span[0] && data.places[row] < node.span[1];
export const within = (node, other) => node.span[0] >= other.span[0] && node.span[1] <= other.span[1];
export const leavesOf = (node) => leaves.filter((leaf) => within(leaf, node)).map((leaf) => leaf.id);
export const sizeOf = (node) =>
  `${counted(Math.round(node.size), "row")} · ${percent(node.size / (root.size + noise.size))}`;
export const aboutGroup = (node) => [
  node.name,
  [...(node.alias ? [["Name", node.alias]] : []), ["Size", sizeOf(node)]],
];
export const rowName = (row) => `${capital(data.place)} ${data.ids[row]}`;

function linkNodes() {
  for (const node of nodes) {
    node.parent = nodes[node.parent];
    node.parent?.children.push(node);
  }
  for (const node of nodes) node.children.sort((a, b) => b.size - a.size);
  // The splits that give the found groups come first, so that those are one stop of the cut.
  const inner = d3.reverse(nodes).filter((node) => node.children.length);
  const isAbove = (node) => !found.some((group) => within(node, group));
  splits.push(...d3.sort(inner, (node) => !isAbove(node)));
  return inner.filter(isAbove).length;
}

/** A node keeps its look wherever the cut is. */
function giveLooks() {
  found.forEach((node, index) => Object.assign(node, { index, look: data.numbers?.[index] ?? index, group: node }));
  for (const node of d3.reverse(splits.slice(0, foundCut))) node.look = node.children[0].look;
  let looks = d3.max(found, (node) => node.look) + 1;
  for (const { children, group, look } of splits.slice(foundCut)) {
    children.forEach((child, place) => Object.assign(child, { group, look: place ? looks++ : look }));
  }
}

/** The groups at the cut are numbered: "2", above it "0+2", below it "2.1". They are clusters only at the cut
 * that was found. A node's `tag` is its name without the noun, for where there is little room. */
function nameNodes({ cut, groups, groupAt }) {
  const noun = cut === foundCut ? capital(data.noun) : "Group";
  const [names, tags] = [NAME_LENGTH, TAG_LENGTH].map((most) => data.classes && abridged(data.classes, most));
  const aliases = groups.map((node) => (node.group === node ? data.names?.[node.index] : traitName(node)));
  for (const node of nodes) Object.assign(node, { alias: null, numbers: null });
  groups.forEach((node, at) => {
    const number = cut === foundCut ? node.look : at;
    const tag = tags?.[number] ?? `${number}`;
    const name = Number.isNaN(Number(tag)) ? names[number] : `${noun} ${tag}`; // A bare number says too little.
    Object.assign(node, { tag, name, numbers: [number], parts: 0 });
    // What profile.csv calls it. A cluster with no traits has only its number there.
    const alias = aliases[at];
    if (groups.length > 1 && alias && alias !== `${capital(data.noun)} ${node.look}`)
      node.alias = aliases.indexOf(alias) < at ? `${alias} ${number}` : alias;
  });
  for (const node of d3.reverse(splits.slice(0, cut))) {
    node.numbers = d3.sort(node.children.flatMap((child) => child.numbers));
    const few = node.numbers.length <= 3;
    node.tag = few ? node.numbers.join("+") : `${node.numbers[0]} and ${node.numbers.length - 1} more`;
    node.name = `${few ? plural(noun) : noun} ${node.tag}`;
  }
  for (const child of splits.slice(cut).flatMap((node) => node.children)) {
    const group = groupAt[child.span[0]];
    child.tag = `${group === root ? "" : `${group.tag}.`}${++group.parts}`;
    child.name = `Part ${child.tag}`;
  }
  if (found.length > 1 || !data.classes) root.name = noise.size ? "All but the noise" : "All rows";
  for (const node of nodes) {
    node.own = { name: node.name, tag: node.tag, alias: node.alias };
    rename(node, node.givenName);
  }
}

/** Three keywords or two traits, as in profile.csv. */
function traitName({ keywords, traits }) {
  const phrases = traits.slice(0, keywords.length ? 1 : 2).map((trait) => phraseOf(trait).join(""));
  return data.names && [...keywords.slice(0, 3).map(([phrase]) => phrase), ...phrases].join(", ");
}

/** An empty name brings back the node's own. */
export function rename(node, name) {
  node.givenName = name;
  Object.assign(node, name ? { name, tag: abridged([name], TAG_LENGTH)[0], alias: null } : node.own);
}

export const foundCut = linkNodes();
export const leaves = nodes.filter((node) => !node.children.length);
giveLooks();

// Only the first six colors are safe together for every reader. From there on, shapes help.
export const colorName = (node) => (node === noise ? "--muted" : `--group-${node.look % data.colors.length}`);
export const colorOf = (node) => `var(${colorName(node)})`;
export const shapeOf = (node) => SHAPES[Math.ceil(((node.look ?? 0) - 5) / data.colors.length) % SHAPES.length];

/** How many splits make so many groups, or -1. */
export function cutFor(level) {
  return [1, ...d3.cumsum(splits, (node) => node.children.length - 1).map((more) => 1 + more)].indexOf(level);
}

// The page holds a larger share of a small group than of a large one, so figures weigh the rows.
const foundAt = found.reduce(
  (places, group) => places.fill(group, ...group.span),
  Array(leaves.length + 1).fill(noise),
);
const heldOf = d3.rollup(
  fairRows,
  (rows) => rows.length,
  (row) => foundAt[data.places[row]],
);
export const weights = data.places.map((place) => (foundAt[place].size || 1) / heldOf.get(foundAt[place]));
export const weightOf = (rows) => d3.sum(rows, (row) => weights[row]);

/** Whether so many of a node's rows are all that it has, or enough to stand for them. */
export const isEnough = (count, node) => count > 0 && count >= Math.min(data.enoughRows, Math.round(node.size));

export const state = {
  events: d3.dispatch("cut", "choose", "restyle"),
  chosen: root,

  /** Undo the first `count` splits. */
  cutAt(count) {
    this.cut = count;
    this.open = new Set(splits.slice(0, count));
    const groups = nodes.filter((node) => !this.open.has(node) && (node === root || this.open.has(node.parent)));
    this.groups = d3.sort(groups, (node) => -node.size);
    this.groupAt = [];
    for (const group of this.groups) {
      for (let place = group.span[0]; place < group.span[1]; place++) this.groupAt[place] = group;
    }
    nameNodes({ ...this, groups: count === foundCut ? found : this.groups });
    this.events.call("cut");
  },

  groupOf(row) {
    return this.groupAt[data.places[row]] ?? noise;
  },

  /** The group whose color a node has. Above the cut it has none. */
  groupAround(node) {
    return this.open.has(node) ? null : this.groupAt[node.span[0]];
  },

  choose(node) {
    this.chosen = node;
    this.events.call("choose");
  },

  /** Choose the node, or all rows if it was chosen already. */
  toggle(node) {
    this.choose(node === this.chosen ? root : node);
  },

  /** Keep a view current. Every view is also redrawn for paper, and for another color scheme. */
  watch(view, events, draw) {
    for (const event of [...events, "restyle"]) this.events.on(`${event}.${view}`, draw);
    draw();
  },
};
state.cutAt(foundCut);

/** A node's name behind its mark. */
export function drawName(parent, node, like = node) {
  const name = add(parent, "span.name");
  const mark = add(name, "svg.mark").attr("viewBox", "-7 -7 14 14").attr("aria-hidden", true);
  mark
    .append("path")
    .attr("d", d3.symbol(like ? shapeOf(like) : d3.symbolCircle, 80))
    .style("fill", like ? colorOf(like) : MUTED);
  add(name, "span", node.name);
  return name;
}

/** A trait's words and then what they are about: "high ", "mass" or "Contract is ", "Two year". */
export function phraseOf([place, , , words, value]) {
  const { name, column, text } = data.features[place];
  if (value === undefined) return [`${words === "mid" ? "mid-range" : words} `, name];
  return [`${column} ${words} `, typeof value === "number" ? text(value) : value];
}

export const traitText = (trait) => `${phraseOf(trait).join("")} (${trait[2]})`;
