// The control that moves the cut through the tree, and the downloads of the groups at the cut.

import { add, counted, data } from "./common.js";
import { cutFor, found, foundCut, leaves, nodes, noise, splits, state } from "./model.js";

const MOST_SPLITS = 200;

export function drawCutControl() {
  const bar = d3.select("#cut");
  if (data.classes || !splits.length) return bar.remove();
  const label = add(bar, "label", "Fewer");
  const slider = add(label, "input")
    .attr("type", "range")
    .attr("aria-label", "Number of groups")
    .attr("max", Math.min(splits.length, Math.max(30, Math.min(3 * foundCut, foundCut + MOST_SPLITS))))
    .on("input", (event) => state.cutAt(event.target.valueAsNumber));
  add(label, "span", "More");
  const output = add(bar, "output");
  const reset = add(bar, "button.link.reset", `Back to ${found.length}`).on("click", () => {
    state.cutAt(foundCut);
    slider.node().focus();
  });
  const levels = drawLevels(bar, slider.attr("max"));
  followWithHeadline();
  drawDownloads(add(bar, "span.downloads"));
  state.watch("control", ["cut"], () => {
    const text = counted(state.groups.length, "group");
    slider.property("value", state.cut).attr("aria-valuetext", text);
    output.text(text);
    levels.attr("aria-pressed", (level) => level === state.groups.length);
    reset.style("visibility", state.cut === foundCut ? "hidden" : null);
  });
}

/** The page's finding is about the clusters that were found, so it goes when they do. */
function followWithHeadline() {
  const [headline, summary] = [d3.select("h1"), d3.select(".summary")];
  const finding = [headline.text(), summary.text()];
  state.watch("headline", ["cut"], () => {
    const chosen = [
      `${counted(data.nRows, "row")}, divided into ${counted(state.groups.length, "group")}`,
      `The slider chose this number, and the page numbers these groups by size. The report was made with ${counted(found.length, data.noun)}.`,
    ];
    [headline, summary].forEach((element, at) => element.text((state.cut === foundCut ? finding : chosen)[at]));
    // The slider must not move away from under the pointer.
    const header = headline.node().parentNode;
    header.style.minHeight = state.cut === foundCut ? "" : `${header.dataset.height}px`;
    if (state.cut === foundCut) header.dataset.height = header.offsetHeight;
  });
}

/** Gives a button for each of the model's best levels, unless it has only the one that is shown. */
function drawLevels(bar, lastCut) {
  const levels = (data.levels ?? []).filter((level) => cutFor(level) >= 0 && cutFor(level) <= lastCut);
  if (levels.length < 2) return d3.selectAll([]);
  return add(bar, "span.worth", "Worth a look:")
    .selectAll()
    .data(levels)
    .join("button")
    .text((level) => level)
    .attr("aria-label", (level) => counted(level, "group"))
    .on("click", (_, level) => state.cutAt(cutFor(level)));
}

function drawDownloads(box) {
  const offer = (text, explanation, table) => {
    add(box, "button.link", text)
      .attr("title", explanation)
      .on("click", () => download(`${state.groups.length}-groups-${text.replace(" ", "-")}.csv`, table()));
  };
  add(
    box,
    "span",
    data.everyRow ? "Download these groups:" : "Each row of labels.csv has a leaf. Download these groups:",
  );
  if (data.everyRow) offer("by row", "A line for every row, in the table's order", groupsByRow);
  offer(
    "by leaf",
    "A line for every leaf, to look up by the column leaf of labels.csv" +
      (noise.size ? ", where its cluster is not -1" : ""),
    groupsByLeaf,
  );
}

const groupTitles = ["leaf", "group", ...(data.names ? ["name"] : [])];

function groupCells(leaf, isNoise) {
  const group = leaf < 0 ? null : isNoise ? noise : state.groupAround(nodes[leaf]);
  return [group && leaf, group?.own.name, group?.name === group?.own.name ? group?.alias : group.name].slice(
    0,
    groupTitles.length,
  );
}

function groupsByLeaf() {
  return [[...groupTitles, "rows"], ...leaves.map(({ id, size }) => [...groupCells(id), Math.round(size)])];
}

/** Without the rows' cells, which the page holds only rounded and cut. */
function groupsByRow() {
  const { runs, leaves: rowLeaves } = data.everyRow;
  const noiseRows = new Set(data.everyRow.noise);
  const ids = runs.flatMap((run) => (Array.isArray(run) ? d3.range(...run) : run));
  return [[data.place, ...groupTitles], ...ids.map((id, at) => [id, ...groupCells(rowLeaves[at], noiseRows.has(at))])];
}

function download(name, table) {
  // As in labels.csv, text that a spreadsheet would run goes behind an apostrophe.
  const isFormula = (cell) =>
    typeof cell === "string" && /^'*([=@\t\r]|[-+].*[^-])/s.test(cell) && Number.isNaN(Number(cell));
  const text = d3.csvFormatRows(table.map((row) => row.map((cell) => (isFormula(cell) ? `'${cell}` : cell))));
  // The mark at the start tells Excel that the file is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text, "\n"], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
