// The rows in two dimensions: on a map, on two components, or by any two features.

import { add, data, emptied, onWidth, textWidth, tooltip, whole } from "./common.js";
import { asNumbers, drawAxis, usualRange } from "./kinds.js";
import { drawLegend, drawPrototypes, drawTags, paintPoints } from "./marks.js";
import { allRows, holds, noise, root, rowName, state } from "./model.js";

const PLOT_MARGIN = { top: 8, right: 10, bottom: 42, left: 58 };
const GAP_LANE = 52; // the room at the start of an axis for the rows that have no value on it

const MAP_HINT =
  "On the map, rows that are alike lie close together. It has no axes or units, and the widths of " +
  "islands and gaps mean little. It was drawn without knowing the groups.";
const COMPONENTS_HINT = "The components flatten all features into two, so groups may overlap here and still be apart.";

/** What an axis can show: a feature, or something like one, with values for the prototypes too. */
function axisChoices(side) {
  const choices = data.features.map((feature, place) => ({ ...feature, prototypes: data.prototypes?.values[place] }));
  const overview = (place) => ({
    ...asNumbers(),
    values: data.overview[place],
    prototypes: data.prototypes?.overview[place],
  });
  if (data.axes.length) {
    const [title, leaders] = data.axes[side];
    const led = leaders.length ? `, led by ${leaders.map((place) => data.features[place].name).join(" and ")}` : "";
    choices.unshift(
      { ...overview(side + 2), name: "Map", caption: "", hint: MAP_HINT, isMap: true, bare: true },
      { ...overview(side), name: `Component ${side + 1}`, caption: title, led, hint: COMPONENTS_HINT },
    );
  } else if (choices.length === 1 && side === 1) {
    const values = allRows.map(d3.randomLcg(0));
    choices.unshift({ name: "Nothing", caption: "spread out at random, to be seen", values, bare: true });
  }
  return choices;
}

/** The two lists of what to show. Gives the choices, which it keeps current. */
function drawAxisControls(controls, redraw) {
  const choices = [0, 1].map(axisChoices);
  const axes = choices.map(
    (own, side) => own[data.axes.length ? 1 - data.mapFirst : side * (data.features.length === 2)],
  );
  const selects = ["Across", "Up"].map((label, side) => {
    const select = add(add(controls, "label", label), "select").on("change", (event) => {
      axes[side] = choices[side][event.target.selectedIndex];
      // One direction of the map means nothing without the other.
      if (axes[side].isMap || axes[1 - side].isMap) axes[1 - side] = choices[1 - side][axes[side].isMap ? 0 : 1];
      show();
      redraw();
    });
    select
      .selectAll()
      .data(choices[side])
      .join("option")
      .text((choice) => choice.name);
    return select;
  });
  const show = () =>
    selects.forEach((select, side) => select.property("selectedIndex", choices[side].indexOf(axes[side])));
  show();
  return axes;
}

