// The collapsible tree.

import { add, data, onWidth, tooltip, whole } from "./common.js";
import { aboutGroup, colorOf, foundCut, root, splits, state, traitText, within } from "./model.js";

export function drawTree() {
  const panel = d3.select("#tree");
  add(panel, "h3", data.classes ? "Classes" : "How the groups nest");
  add(
    panel,
    "p.hint",
    data.classes
      ? "Choose a class to see where it lies and what it is like."
      : "Each branch says how it differs from its siblings or from all other rows. Choose one, or open it with +.",
  );
  const box = add(panel, "div.branches");
  const lines = add(box, "svg").attr("aria-hidden", true);
  const list = add(box, "div").attr("role", "tree").attr("aria-label", "Groups of rows");
  let expanded, visible;

  function fold(node) {
    if (!expanded.delete(node)) expanded.add(node);
    if (!expanded.has(node) && within(state.chosen, node)) state.choose(node);
    draw();
  }

  function draw() {
    visible = visibleNodes(expanded);
    const indent = Math.min(20, 120 / d3.max(visible, (node) => node.depth));
    const x = (node) => 18 + node.depth * indent;
    const branches = list
      .selectAll(".branch")
      .data(visible, (node) => node.id)
      .join((enter) => enter.append("div").call(drawBranches, fold))
      .style("padding-left", (node) => `${x(node) - 12}px`)
      .style("--color", (node) => (state.groupAround(node) ? colorOf(state.groupAround(node)) : "var(--faint)"))
      .classed("group", (node) => state.groupAround(node) === node)
      .attr("aria-level", (node) => node.depth + 1)
      .attr("aria-expanded", (node) => (node.children.length ? expanded.has(node) : null))
      .attr("aria-selected", (node) => node === state.chosen)
      .attr("tabindex", (node) => (node === state.chosen ? 0 : -1));
    branches.select(".title").text((node) => node.name);
    branches.select(".split").text((node) => splitOf(node).join("; "));
    // A branch is as tall as its text, so the lines come last.
    const middles = branches.nodes().map((branch) => branch.offsetTop + branch.offsetHeight / 2);
    const y = (node) => middles[node.line];
    lines
      .attr("height", list.node().offsetHeight)
      .selectAll("path")
      .data(visible.slice(1))
      .join("path")
      .attr("d", (node) => `M${x(node.above)},${y(node.above)}V${y(node) - 8}q0,8 ${Math.min(8, indent)},8H${x(node)}`);
  }

  function reveal() {
    for (let node = state.chosen.parent; node; node = node.parent) expanded.add(node);
    draw();
    const { scrollTop, clientHeight } = box.node();
    const { offsetTop, offsetHeight } = list.select("[aria-selected=true]").node();
    box.node().scrollTop = Math.min(offsetTop, Math.max(scrollTop, offsetTop + offsetHeight - clientHeight));
  }

  list.on("keydown", (event) => {
    const node = state.chosen;
    const foldable = node.children.length > 0;
    const go = (other) => other && state.choose(other);
    const action = {
      ArrowDown: () => go(visible[node.line + 1]),
      ArrowUp: () => go(visible[node.line - 1]),
      ArrowRight: () => (expanded.has(node) ? go(visible[node.line + 1]) : foldable && fold(node)),
      ArrowLeft: () => (expanded.has(node) ? fold(node) : go(node.above)),
      Home: () => go(root),
      End: () => go(visible.at(-1)),
      Enter: () => foldable && fold(node),
      " ": () => foldable && fold(node),
    }[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
    list.select("[aria-selected=true]").node().focus();
  });

  function followCut() {
    // One group alone would leave nothing to look at.
    expanded = new Set(state.cut || foundCut ? state.open : splits.slice(0, 3));
    const group = state.groupAround(state.chosen);
    if (group && group !== state.chosen) state.choose(group);
    else reveal();
  }

  state.events.on("cut.tree", followCut);
  followCut();
  state.watch("tree", ["choose"], reveal);
  onWidth(box, draw);
}

/** The nodes in view from the top down, each with its `depth`, its `line` and the one `above` it. */
function visibleNodes(expanded) {
  const visible = [];
  for (const pending = [root]; pending.length; ) {
    const node = pending.pop();
    node.depth = node.above ? node.above.depth + 1 : 0;
    node.line = visible.push(node) - 1;
    if (!expanded.has(node)) continue;
    const below = d3.sort(shownChildren(node), (child) => -child.size);
    for (const child of below) child.above = node;
    pending.push(...below.reverse());
  }
  return visible;
}

/** Where clusters split off one by one, the many branches that hold nearly all rows would fill the view. */
function shownChildren(node) {
  const isLink = (child) =>
    state.open.has(child) && child !== state.chosen && child.numbers?.length > 3 && child.size > 0.7 * node.size;
  return node.children.flatMap((child) => (isLink(child) ? shownChildren(child) : child));
}

/** Where its siblings are too few, or are not those that the tree shows, a node is set against all other rows. */
const againstSiblings = (node) => node.above === node.parent && node.split;

function splitOf(node) {
  const { traits, keywords = [] } = againstSiblings(node) || node;
  return [
    keywords
      .slice(0, 3)
      .map(([phrase]) => phrase)
      .join(", "),
    ...traits.slice(0, 1).map(traitText),
  ].filter(Boolean);
}

function drawBranches(branches, fold) {
  branches
    .attr("class", "branch")
    .attr("role", "treeitem")
    .on("click", (_, node) => state.choose(node))
    .on("dblclick", (_, node) => node.children.length && fold(node));
  add(branches, "span.knob")
    .attr("aria-hidden", true)
    .on("click", (_, node) => node.children.length && fold(node))
    .on("dblclick", (event) => event.stopPropagation());
  add(branches, "span.title");
  add(branches, "span.count", (node) => whole(node.size));
  add(branches, "span.split");
  tooltip.attach(branches, (node) => [
    node.name,
    [
      ...aboutGroup(node)[1],
      ...splitOf(node).map((text) => [againstSiblings(node) ? "Against its siblings" : "Against all other rows", text]),
    ],
  ]);
}
