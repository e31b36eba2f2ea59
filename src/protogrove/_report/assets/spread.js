// How the columns of categories spread over the groups.

const FIRST_SPREADS = 4;
const SPREAD_LEVELS = 8;

function drawSpread() {
  const columns = data.columns.filter((column) => column.categorical);
  if (!columns.length) return;
  const part = section("spread", "The other columns",
    "How the values of each column spread over the groups. Each line adds up to 100%, without empty and NA cells.");
  const grid = add(part, "div.spreads");
  let shown = FIRST_SPREADS;

  function draw() {
    const tallies = d3.sort(columns.map(tally), ({ tie }) => -tie);
    emptied(grid);
    for (const one of tallies.slice(0, shown)) drawTally(add(grid, "div.panel"), one);
  }

  state.watch("spread", ["cut"], draw);
  if (columns.length > shown) {
    const more = add(part, "button.link", `Show all ${columns.length} columns`).on("click", () => {
      shown = columns.length;
      draw();
      more.remove();
      grid.selectAll(".scroller").nodes()[FIRST_SPREADS].focus();
    });
  }
}

/** A column's counts by group, and how closely it is tied to the groups. */
function tally(column) {
  const rows = fairRows.filter((row) => column.codes[row] >= 0);
  const count = (some) => d3.rollup(some, (same) => same.length, (row) => column.codes[row]);
  const overall = count(rows);
  const byGroup = d3.rollup(rows, count, (row) => state.groupOf(row));
  return { column, overall, byGroup, tie: cramersV(byGroup, overall, rows.length) };
}

/** From 0 to 1, less what chance alone gives in a table of this size. */
function cramersV(byGroup, overall, total) {
  const phi = d3.sum(byGroup.values(), (counts) => (
    d3.sum(counts, ([code, count]) => count ** 2 / overall.get(code)) / d3.sum(counts.values())
  )) - 1;
  const [groups, levels] = [byGroup.size - 1, overall.size - 1];
  return Math.sqrt(Math.max(phi - (groups * levels) / total, 0) / Math.min(groups, levels)) || 0;
}

function drawTally(panel, { column, overall, byGroup, tie }) {
  add(panel, "h3", column.name);
  if (byGroup.size > 1) {
    const verdict = tie > 0.7 ? "Closely tied to" : tie > 0.25 ? "Differs between" : "Much the same across";
    add(panel, "p.hint", `${verdict} the groups.`);
  }
  const common = d3.sort(overall.keys(), (code) => -overall.get(code));
  const shown = d3.sort(common.slice(0, SPREAD_LEVELS), (a, b) => (
    column.levels[a].localeCompare(column.levels[b], "en", { numeric: true })
  ));
  const levels = shown.map((code) => [column.levels[code], [code]]);
  if (common.length > shown.length) levels.push([`${common.length - shown.length} others`, common.slice(SPREAD_LEVELS)]);
  drawTable(panel, column.name, state.groups.filter((group) => byGroup.has(group)), [
    groupColumn("Group", (group) => group),
    ...levels.map(([name, codes]) => ({
      name,
      draw(box, group) {
        const counts = byGroup.get(group);
        const [count, all] = [d3.sum(codes, (code) => counts.get(code)), d3.sum(counts.values())];
        shade(box.text(count ? percent(count / all) : "·"), count / all);
        tooltip.attach(box, () => [group.name, [[name, `${whole(count)} of ${counted(all, "row")}`]]]);
      },
    })),
  ]).classed("heat", true);
}
