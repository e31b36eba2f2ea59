// A self-organizing map: its U-matrix beside its regions. Unit `i` is leaf `i`.

import { add, data, section, tooltip } from "./common.js";
import { cell } from "./kinds.js";
import { drawLegend } from "./marks.js";
import { colorOf, nodes, phraseOf, shapeOf, sizeOf, state, within } from "./model.js";

export function drawMaps() {
  const part = section(
    "umatrix",
    "The map",
    "Both pictures show the same grid of units. Choose a unit to explore its region.",
    "#explore",
  );
  const pair = add(part, "div.pair");
  const { gaps } = data.map;
  const units = nodes.slice(0, gaps.length);
  const regionOf = (unit) => state.groupAround(unit);
  const darkness = d3.scaleSequential([d3.min(gaps), d3.max(gaps)], d3.interpolateLab("#f6f4ee", "#15324a"));
  const area = d3.scaleLinear([0, d3.max(units, (unit) => unit.size)], [0, 3600]);

  const left = add(pair, "div.panel");
  add(left, "h3", "Distance between neighbors (U-matrix)");
  add(left, "p.hint", "Pale valleys are units that are alike. Dark ridges are the borders between groups.");
  drawUnits(left, units, "The U-matrix").cells.attr("fill", (unit) => darkness(gaps[unit.id]));
  const ramp = add(left, "div.legend");
  add(ramp, "span", `alike (${cell(d3.min(gaps))})`);
  add(ramp, "span.ramp").style("background", `linear-gradient(90deg, ${d3.quantize(darkness.interpolator(), 5)})`);
  add(ramp, "span", `far apart (${cell(d3.max(gaps))})`);

  const right = add(pair, "div.panel");
  add(right, "h3", "Regions and rows");
  add(right, "p.hint", "The larger a unit's dot, the more rows it holds.");
  const { svg, cells } = drawUnits(right, units, "The regions of the map");
  const dots = svg
    .selectAll()
    .data(units)
    .join("path")
    .attr("transform", (unit) => `${placeOfUnit(unit)} scale(0.01)`);
  const legend = add(right, "div.legend");
  drawLegend("mapLegend", legend);
  state.watch("map", ["cut", "choose"], () => {
    const lit = (unit) => within(unit, state.chosen);
    cells.style("fill", (unit) => colorOf(regionOf(unit))).attr("fill-opacity", (unit) => (lit(unit) ? 0.3 : 0.08));
    dots
      .attr(
        "d",
        d3.symbol(
          (unit) => shapeOf(regionOf(unit)),
          (unit) => area(unit.size),
        ),
      )
      .style("fill", (unit) => colorOf(regionOf(unit)))
      .attr("opacity", (unit) => (lit(unit) ? 1 : 0.25));
  });
}

const placeOfUnit = ({ id }) => `translate(${data.map.positions[0][id]},${data.map.positions[1][id]})`;

function drawUnits(parent, units, label) {
  const [width, height] = data.map.positions.map((axis) => d3.max(axis) + 1.3);
  const [sides, radius, turn] = data.map.hexagonal ? [6, 1 / Math.sqrt(3), 0] : [4, Math.SQRT1_2, 0.5];
  const corners = d3.range(sides).map((corner) => d3.pointRadial((2 * Math.PI * (corner + turn)) / sides, radius));
  const svg = add(parent, "svg.units")
    .attr("viewBox", [-0.65, -0.65, width, height])
    .attr("role", "img")
    .attr("aria-label", label);
  const cells = svg
    .selectAll()
    .data(units)
    .join("polygon")
    .attr("points", corners.join(" "))
    .attr("transform", placeOfUnit)
    .on("click", (_, unit) => state.toggle(state.groupAround(unit)));
  tooltip.attach(cells, (unit) => [
    `Unit ${unit.id} · ${state.groupAround(unit).name}`,
    [
      ["Size", sizeOf(unit)],
      ["Distance to neighbors", cell(data.map.gaps[unit.id])],
      ...unit.traits.map((trait) => [phraseOf(trait).join(""), trait[2]]),
    ],
  ]);
  return { svg, cells };
}
