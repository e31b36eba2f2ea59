// The groups that were found: their shares of the rows, and a card for each.

const FIRST_CARDS = 8;
const LEVELS = {
  high: ["▲", "High"], low: ["▼", "Low"], mid: ["◆", "Mid-range"], missing: ["○", "Missing"],
};

function drawCards() {
  if (found.length === 1) return;
  const box = d3.select("#cards");
  const groups = d3.sort(found, (node) => -node.size);
  const shares = add(box, "div.shares").attr("aria-hidden", true).classed("crowded", groups.length > 30)
    .selectAll().data(groups.filter((node) => node.size)).join("span")
    .style("flex-grow", (node) => (100 * node.size) / root.size)
    .style("background", colorOf)
    .on("click", (_, node) => explore(node));
  tooltip.attach(shares, (node) => [node.name, [["Size", sizeOf(node)]]]);

  const list = add(box, "div.cards").classed("by-three", [5, 6].includes(groups.length));
  const show = (some) => some.map((node) => drawCard(list, node));
  show(groups.slice(0, FIRST_CARDS));
  const foot = add(box, "p.hint", `The figures compare a typical row of the ${data.noun} with all other rows. `);
  if (groups.length > FIRST_CARDS) {
    const more = add(foot, "button.link", `Show all ${counted(groups.length, data.noun)}`);
    more.on("click", () => {
      show(groups.slice(FIRST_CARDS))[0].node().focus();
      more.remove();
    });
  }
}

function drawCard(list, node) {
  const card = add(list, "button.card").style("--color", colorOf(node)).on("click", () => explore(node));
  const head = add(card, "span.head");
  drawName(head, node);
  if (data.clarity) add(head, `span.badge.${data.clarity[node.look]}`, data.clarity[node.look]);
  add(card, "span.size", sizeOf(node));
  for (const [feature, level, figures] of node.traits) {
    const line = add(card, "span.trait");
    add(line, "span.arrow", LEVELS[level][0]).attr("aria-hidden", true);
    add(add(line, "span.what", `${LEVELS[level][1]} `), "b", data.features[feature].name);
    add(line, "span.figures", figures);
  }
  if (!node.traits.length && node.ranking) add(card, "span.plain", "No single column sets it apart.");
  return card;
}

function explore(node) {
  state.choose(node);
  document.getElementById("explore").scrollIntoView();
}
