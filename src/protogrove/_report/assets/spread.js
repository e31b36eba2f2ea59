// How the columns of categories spread over the groups.

import { add, counted, data, drawMore, emptied, firstOf, percent, section, shade, tooltip, whole } from "./common.js";
import { fairRows, isEnough, state, weightOf } from "./model.js";
import { drawTable, groupColumn } from "./tables.js";

const FIRST_SPREADS = 4;
const SPREAD_LEVELS = 8;

export function drawSpread() {
  const columns = [...data.columns, ...data.features].filter(({ kind }) => kind === "category");
  if (!columns.length) return;
  const part = section(
    "spread",
    data.features.some(({ kind }) => kind === "category") ? "The categories" : "The other columns",
    "How the values of each column spread over the groups. Each line adds up to 100%.",
  );
  const [grid, foot] = [add(part, "div.spreads"), add(part, "p.hint")];

  function draw() {
    const tallies = firstOf(
      "spread",
      d3.sort(columns.map(tally), ({ tie }) => -tie),
      FIRST_SPREADS,
    );
    emptied(grid);
    emptied(foot);
    const tables = tallies.map((one) => drawTally(add(grid, "div.panel"), one));
    if (tallies.length < columns.length) {
      drawMore(foot, "spread", `Show all ${columns.length} columns`, () => draw()[FIRST_SPREADS]);
    }
    return tables;
  }

  state.watch("spread", ["cut"], draw);
}

/** A column's counts by group, and how closely it is tied to the groups. */
function tally(column) {
  const count = (some) =>
    d3.rollup(
      some,
      (same) => same.length,
      (row) => column.values[row],
    );
  const countByGroup = (rows) => d3.rollup(rows, count, (row) => state.groupOf(row));
  const weighed = d3.rollup(
    fairRows,
    weightOf,
    (row) => state.groupOf(row),
    (row) => column.values[row],
  );
  const given = fairRows.filter((row) => column.values[row] !== null);
  const tie = cramersV(countByGroup(given), count(given), given.length);
  return { column, overall: count(fairRows), byGroup: countByGroup(fairRows), weighed, tie };
}

/** From 0 to 1, less what chance alone gives in a table of this size. */
function cramersV(byGroup, overall, total) {
  const phi =
    d3.sum(
      byGroup.values(),
      (counts) => d3.sum(counts, ([code, count]) => count ** 2 / overall.get(code)) / d3.sum(counts.values()),
    ) - 1;
  const [groups, levels] = [byGroup.size - 1, overall.size - 1];
  return Math.sqrt(Math.max(phi - (groups * levels) / total, 0) / Math.min(groups, levels)) || 0;
}

/** Gives the table's box. */
function drawTally(panel, tallied) {
  const { column, overall, byGroup, weighed, tie } = tallied;
  add(emptied(panel), "h3", column.name).attr("title", column.title);
  const hint = add(panel, "p.hint");
  if (byGroup.size > 1) {
    const verdict = tie > 0.7 ? "Closely tied to" : tie > 0.25 ? "Differs between" : "Much the same across";
    hint.text(`${verdict} the groups. `);
  }
  const common = d3.sort(
    [...overall.keys()].filter((code) => code !== null),
    (code) => -overall.get(code),
  );
  const shown = d3.sort(firstOf(column, common, common.length > SPREAD_LEVELS + 3 ? SPREAD_LEVELS : Infinity), (a, b) =>
    column.levels[a].localeCompare(column.levels[b], "en", { numeric: true }),
  );
  const levels = shown.map((code) => [column.text(code), [code]]);
  if (common.length > shown.length) {
    levels.push([`${common.length - shown.length} others`, common.slice(shown.length)]);
    drawMore(hint, column, `Show all ${common.length} values`, () => drawTally(panel, tallied));
  }
  if (overall.has(null)) levels.push(["(missing)", [null]]);
  return drawTable(
    panel,
    column.name,
    state.groups.filter((group) => byGroup.has(group)),
    [
      groupColumn("Group", (group) => group),
      ...levels.map(([name, codes]) => ({
        name,
        title: codes.map((code) => column.levels[code]).join(", "),
        draw(box, group) {
          const [[count, all], [weight, total]] = [byGroup, weighed].map((by) => [
            d3.sum(codes, (code) => by.get(group).get(code)),
            d3.sum(by.get(group).values()),
          ]);
          if (isEnough(all, group)) shade(box.text(count ? percent(weight / total) : "·"), weight / total);
          else box.text(count ? `${count} of ${all}` : "·");
          tooltip.attach(box, () => [group.name, [[name, `${whole(count)} of ${counted(all, "row")} on this page`]]]);
        },
      })),
    ],
  )
    .classed("heat", true)
    .node().parentNode;
}
