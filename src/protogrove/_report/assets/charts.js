// One column in some rows against the others: bars for a category, and a histogram for any other.

import { SIGNS } from "./cards.js";
import { add, drawMore, emptied, firstOf, percent, tooltip } from "./common.js";
import { cell, drawAxis, usualRange } from "./kinds.js";
import { fairRows, weightOf, weights } from "./model.js";

const HISTOGRAM = { height: 92, bottom: 20, side: 12, bins: fairRows.length < 300 ? 14 : 22 };
const FIRST_BARS = 4;

/** `sides` are the chosen rows and the others. */
export function drawChart(figure, feature, trait, sides) {
  const { name, title, kind, values, range, rough } = feature;
  const given = sides.map((rows) => rows.filter((row) => values[row] !== null));
  const compared = (some, figureOf) =>
    some
      .filter((rows) => rows.length)
      .map(figureOf)
      .join(" vs ");
  const caption = add(figure, "figcaption");
  add(caption, "b", name).attr("title", title);
  if (!given[0].length) return add(caption, "span", "no values");

  if (kind === "category") drawBars(add(figure, "div.levels"), feature, trait?.[4], given);
  else {
    const isFlag = kind === "number" && values.every((value) => !value || value === 1);
    const ones = (rows) => percent(weightOf(rows.filter((row) => values[row])) / weightOf(rows));
    const typical = range
      ? "" // A cycle has no middle.
      : isFlag
        ? compared(given, ones)
        : (given[1].length ? "" : "typical: ") + compared(given, (rows) => rough(middleOf(rows, values)));
    add(caption, "span", trait && trait[1] !== "missing" ? `${SIGNS[trait[1]]} ${trait[4] ?? trait[2]}` : typical);
    drawHistogram(figure, feature, given);
  }
  if (given.some((rows, side) => rows.length < sides[side].length)) {
    const gaps = (rows) => percent(weightOf(rows.filter((row) => values[row] === null)) / weightOf(rows));
    add(figure, "span.note", `missing: ${compared(sides, gaps)}`);
  }
}

/** The median, by the rows' weights. */
function middleOf(rows, values) {
  const sorted = d3.sort(rows, (row) => values[row]);
  const below = d3.cumsum(sorted, (row) => weights[row]);
  return d3.mean([-1e-9, 1e-9], (nudge) => values[sorted[d3.bisectLeft(below, below.at(-1) * (0.5 + nudge))]]);
}

/** The share of the rows in each of `count` bins. */
function sharesOf(rows, count, binOf) {
  const [bins, all] = [Array(count).fill(0), weightOf(rows)];
  for (const row of rows) bins[binOf(row)] += weights[row];
  return bins.map((weight) => weight / (all || 1));
}

const shareLines = (given, shares, bin) =>
  ["These rows", "All other rows"]
    .map((who, side) => [who, percent(shares[side][bin])])
    .filter((_, side) => given[side].length);

/** The level of the trait comes first, and then those that are common on either side. */
function drawBars(box, feature, named, given) {
  const { levels, values, text } = feature;
  const shares = given.map((rows) => sharesOf(rows, levels.length, (row) => values[row]));
  const [own, others] = shares;
  const held = d3.range(levels.length).filter((code) => own[code] + others[code]);
  const telling = d3.sort(
    held,
    (code) => code !== named,
    (code) => -Math.max(own[code], others[code]),
  );
  const shown = firstOf(levels, telling, held.length > FIRST_BARS + 1 ? FIRST_BARS : Infinity);
  const widest = d3.max(shares.flat());
  emptied(box).attr("tabindex", -1);
  for (const code of d3.sort(shown, (one) => -own[one])) {
    add(box, "span", text(code));
    const bars = add(box, "span");
    add(bars, "span.own").style("width", `${(100 * own[code]) / widest}%`);
    if (given[1].length) add(bars, "span.rest").style("width", `${(100 * others[code]) / widest}%`);
    tooltip.attach(bars, () => [levels[code], shareLines(given, shares, code)]);
    add(box, "span.numeric", percent(own[code]));
  }
  if (shown.length < held.length) {
    drawMore(box, levels, `and ${held.length - shown.length} more`, () => drawBars(box, feature, named, given));
  }
  return box.node();
}

