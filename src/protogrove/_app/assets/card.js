// Rows on screen: one beside its nearest labelled rows, and a screenful as a list.

import { labelTags } from "./classes.js";
import { counted, h, percent } from "./dom.js";

const LONG = 60; // characters, from which a cell is set as a paragraph
const LISTED_COLUMNS = 6;

const cellOf = (text) => (text.trim() ? text : h("span.blank", "empty"));

/** The indices of the columns. Those with long text come first, since they are what one reads. */
function inReadingOrder({ columns, rows }) {
  const every = rows.flatMap((row) => [row, ...row.neighbors]);
  const isLong = columns.map((_, at) => every.some(({ cells }) => cells[at].length > LONG));
  return [...columns.keys()].sort((a, b) => isLong[b] - isLong[a]).map((at) => ({ at, isLong: isLong[at] }));
}

function status(row) {
  if (row.label !== null) return labelTags(row.label);
  if (row.isSkipped) return h("span.soft", "Skipped");
  if (row.audit) return h("span.pill", "Audit");
  if (row.draft) {
    const isDoubted = row.guess && row.guess[0] !== row.draft;
    return h(
      "span.guess",
      labelTags(row.draft),
      h("span.soft", isDoubted ? `draft; the model says ${row.guess[0]}` : "draft"),
    );
  }
  if (!row.guess) return null;
  const [label, confidence] = row.guess;
  const source = confidence === null ? "its group" : `guess, ${percent(Math.min(confidence, 0.999))}`;
  return h("span.guess", labelTags(label), h("span.soft", source));
}

function explanation(row) {
  if (row.audit)
    return "Drawn at random to measure the accuracy, so it shows no guess or draft. Label it even if it is hard.";
  if (row.label !== null) return "Pick a class to change its label, or to confirm it.";
  if (row.draft) return "Enter confirms the draft. Pick another class if it is wrong.";
  return row.neighbors.length
    ? "Beside it are the labelled rows that are most like it."
    : "Labelled rows that are like it will appear beside it.";
}

export function drawRow(sheet, row) {
  const order = inReadingOrder(sheet);
  return [
    h("div.heading", h("h2", `Row ${row.number}`), status(row)),
    h("p.soft", explanation(row)),
    (order[0]?.isLong ? drawPassages : drawCompared)(sheet.columns, order, row),
    sheet.hidden > 0 && h("p.soft", `${counted(sheet.hidden, "more column")} not shown.`),
  ];
}

function drawCompared(columns, order, row) {
  const title = (one) => h("th.other", { scope: "col" }, h("span.soft", `Row ${one.number}`), labelTags(one.label));
  const line = ({ at }) =>
    h(
      "tr",
      h("th", { scope: "row" }, columns[at]),
      h("td.own", cellOf(row.cells[at])),
      row.neighbors.map(({ cells }) => h("td.other", cellOf(cells[at]))),
    );
  return h(
    "table.compared",
    h("thead", h("tr", h("td"), h("th.own", { scope: "col" }, "This row"), row.neighbors.map(title))),
    h("tbody", order.map(line)),
  );
}

function drawPassages(columns, order, row) {
  const fields = ({ cells }) =>
    order.map(({ at, isLong }) => h(isLong ? "div.long" : "div", h("dt", columns[at]), h("dd", cellOf(cells[at]))));
  const other = (one) =>
    h("li", h("p.heading", labelTags(one.label), h("span.soft", `Row ${one.number}`)), h("dl", fields(one)));
  return h(
    "div.passages",
    h("dl.own", fields(row)),
    row.neighbors.length > 0 && h("ul.others", row.neighbors.map(other)),
  );
}

export function drawList(sheet, cursor, goTo) {
  const order = inReadingOrder(sheet);
  const shown = order.slice(0, order[0]?.isLong ? LISTED_COLUMNS / 2 : LISTED_COLUMNS);
  const line = (row, index) =>
    h(
      "tr",
      { onclick: () => goTo(index), "aria-current": index === cursor },
      h("th", { scope: "row" }, row.number),
      shown.map(({ at }) => h("td", row.cells[at])),
      h("td", status(row), row.isSaved && h("span.good", { role: "img", "aria-label": "saved" }, " ✓")),
    );
  return h(
    "table.screenful",
    h(
      "thead",
      h(
        "tr",
        h("th", { scope: "col" }, "Row"),
        shown.map(({ at, isLong }) => h(`th${isLong ? ".long" : ""}`, { scope: "col" }, sheet.columns[at])),
        h("th", { scope: "col" }, "Label"),
      ),
    ),
    h("tbody", sheet.rows.map(line)),
  );
}
