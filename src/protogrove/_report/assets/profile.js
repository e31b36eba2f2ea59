// The chosen node against the rest: a histogram for each telling feature, and its typical rows.

const HISTOGRAM = { height: 92, bottom: 20, side: 12, bins: fairRows.length < 300 ? 14 : 22 };

function drawProfile() {
  const panel = d3.select("#profile");
  const head = add(panel, "div.heading").attr("aria-live", "polite");
  const body = add(panel, "div");

  function draw() {
    const node = state.chosen;
    const group = node === root ? null : state.groupAround(node);
    const color = group ? colorOf(group) : ACCENT;
    const inside = fairRows.filter((row) => holds(node, row));
    const outside = fairRows.filter((row) => !holds(node, row));
    const title = add(emptied(head), "h3");
    drawName(title, node, group);
    const isLeaf = !node.children.length && !data.classes && node.group !== node;
    add(title, "span.size", sizeOf(node) + (isLeaf ? ` · ${data.leafNoun} ${node.id}` : ""));
    emptied(body);
    if (!inside.length) return add(body, "p.hint", "None of its rows is on this page.");

    const key = add(head, "div.legend");
    if (outside.length) {
      add(key, "span.swatch", "these rows").style("--color", color);
      add(key, "span.swatch.rest", "all other rows");
    }
    add(body, "p.hint", outside.length
      ? "The features that differ most come first. Taller bars mean that a larger share of the rows has that value."
      : "How the values are spread. Choose a group to compare it with the rest.");
    const features = node.ranking ?? d3.range(Math.min(data.features.length, 8));
    const grid = add(body, "div.histograms");
    // All boxes are laid out before any is drawn, since each takes its width from the grid.
    features.map(() => add(grid, "figure")).forEach((figure, place) => {
      const trait = node.traits.find(([feature]) => feature === features[place]);
      drawHistogram(figure, data.features[features[place]], trait, inside, outside, color);
    });
    if (node.typical) {
      add(body, "h4", "Typical rows");
      drawRows(body, "Typical rows", node.typical.map((row) => ({ row })), [], features);
    }
  }

  state.watch("profile", ["cut", "choose"], draw);
  onWidth(panel, draw);
}

function drawHistogram(figure, { name, values }, trait, inside, outside, color) {
  const [own, others] = [inside, outside].map((rows) => rows.map((row) => values[row]).filter((v) => v !== null));
  const caption = add(figure, "figcaption");
  add(caption, "b", name).attr("title", name);
  if (!own.length) return add(caption, "span", "no values");
  const typical = (some) => roughly(d3.median(some));
  const figures = others.length ? `${typical(own)} vs ${typical(others)}` : `typical: ${typical(own)}`;
  add(caption, "span", trait ? `${LEVELS[trait[1]][0]} ${trait[2]}` : figures);

  const { height, bottom, side } = HISTOGRAM;
  const width = Math.max(figure.node().clientWidth, 4 * side);
  const edges = binEdges(own, others);
  const [ownShares, otherShares] = [own, others].map((some) => shares(some, edges));
  const x = d3.scaleLinear(d3.extent(edges), [side, width - side]);
  // Each side has a scale of its own: a narrow group would flatten the rest out of sight.
  const heights = (some) => some.map((share) => (share ? Math.max(1.5, (share / d3.max(some)) * (height - bottom - 4)) : 0));
  const floor = height - bottom;
  const svg = add(figure, "svg").attr("width", width).attr("height", height)
    .attr("role", "img").attr("aria-label", `A histogram of ${name}`);
  const outline = d3.area((_, bin) => x(edges[bin]), floor, (tall) => floor - tall).curve(d3.curveStepAfter);
  const rest = others.length ? [...heights(otherShares), 0] : [];
  add(svg, "path.rest").attr("d", outline(rest));
  svg.append("path").attr("d", outline([...heights(ownShares), 0])).attr("fill", color).attr("opacity", 0.8);
  add(svg, "path.rest-edge").attr("d", outline.lineY1()(rest));
  drawAxis(svg, d3.axisBottom, x, 3).attr("transform", `translate(0,${floor})`);

  const bins = svg.selectAll().data(d3.range(ownShares.length)).join("rect").attr("class", "bin")
    .attr("x", (bin) => x(edges[bin])).attr("width", x(edges[1]) - x(edges[0])).attr("height", floor);
  const edge = x.tickFormat(100, ",~f");
  tooltip.attach(bins, (bin) => [`${name}: ${edge(edges[bin])} to ${edge(edges[bin + 1])}`, [
    ["These rows", percent(ownShares[bin])],
    ...(others.length ? [["All other rows", percent(otherShares[bin])]] : []),
  ]]);
}

/** Three digits, or all before the point. */
function roughly(value) {
  return Math.abs(value) >= 100 ? whole(value) : cell(Number(value.toPrecision(3)));
}

/** Even bins over both sets. For whole numbers, each bin holds the same count of them. */
function binEdges(own, others) {
  const [low, high] = d3.extent([own, others].filter((some) => some.length).flatMap((some) => usualRange(some, 0.05)));
  const all = [...own, ...others];
  if (!all.every(Number.isInteger)) return d3.quantize(d3.interpolateNumber(low, high), HISTOGRAM.bins + 1);
  const [first, last] = d3.extent(all.filter((value) => value >= low && value <= high));
  const step = Math.ceil((last - first + 1) / HISTOGRAM.bins);
  return d3.range(Math.ceil((last - first + 1) / step) + 1).map((bin) => first - 0.5 + bin * step);
}

/** The share of the values in each bin. Those beyond the ends count for the outer bins. */
function shares(values, edges) {
  const bins = Array(edges.length - 1).fill(0);
  for (const value of values) bins[d3.bisectRight(edges, value, 1, bins.length) - 1]++;
  return bins.map((count) => count / (values.length || 1));
}
