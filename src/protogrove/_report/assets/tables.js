// Tables, among them those of the data's own rows.

import { add, capital, data, emptied, scroller, section } from "./common.js";
import { shortName } from "./kinds.js";
import { drawName, found, state } from "./model.js";

const FIRST_OUTLIERS = 5;
const WORDY_HEAD = 150; // characters
const UNUSUAL = 3;

/** Each column has a `name`, perhaps a longer `title`, and either `text(item)` or `draw(cell, item)`. */
export function drawTable(parent, label, items, columns) {
  const table = add(scroller(parent, label), "table").classed(
    "wordy",
    d3.sum(columns, ({ name }) => name.length) > WORDY_HEAD,
  );
  const head = add(add(table, "thead"), "tr");
  for (const { name, title, numeric } of columns) {
    add(head, "th", name)
      .attr("scope", "col")
      .attr("title", title)
      .classed("numeric", numeric ?? false);
  }
  const body = add(table, "tbody");
  for (const item of items) {
    const line = add(body, "tr");
    for (const { name, numeric, prose, text, draw } of columns) {
      const box = add(line, "td", text?.(item))
        .attr("data-name", name)
        .classed("numeric", numeric ?? false)
        .classed("prose", prose ?? false);
      draw?.(box, item);
    }
  }
  return table;
}

/** Rows of the data: their number, the `extra` columns, then their own cells. */
export function drawRows(parent, label, items, extra, first = []) {
  const asColumn = (feature) => featureColumn(feature, ({ row }) => feature.values[row]);
  const texts = data.columns.map(asColumn);
  const features = d3.union([...first, ...d3.range(data.features.length)].map((place) => data.features[place].whole));
  const number = { name: capital(data.place), text: ({ row }) => data.ids[row] };
  return drawTable(parent, label, items, [
    number,
    ...extra,
    ...texts.slice(0, 2),
    ...[...features].map(asColumn),
    ...texts.slice(2),
  ]);
}

export const featureColumn = ({ name, title, kind, levels, text }, valueIn) => ({
  name,
  title,
  numeric: !levels && kind !== "date",
  prose: kind === "prose",
  text: (item) => text(valueIn(item)),
});
export const groupColumn = (name, groupOf) => ({ name, draw: (box, item) => drawName(box, groupOf(item)) });

export function drawOutliers() {
  const unusual = data.outliers.filter(({ score }) => score > UNUSUAL).length;
  const verdict =
    unusual === data.outliers.length
      ? "All of these are"
      : unusual > 1
        ? `The first ${unusual} are`
        : unusual
          ? "The first is"
          : "None is";
  const part = section(
    "outliers",
    "Rows that stand out",
    `The score says how far a row lies from rows like it: about 1 is typical, and above ${UNUSUAL} is unusual. ${verdict} unusual.`,
  );
  const panel = add(part, "div.panel");
  const items = data.outliers.slice(0, Math.max(unusual, FIRST_OUTLIERS));
  state.watch("outliers", ["cut"], () =>
    drawRows(emptied(panel), "Outliers", items, [
      {
        name: "Score",
        numeric: true,
        draw: (box, { score }) => add(box, score > UNUSUAL ? "b" : "span", d3.format(",.1f")(score)),
      },
      { name: "Stands out in", text: ({ why: [name, values] }) => (name ? `${shortName(name)}: ${values}` : "") },
      ...(found.length > 1 || state.cut ? [groupColumn("Group", ({ row }) => state.groupOf(row))] : []),
    ]),
  );
}
