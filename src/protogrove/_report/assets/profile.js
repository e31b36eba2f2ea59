// The chosen node against the rest: a chart for each telling feature, and its typical rows.

import { drawChart, drawKeywords } from "./charts.js";
import { add, data, emptied, onWidth, whole } from "./common.js";
import { colorOf, drawName, fairRows, holds, isEnough, sizeOf, state } from "./model.js";
import { drawRows } from "./tables.js";

const PROFILED_FEATURES = 8;

export function drawProfile() {
  const panel = d3.select("#profile");
  const head = add(panel, "div.heading").attr("aria-live", "polite");
  const body = add(panel, "div");

  function draw() {
    const node = state.chosen;
    const group = state.groupAround(node);
    const color = group ? colorOf(group) : "var(--accent)";
    const inside = fairRows.filter((row) => holds(node, row));
    const outside = fairRows.filter((row) => !holds(node, row));
    const title = add(emptied(head), "h3");
    drawName(title, node, group);
    if (node.alias) add(title, "span.alias", node.alias);
    const isLeaf = !node.children.length && !data.classes && node.group !== node;
    add(title, "span.size", sizeOf(node) + (isLeaf ? ` · ${data.leafNoun} ${node.id}` : ""));
    emptied(body);
    if (!inside.length) return add(body, "p.hint", "None of its rows is on this page.");

    const features = [
      ...d3.union(
        node.traits.map(([place]) => place),
        node.ranking ?? d3.range(data.features.length),
      ),
    ].slice(0, PROFILED_FEATURES);
    if (isEnough(inside.length, node)) {
      const key = add(head, "div.legend");
      if (outside.length) {
        add(key, "span.swatch", "these rows").style("--color", color);
        add(key, "span.swatch.rest", "all other rows");
      }
      const lead = features.length ? "The columns that differ most come first. " : "";
      add(
        body,
        "p.hint",
        outside.length
          ? `${lead}A larger bar means that a larger share of the rows has that ${features.length ? "value" : "word"}.`
          : `${features.length ? "How the values are spread. " : ""}Choose a group to compare it with the rest.`,
      );
      const grid = add(body, "div.histograms").style("--color", color);
      if (node.keywords.length) drawKeywords(add(grid, "figure.words"), node.keywords);
      // All boxes are laid out before any is drawn, since each takes its width from the grid.
      features
        .map(() => add(grid, "figure"))
        .forEach((figure, at) => {
          drawChart(
            figure,
            data.features[features[at]],
            node.traits.find(([place]) => place === features[at]),
            [inside, outside],
          );
        });
    } else
      add(body, "p.hint", `This page holds only ${whole(inside.length)} of its rows, too few to tell what it is like.`);
    if (node.typical) {
      add(body, "h4", "Typical rows");
      drawRows(
        body,
        "Typical rows",
        node.typical.map((row) => ({ row })),
        [],
        features,
      );
    }
  }

  state.watch("profile", ["cut", "choose"], draw);
  onWidth(panel, draw);
}