export function drawScatter() {
  const panel = d3.select("#scatter");
  const head = add(panel, "div.heading");
  add(head, "h3", "Where the rows lie");
  const axes = drawAxisControls(add(head, "div.controls"), draw);
  const hint = add(panel, "p.hint");
  const plot = add(panel, "div.plot");
  const canvas = add(plot, "canvas").attr("role", "img").attr("aria-label", "A scatter plot of the rows");
  const svg = add(plot, "svg");
  drawLegend("legend", add(panel, "div.legend"));
  let points;

  function draw() {
    const width = Math.max(plot.node().clientWidth, 200);
    const height = Math.max(280, Math.min(440, width * 0.62));
    const { top, right } = PLOT_MARGIN;
    const { bottom, left } = axes[0].isMap ? { bottom: top, left: right } : PLOT_MARGIN;
    const y = ruler(axes[1], height - bottom, top);
    const margin = left + (axes[1].bare ? 0 : Math.max(d3.max(y.labels, (text) => textWidth(text) * 6.5) - 34, 0));
    const x = ruler(axes[0], margin, width - right);
    points = allRows.map((row) => ({
      row,
      x: x.place(axes[0].values[row], row),
      y: y.place(axes[1].values[row], row + 0.5),
    }));

    emptied(svg).attr("width", width).attr("height", height);
    if (!axes[0].bare) x.draw(svg, d3.axisBottom).attr("transform", `translate(0,${height - bottom})`);
    if (!axes[1].bare) y.draw(svg, d3.axisLeft).attr("transform", `translate(${margin},0)`);
    drawAxisTitle(svg, axes[0], width - margin)
      .attr("x", (margin + width) / 2)
      .attr("y", height - 6);
    drawAxisTitle(svg, axes[1], height - 30).attr("transform", `translate(12,${height / 2 - 12}) rotate(-90)`);
    paintPoints(canvas, width, height, points);
    const [across, up] = axes.map((axis) => axis.prototypes ?? []);
    drawPrototypes(
      svg,
      d3.zip(across, up).map(([a, b], row) => ({ row, x: x.place(a, row), y: y.place(b, row + 0.5) })),
    );
    drawTags(svg, points, width);

    const count = (test) =>
      allRows.filter((row) => test(x, axes[0].values[row]) || test(y, axes[1].values[row])).length;
    const [gaps, far] = [count((_, value) => value === null), count((along, value) => along.isBeyond(value))];
    hint.text(
      [
        "Each dot is a row.",
        axes[0].hint ?? axes[1].hint,
        gaps ? `Rows with no value (${whole(gaps)}) lie at "missing".` : "",
        far ? `Far-off rows (${whole(far)}) are drawn at the edge.` : "",
      ]
        .filter(Boolean)
        .join(" "),
    );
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
    .on("click", (event) => {
      const group = state.groupOf(nearest(event)); // Where there is no row, this is the noise too.
      state.toggle(group === noise ? root : group);
    });

  state.watch("scatter", ["cut", "choose"], draw);
  onWidth(plot, draw);
}

/** A title that fits: it first does without its leading features, and is then set narrower. */
function drawAxisTitle(svg, { name, caption = name, led = "" }, room) {
  const title = add(svg, "text.axis-title", caption + led);
  const isLong = () => title.node().getComputedTextLength() > room;
  if (isLong()) title.text(caption);
  return isLong() ? title.attr("textLength", room).attr("lengthAdjust", "spacingAndGlyphs") : title;
}

/** From an axis's values to pixels between `start` and `end`. */
function ruler(axis, start, end) {
  const lane = axis.values.includes(null) ? Math.sign(end - start) * GAP_LANE : 0;
  const scale = d3.scaleLinear(shownRange(axis), [start + lane, end]).clamp(true);
  const [low, high] = scale.domain();
  const ticks = axis.bare
    ? []
    : axis.ticks(low, high, Math.abs(end - start - lane) / (start < end ? 110 : 70), start > end);
  const marks = [
    ...(lane ? [[start + lane / 2, "missing"]] : []),
    ...ticks.map(([value, text]) => [scale(value), text]),
  ];
  // Rows of one category would hide each other. Each keeps its own offset from one drawing to the next.
  const scattered = (seed) => ((Math.abs(Math.sin(seed * 12.9898) * 43758.5453) % 1) - 0.5) * 0.64;
  return {
    labels: marks.map(([, text]) => text),
    isBeyond: (value) => value !== null && (value < low || value > high),
    place: (value, seed) =>
      value === null ? start + lane * (0.5 + scattered(seed)) : scale(value + (axis.levels ? scattered(seed) : 0)),
    draw: (svg, side) => drawAxis(svg, side, [start, end], marks),
  };
}

function shownRange({ values, prototypes = [], range, isMap }) {
  if (range) return range;
  let [low, high] = usualRange([...values, ...prototypes], isMap ? 0 : 0.01);
  // A tiny, far group lies at the edge until it is chosen.
  const chosen = values.filter((_, row) => holds(state.chosen, row));
  if (d3.median(chosen) < low || d3.median(chosen) > high) [low, high] = d3.extent([low, high, ...chosen]);
  const pad = (high - low) * 0.04;
  return [low - pad, high + pad];
}

function rowSummary(row) {
  const features = state.groupOf(row).ranking ?? d3.range(data.features.length);
  const shown = [...data.columns.slice(0, 3), ...d3.sort(features.slice(0, 6)).map((place) => data.features[place])];
  return shown.map(({ name, values, text }) => [name, text(values[row])]);
}
