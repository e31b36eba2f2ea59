// What is drawn on the scatter plot: the rows, the prototypes, the groups' tags and the legend.

import { add, data, drawMore, emptied, firstOf, textWidth, tooltip, variable, whole } from "./common.js";
import {
  aboutGroup,
  allRows,
  colorName,
  colorOf,
  drawName,
  found,
  holds,
  noise,
  root,
  SHAPES,
  shapeOf,
  state,
  within,
} from "./model.js";

const LEGEND_GROUPS = 12;
const MOST_TAGS = 40;
const TAG_SPOTS = 60; // the rows of a group on which its tag may try to sit
const TAG_REACH = 24;

// Labelled rows get a ring, unless they are most of the rows.
const ringed = new Set(d3.mean(data.given ?? []) < 0.5 ? allRows.filter((row) => data.given[row]) : []);

export function paintPoints(canvas, width, height, points) {
  const sharpness = Math.max(devicePixelRatio, 2);
  canvas
    .attr("width", width * sharpness)
    .attr("height", height * sharpness)
    .style("width", `${width}px`)
    .style("height", `${height}px`);
  const context = canvas.node().getContext("2d");
  const area = Math.max(7, Math.min(48, 900 / Math.sqrt(points.length)));
  const marks = new Map(SHAPES.map((shape) => [shape, new Path2D(d3.symbol(shape, area)())]));
  // Rows that are not chosen keep a hint of their color, unless a crowd of them would show through.
  const fade = points.length > 1000 ? 0.85 : 0.55;
  const colors = new Map(
    [...state.groups, noise].map((group) => {
      const color = variable(colorName(group));
      return [group, [group === noise ? color : d3.interpolateRgb(color, variable("--rest"))(fade), color, color]];
    }),
  );
  // Chosen rows go over the others, and labelled rows over both.
  const layer = ({ row }) => (holds(state.chosen, row) ? 1 + ringed.has(row) : 0);
  context.strokeStyle = variable("--ink");
  for (const point of d3.sort(points, layer)) {
    const group = state.groupOf(point.row);
    const mark = marks.get(shapeOf(group));
    context.setTransform(sharpness, 0, 0, sharpness, point.x * sharpness, point.y * sharpness);
    context.globalAlpha = [0.45, state.chosen === root ? 0.75 : 0.9, 1][layer(point)];
    context.fillStyle = colors.get(group)[layer(point)];
    context.fill(mark);
    if (layer(point) === 2) context.stroke(mark);
  }
}

export function drawPrototypes(svg, points) {
  const groupOf = ({ row }) => found[data.prototypes.classes[row]];
  svg
    .selectAll()
    .data(points.filter((point) => within(groupOf(point), state.chosen)))
    .join("path")
    .attr("class", "prototype")
    .attr("d", d3.symbol(d3.symbolSquare, points.length > 60 ? 30 : 60))
    .attr("transform", ({ x, y }) => `translate(${x},${y}) rotate(45)`)
    .style("stroke", (point) => colorOf(groupOf(point)));
}

/** Each group's name on its rows, so that color is never the only clue. Larger groups go first,
 * whatever is chosen, so that no tag moves away from under the pointer. */
export function drawTags(svg, points, width) {
  const members = d3.group(points, (point) => state.groupOf(point.row));
  const taken = [];
  for (const group of state.groups.filter((one) => one !== root && members.has(one))) {
    if (taken.length >= MOST_TAGS && group !== state.chosen) continue;
    const half = Math.min(6 + textWidth(group.tag) * 3.6, width / 2);
    const spots = tagSpots(members.get(group)).map(({ x, y }) => ({
      x: Math.max(half, Math.min(x, width - half)),
      y: Math.max(y, 10),
      half,
    }));
    const isFree = ({ x, y }) =>
      taken.every((tag) => Math.abs(tag.x - x) > tag.half + half + 1 || Math.abs(tag.y - y) > 19);
    const spot = spots.find(isFree) ?? (group === state.chosen && spots[0]);
    if (!spot) continue;
    if (isFree(spot)) taken.push(spot);
    const tag = add(svg, "g.tag")
      .attr("transform", `translate(${spot.x},${spot.y})`)
      .classed("faint", !within(group, state.chosen) && !within(state.chosen, group))
      .on("click", () => state.toggle(group));
    tooltip.attach(tag, () => aboutGroup(group));
    tag
      .append("rect")
      .attr("x", -half)
      .attr("y", -9)
      .attr("width", 2 * half)
      .attr("height", 18)
      .attr("rx", 9)
      .style("stroke", colorOf(group));
    const text = add(tag, "text", group.tag);
    if (half === width / 2) text.attr("textLength", width - 12).attr("lengthAdjust", "spacingAndGlyphs");
  }
}

/** Where a group's rows crowd most comes first. Their middle might lie in another group. */
function tagSpots(own) {
  const some = own.filter((_, place) => place % Math.ceil(own.length / TAG_SPOTS) === 0);
  const crowd = (spot) => d3.sum(some, ({ x, y }) => 1 / (1 + (Math.hypot(x - spot.x, y - spot.y) / TAG_REACH) ** 2));
  const spots = d3.sort(some, (spot) => -crowd(spot));
  // Above a group that is so small that the tag would hide it.
  const isHidden = crowd(spots[0]) > 0.85 * some.length;
  return spots.map(({ x, y }) => ({ x, y: y - (isHidden ? 17 : 0) }));
}

export function drawLegend(view, legend) {
  const press = () => legend.selectAll("button[data-group]").attr("aria-pressed", (group) => group === state.chosen);

  function draw() {
    emptied(legend);
    const buttons = firstOf(view, state.groups, LEGEND_GROUPS).map((group) => {
      const button = add(legend, "button")
        .datum(group)
        .attr("data-group", "")
        .on("click", () => state.toggle(group));
      drawName(button, group);
      return button.node();
    });
    const more = state.groups.length - buttons.length;
    if (more) drawMore(legend, view, `and ${whole(more)} more`, () => draw()[LEGEND_GROUPS]);
    if (noise.size) drawName(legend, noise);
    if (ringed.size) add(legend, "span", "○ given label");
    if (data.prototypes) add(legend, "span", "◇ prototype");
    press();
    return buttons;
  }

  state.watch(view, ["cut"], draw);
  state.events.on(`choose.${view}`, press);
}