export function drawKeywords(figure, keywords) {
  add(add(figure, "figcaption"), "b", "Keywords");
  const box = add(figure, "div.levels");
  const width = (share) => `${share.replace(/[^\d.]/g, "")}%`;
  for (const [phrase, own, other] of keywords) {
    add(box, "span", phrase);
    const bars = add(box, "span");
    add(bars, "span.own").style("width", width(own));
    add(bars, "span.rest").style("width", width(other));
    add(box, "span.numeric", `${own} vs ${other}`);
  }
}

function drawHistogram(figure, feature, given) {
  const { name, values, ticks } = feature;
  const { height, bottom, side } = HISTOGRAM;
  const width = Math.max(figure.node().clientWidth, 4 * side);
  const edges = binEdges(
    feature,
    given.map((rows) => rows.map((row) => values[row])),
  );
  const count = edges.length - 1;
  // Values beyond the ends count for the outer bins.
  const shares = given.map((rows) => sharesOf(rows, count, (row) => d3.bisectRight(edges, values[row], 1, count) - 1));
  const x = d3.scaleLinear(d3.extent(edges), [side, width - side]);
  // Each side has a scale of its own: a narrow group would flatten the rest out of sight.
  const heights = (some) =>
    some.map((share) => (share ? Math.max(1.5, (share / d3.max(some)) * (height - bottom - 4)) : 0));
  const floor = height - bottom;
  const svg = add(figure, "svg")
    .attr("width", width)
    .attr("height", height)
    .attr("role", "img")
    .attr("aria-label", `A histogram of ${name}`);
  const outline = d3
    .area(
      (_, bin) => x(edges[bin]),
      floor,
      (tall) => floor - tall,
    )
    .curve(d3.curveStepAfter);
  const rest = given[1].length ? [...heights(shares[1]), 0] : [];
  add(svg, "path.rest").attr("d", outline(rest));
  add(svg, "path.own").attr("d", outline([...heights(shares[0]), 0]));
  add(svg, "path.rest-edge").attr("d", outline.lineY1()(rest));
  const marks = ticks(...x.domain(), 3).map(([value, text]) => [x(value), text]);
  drawAxis(svg, d3.axisBottom, x.range(), marks).attr("transform", `translate(0,${floor})`);

  const bins = svg
    .selectAll()
    .data(d3.range(count))
    .join("rect")
    .attr("class", "bin")
    .attr("x", (bin) => x(edges[bin]))
    .attr("width", x(edges[1]) - x(edges[0]))
    .attr("height", floor);
  tooltip.attach(bins, (bin) => [
    `${name}: ${binName(feature, edges[bin], edges[bin + 1])}`,
    shareLines(given, shares, bin),
  ]);
}

function binName({ kind, values, text, rough }, low, high) {
  const isWhole = kind !== "hour" && values.every((value) => value % 1 === 0);
  const digits = Math.max(Math.ceil(1 - Math.log10(high - low)), 0);
  const ends = isWhole
    ? [text(Math.ceil(low)), text(Math.floor(high))]
    : [low, high].map(kind === "number" ? (value) => cell(Number(value.toFixed(Math.min(digits, 100)))) : rough);
  return [...new Set(ends)].join(" to ");
}

/** Even bins over both sides' values. For whole numbers, each bin holds the same count of them. */
function binEdges({ range }, sides) {
  if (range) return d3.range(range[0], range[1] + 0.5);
  const [low, high] = d3.extent(sides.filter((some) => some.length).flatMap((some) => usualRange(some, 0.05)));
  const all = sides.flat();
  if (!all.every(Number.isInteger)) return d3.quantize(d3.interpolateNumber(low, high), HISTOGRAM.bins + 1);
  const [first, last] = d3.extent(all.filter((value) => value >= low && value <= high));
  const step = Math.ceil((last - first + 1) / HISTOGRAM.bins);
  return d3.range(Math.ceil((last - first + 1) / step) + 1).map((bin) => first - 0.5 + bin * step);
}
