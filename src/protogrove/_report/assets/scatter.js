// The rows in two dimensions: an overview of all features, or any two of them.

const PLOT_MARGIN = { top: 8, right: 10, bottom: 42, left: 58 };
const LEGEND_GROUPS = 12;
const MOST_TAGS = 24;

// Labelled rows get a ring, unless they are most of the rows.
const ringed = new Set(d3.mean(data.given ?? []) < 0.5 ? allRows.filter((row) => data.given[row]) : []);

/** What an axis can show. Each choice has a title, and values for the rows and the prototypes. */
function axisChoices(side) {
  const choices = data.features.map(({ name, values }, feature) => (
    { name, title: name, values, prototypes: data.prototypes?.values[feature] }
  ));
  if (data.axes.length) {
    const prototypes = data.prototypes?.overview[side];
    choices.unshift({ name: "Overview", title: data.axes[side], values: data.overview[side], prototypes });
  } else if (choices.length === 1 && side === 1) {
    const values = allRows.map(d3.randomLcg(0));
    choices.unshift({ name: "Nothing", title: "spread out at random, to be seen", values, bare: true });
  }
  return choices;
}

function drawScatter() {
  const panel = d3.select("#scatter");
  const head = add(panel, "div.heading");
  add(head, "h3", "Where the rows lie");
  const controls = add(head, "div.controls");
  const hint = add(panel, "p.hint");
  const plot = add(panel, "div.plot");
  const canvas = add(plot, "canvas").attr("role", "img").attr("aria-label", "A scatter plot of the rows");
  const svg = add(plot, "svg");
  const legend = add(panel, "div.legend");
  let points;

  const axes = ["Across", "Up"].map((label, side) => {
    const choices = axisChoices(side);
    const first = !data.axes.length && data.features.length === 2 ? side : 0;
    add(add(controls, "label", label), "select")
      .on("change", (event) => {
        axes[side] = choices[event.target.selectedIndex];
        draw();
      })
      .selectAll().data(choices).join("option")
      .text((choice) => choice.name).property("selected", (_, place) => place === first);
    return choices[first];
  });

  function draw() {
    const width = Math.max(plot.node().clientWidth, 200);
    const height = Math.max(280, Math.min(400, width * 0.62));
    const { top, right, bottom, left } = PLOT_MARGIN;
    const x = paddedScale(axes[0], [left, width - right]);
    const y = paddedScale(axes[1], [height - bottom, top]);
    const placed = (xs, ys) => d3.range(xs?.length && ys?.length)
      .filter((row) => xs[row] !== null && ys[row] !== null)
      .map((row) => ({ row, x: x(xs[row]), y: y(ys[row]) }));
    points = placed(axes[0].values, axes[1].values);

    emptied(svg).attr("width", width).attr("height", height);
    drawAxis(svg, d3.axisBottom, x, width / 110).attr("transform", `translate(0,${height - bottom})`);
    if (!axes[1].bare) drawAxis(svg, d3.axisLeft, y, 5).attr("transform", `translate(${left},0)`);
    const title = (axis, room) => add(svg, "text.axis-title", fitted(axis.title, room / 6));
    title(axes[0], width - left).attr("x", (left + width) / 2).attr("y", height - 6);
    title(axes[1], height - 20).attr("transform", `translate(12,${height / 2 - 12}) rotate(-90)`);
    paintPoints(canvas, width, height, points);
    drawPrototypes(svg, placed(axes[0].prototypes, axes[1].prototypes));
    drawTags(svg, points, width);

    const atEdge = points.filter((p) => x.range().includes(p.x) || y.range().includes(p.y)).length;
    hint.text([
      "Each dot is a row.",
      axes.some((axis) => axis.name === "Overview") && data.axes.length
        ? "The overview flattens all features into two, so groups may overlap here and still be apart." : "",
      atEdge ? `Far-off rows (${whole(atEdge)}) are drawn at the edge.` : "",
    ].join(" "));
  }

  function nearest(event) {
    const [x, y] = d3.pointer(event, canvas.node());
    const distance = (point) => Math.hypot(point.x - x, point.y - y);
    const point = d3.least(points, distance);
    return point && distance(point) < 14 ? point.row : null;
  }

  canvas
    .on("pointermove", (event) => {
      const row = nearest(event);
      canvas.style("cursor", row === null ? null : "pointer");
      if (row === null) tooltip.hide();
      else tooltip.show(event, `${rowName(row)} · ${state.groupOf(row).name}`, rowSummary(row));
    })
    .on("pointerleave", () => tooltip.hide())
    .on("click", (event) => state.toggle(nearest(event) === null ? root : state.groupOf(nearest(event))));

  state.watch("legend", ["cut"], () => drawLegend(emptied(legend)));
  state.watch("scatter", ["cut", "choose"], () => {
    legend.selectAll("button").attr("aria-pressed", (group) => group === state.chosen);
    draw();
  });
  onWidth(plot, draw);
}

