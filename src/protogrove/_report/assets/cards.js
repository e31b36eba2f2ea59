// The groups at the cut: their shares of the rows, and a card for each.

import { abridged, add, capital, counted, data, drawMore, emptied, firstOf, tooltip } from "./common.js";
import { aboutGroup, colorOf, drawName, foundCut, noise, phraseOf, root, sizeOf, state } from "./model.js";

const FIRST_CARDS = 8;
const QUOTE_LENGTH = 130;
const STEADINESS = {
  stable: "it comes back almost unchanged",
  "fairly stable": "most of it comes back",
  unstable: "it breaks up or joins another",
};
export const SIGNS = { high: "▲", low: "▼", mid: "◆", missing: "○", is: "●", not: "✕", mostly: "◐" };

export function drawCards() {
  const box = d3.select("#cards");

  function draw() {
    const { groups } = state;
    emptied(box);
    if (groups.length === 1) return;
    const shares = add(box, "div.shares")
      .attr("aria-hidden", true)
      .classed("crowded", groups.length > 30)
      .selectAll()
      .data([...groups, noise].filter((node) => node.size))
      .join("span")
      .style("flex-grow", (node) => (100 * node.size) / root.size)
      .style("background", colorOf)
      .on("click", (_, node) => node !== noise && explore(node));
    tooltip.attach(shares, aboutGroup);

    const list = add(box, "div.cards").classed("by-three", [5, 6].includes(groups.length));
    const cards = firstOf("cards", groups, FIRST_CARDS).map((node) => drawCard(list, node));
    const foot = add(box, "p.hint", `The figures compare the ${groupNoun()}'s rows with all other rows. `);
    if (cards.length < groups.length) {
      drawMore(foot, "cards", `Show all ${counted(groups.length, groupNoun())}`, () => draw()[FIRST_CARDS].node());
    }
    return cards;
  }

  state.watch("cards", ["cut"], draw);
}

const groupNoun = () => (state.cut === foundCut ? data.noun : "group");

function drawCard(list, node) {
  const card = add(list, "button.card")
    .style("--color", colorOf(node))
    .on("click", () => explore(node));
  const head = add(card, "span.head");
  drawName(head, node);
  if (data.clarity && node.group === node)
    add(head, `span.badge.${data.clarity[node.index]}`, data.clarity[node.index]);
  if (node.alias) add(card, "span.alias", node.alias);
  const size = add(card, "span.size", sizeOf(node));
  const stability = node.group === node && data.stability?.[node.index];
  if (stability) {
    add(size, "span.stability", ` · ${stability[0]}`).attr(
      "title",
      `${capital(stability[0])} (${stability[1]} out of 1): ${STEADINESS[stability[0]]} when some rows are left out`,
    );
  }
  if (node.keywords.length) {
    add(card, "span.keywords")
      .selectAll()
      .data(node.keywords)
      .join("span")
      .text(([phrase]) => phrase)
      .attr("title", ([, own, other]) => `In ${own} of its texts, and ${other} of the others`);
  }
  for (const trait of node.traits) {
    const [feature, level, figures, , value] = trait;
    const [words, subject] = phraseOf(trait);
    const line = add(card, "span.trait").attr("title", data.features[feature].title);
    add(line, "span.arrow", SIGNS[level]).attr("aria-hidden", true);
    add(add(line, "span.what", value === undefined ? capital(words) : words), "b", subject);
    add(line, "span.figures", figures);
  }
  if (!node.traits.length && !node.keywords.length && node.size) add(card, "span.plain", whyPlain(node));
  const prose = data.columns.find(({ kind }) => kind === "prose");
  const text = prose?.levels[prose.values[node.typical?.[0]]];
  if (text) add(card, "q", abridged([text], QUOTE_LENGTH)[0]);
  return card;
}

function whyPlain(node) {
  if (node.nearlyAll) return "It holds nearly all rows, and too few are left to compare it with.";
  return node.ranking
    ? `No single ${data.features.length ? "column" : "word"} sets it apart.`
    : "Too few of its rows are in the sample to describe it.";
}

function explore(node) {
  state.choose(node);
  document.getElementById("explore").scrollIntoView();
}
