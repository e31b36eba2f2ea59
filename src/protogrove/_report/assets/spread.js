// How the columns of categories spread over the groups.

const SPREAD_LEVELS = 8;

function drawSpread() {
  const columns = data.columns.filter((column) => column.categorical);
  if (!columns.length) return;
  const part = section("spread", "The other columns",
    "How the values of each column spread over the groups. Each line adds up to 100%.");
  const grid = add(part, "div.spreads");
  state.watch("spread", ["cut"], () => {
    emptied(grid);
    const tallies = d3.sort(columns.map(tally), ({ gain }) => -gain);
    for (const one of tallies) drawTally(add(grid, "div.panel"), one);
  });
}

/** A column's counts by group, and how much knowing the group helps to guess it. */
function tally(column) {
  const rows = fairRows.filter((row) => column.codes[row] >= 0);
  const count = (some) => d3.rollup(some, (same) => same.length, (row) => column.codes[row]);
  const overall = count(rows);
  const byGroup = d3.rollup(rows, count, (row) => state.groupOf(row));
  const blind = d3.max(overall.values()) / rows.length;
  const informed = d3.sum(byGroup.values(), (counts) => d3.max(counts.values())) / rows.length;
  return { column, overall, byGroup, blind, informed, gain: (informed - blind) / (1 - blind || 1) };
}

function drawTally(panel, { column, overall, byGroup, blind, informed, gain }) {
  add(panel, "h3", column.name);
  if (byGroup.size > 1) {
    const verdict = gain > 0.8 ? "Follows the groups closely" : gain > 0.25 ? "Partly follows the groups" : "Has little to do with the groups";
    add(panel, "p.hint", `${verdict}: guessing it from the group is right for ${percent(informed)} of the rows, against ${percent(blind)} without.`);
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