/** A title that fits: what follows its last comma goes first. */
function fitted(title, most) {
  return clipped(title.length > most ? title.replace(/, led by .*/, "") : title, Math.floor(most));
}

function paddedScale({ values, prototypes = [] }, range) {
  let [low, high] = usualRange([...values, ...prototypes], 0.01);
  // A tiny, far group lies at the edge until it is chosen.
  const chosen = values.filter((_, row) => holds(state.chosen, row));
  if (d3.median(chosen) < low || d3.median(chosen) > high) [low, high] = d3.extent([low, high, ...chosen]);
  const pad = (high - low) * 0.04;
  return d3.scaleLinear([low - pad, high + pad], range).clamp(true);
}

function paintPoints(canvas, width, height, points) {
  const sharpness = Math.max(devicePixelRatio, 2);
  canvas.attr("width", width * sharpness).attr("height", height * sharpness)
    .style("width", `${width}px`).style("height", `${height}px`);
  const context = canvas.node().getContext("2d");
  const area = Math.max(7, Math.min(48, 900 / Math.sqrt(points.length)));
  const marks = new Map(SHAPES.map((shape) => [shape, new Path2D(d3.symbol(shape, area)())]));
  // Rows that are not chosen keep a hint of their color, unless a crowd of them would show through.
  const fade = points.length > 1000 ? 0.85 : 0.55;
  const faded = new Map(data.colors.map((color) => [color, d3.interpolateRgb(color, "#cfd4da")(fade)]));
  // Chosen rows go over the others, and labelled rows over both.
  const layer = ({ row }) => (holds(state.chosen, row) ? 1 + ringed.has(row) : 0);
  context.strokeStyle = INK;
  for (const point of d3.sort(points, layer)) {
    const group = state.groupOf(point.row);
    const mark = marks.get(shapeOf(group));
    context.setTransform(sharpness, 0, 0, sharpness, point.x * sharpness, point.y * sharpness);
    context.globalAlpha = [0.45, state.chosen === root ? 0.75 : 0.9, 1][layer(point)];
    context.fillStyle = layer(point) ? colorOf(group) : faded.get(colorOf(group));
    context.fill(mark);
    if (layer(point) === 2) context.stroke(mark);
  }
}

function drawPrototypes(svg, points) {
  const groupOf = ({ row }) => found[data.prototypes.classes[row]];
  svg.selectAll().data(points.filter((point) => within(groupOf(point), state.chosen))).join("path")
    .attr("class", "prototype")
    .attr("d", d3.symbol(d3.symbolSquare, points.length > 60 ? 30 : 60))
    .attr("transform", ({ x, y }) => `translate(${x},${y}) rotate(45)`)
    .attr("stroke", (point) => colorOf(groupOf(point)));
}

/** Each group's name on its rows, so that color is never the only clue. Larger groups go first. */
function drawTags(svg, points, width) {
  const members = d3.group(points, (point) => state.groupOf(point.row));
  const taken = [];
  for (const group of d3.sort(members.keys(), (g) => g !== state.chosen, (g) => -g.size)) {
    if (group === root || taken.length === MOST_TAGS) break;
    const [own, text] = [members.get(group), clipped(group.tag, 16)];
    const half = 6 + text.length * 3.6;
    const x = Math.min(d3.median(own, (point) => point.x), width - half);
    // Above a small group, which it would hide.
    const y = Math.max(d3.median(own, (point) => point.y) - (own.length < 12 ? 16 : 0), 10);
    if (taken.some((tag) => Math.abs(tag.x - x) < tag.half + half + 2 && Math.abs(tag.y - y) < 21)) continue;
    taken.push({ x, y, half });
    const tag = add(svg, "g.tag").attr("transform", `translate(${x},${y})`)
      .classed("faint", !within(group, state.chosen) && !within(state.chosen, group));
    tag.append("rect").attr("x", -half).attr("y", -9).attr("width", 2 * half).attr("height", 18)
      .attr("rx", 9).attr("stroke", colorOf(group));
    add(tag, "text", text);
  }
}

function drawLegend(legend) {
  const shown = state.groups.slice(0, LEGEND_GROUPS);
  for (const group of shown) {
    drawName(add(legend, "button").datum(group).on("click", () => state.toggle(group)), group);
  }
  const more = state.groups.length - shown.length;
  if (more) add(legend, "span", `and ${whole(more)} more`);
  if (ringed.size) add(legend, "span", "○ given label");
  if (data.prototypes) add(legend, "span", "◇ prototype");
}

function rowSummary(row) {
  const features = state.groupOf(row).ranking ?? d3.range(data.features.length);
  return [
    ...data.columns.slice(0, 3).map((column) => [column.name, column.levels[column.codes[row]] ?? "–"]),
    ...d3.sort(features.slice(0, 6)).map((f) => [data.features[f].name, cell(data.features[f].values[row])]),
  ];
}
