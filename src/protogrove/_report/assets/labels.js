// What only a classifier has: its mistakes, its features' weights, its doubts and its prototypes.

import {
  add,
  capital,
  counted,
  data,
  drawMore,
  emptied,
  firstOf,
  HEAT,
  MUTED,
  percent,
  section,
  shade,
  tooltip,
  whole,
} from "./common.js";
import { shortName } from "./kinds.js";
import { drawName, found, state, within } from "./model.js";
import { drawRows, drawTable, featureColumn, groupColumn } from "./tables.js";

const MISTAKE = "#d55e00";
const FIRST_CLASSES = 8;

export function drawQuality() {
  const part = section("quality", "How far to trust the labels", "", "#explore");
  const judged = data.confusion.recall.length;
  if (data.trust) drawTrust(add(part, "div.pair").style("margin-bottom", "1rem"), judged);
  else if (data.confusion.classes.includes(-1))
    drawRecall(add(part, "div.panel").attr("id", "recall").style("margin-bottom", "1rem"));
  const pair = add(part, "div.pair");
  if (d3.sum(data.confusion.counts.flat())) drawConfusion(add(pair, "div.panel").attr("id", "confusion"));
  else part.select("h2").text("What decides the labels");
  if (data.importances.shares.length > 1) drawImportances(add(pair, "div.panel").attr("id", "importances"));
  pair.classed("stacked", data.confusion.classes.length > 10);
}

function drawTrust(pair, judged) {
  const { sentences, curve, progress } = data.trust;
  const panel = add(pair, "div.panel").attr("id", "trust");
  if (sentences.length) add(panel, "h3", "What the accuracy means");
  for (const sentence of sentences) add(panel, "p", sentence);
  if (progress.length) {
    add(panel, "h3", "When to stop");
    if (curve.length > 1) {
      const bars = add(panel, "div.bars");
      for (const [labels, accuracy] of curve)
        drawBar(bars, counted(labels, "label"), accuracy, d3.format(".0%")(accuracy));
    }
    add(panel, "p", progress.join(" "));
  }
  if (judged) drawRecall(add(pair, "div.panel").attr("id", "recall"));
}

function drawBar(bars, name, length, figure) {
  add(bars, "span", shortName(name)).attr("title", name);
  add(add(bars, "span"), "span.bar").style("width", `${100 * length}%`);
  add(bars, "span.numeric", figure);
}

/** Returns the element at which the keyboard goes on. */
function drawRecall(panel) {
  const { recall } = data.confusion;
  add(emptied(panel), "h3", "How well each class is found");
  const shown = firstOf("recall", recall, FIRST_CLASSES);
  const table = drawTable(panel, "Recall by class", shown, [
    groupColumn("Class", ({ given }) => found[given]),
    { name: "Recall", numeric: true, text: ({ right, rows }) => percent(right / rows) },
    {
      name: data.trust?.audited ? "Audit rows" : "Labels",
      numeric: true,
      text: ({ right, rows }) => `${whole(right)} of ${whole(rows)}`,
    },
    { name: "Most often taken for", draw: (box, { rival }) => rival >= 0 && drawName(box, found[rival]) },
  ]);
  if (shown.length < recall.length)
    drawMore(panel, "recall", `Show all ${whole(recall.length)}`, () => drawRecall(panel));
  return table.node().parentNode;
}

function drawConfusion(panel) {
  const { classes, counts, heldOut } = data.confusion;
  const name = (place) => found[classes[place]]?.tag ?? "(others)";
  add(panel, "h3", "Which classes get mixed up");
  add(
    panel,
    "p.hint",
    `Each line holds the ${data.trust?.audited ? "audit " : ""}rows with one given label, and each column what the model said${heldOut ? " when that label was hidden" : ""}. The blue diagonal is right; the rest are mistakes.`,
  );
  const places = d3.range(classes.length);
  const table = drawTable(panel, "Confusion matrix", places, [
    {
      name: "Given ↓  Predicted →",
      draw: (box, given) => (classes[given] < 0 ? box.text(name(given)) : drawName(box, found[classes[given]])),
    },
    ...places.map((said) => ({
      name: name(said),
      draw(box, given) {
        const [count, all] = [counts[given][said], d3.sum(counts[given])];
        const share = count / (all || 1);
        box.text(count ? whole(count) : "·");
        // The root makes a few mistakes visible. Among the others, a match may not be one.
        if (given !== said) shade(box, Math.sqrt(share), MISTAKE);
        else shade(box, share, classes[given] < 0 ? MUTED : HEAT);
        tooltip.attach(box, () => [
          `${counted(count, "row")} · ${percent(share)}`,
          [
            ["Given", name(given)],
            ["Predicted", name(said)],
          ],
        ]);
      },
    })),
  ]);
  table.classed("heat", true);
  d3.select(table.node().parentNode).style("max-height", "none");
}

function drawImportances(panel) {
  const { learned, shares } = data.importances;
  add(panel, "h3", "Which features matter");
  add(
    panel,
    "p.hint",
    learned
      ? "Each feature's share in telling a row's class from its closest rival."
      : "This method weighs all features alike. The bars show how well each one alone tells the classes apart.",
  );
  const bars = add(panel, "div.bars");
  for (const [name, share] of shares) drawBar(bars, name, share / (shares[0][1] || 1), d3.format(".1%")(share));
}

/** A text is what the reader judges a row by, so it comes first, above the labelled one most like it. */
function drawDoubted(parent, label, items, extra) {
  const texts = data.columns.filter(({ kind }) => kind === "prose");
  if (!texts.length) return drawRows(parent, label, items, extra);
  const own = {
    name: texts.map(({ name }) => name).join(", "),
    prose: true,
    draw(box, { row }) {
      box.style("max-width", "440px");
      add(box, "div", texts.map(({ text, values }) => text(values[row])).join(" | "));
      if (!data.nearest[row]) return;
      const [given, text] = data.nearest[row];
      add(box, "div.hint", `Nearest labelled (${found[given].name}): ${text}`).style("margin", "2px 0 0");
    },
  };
  const number = { name: capital(data.place), text: ({ row }) => data.ids[row] };
  const others = [...d3.union(data.features.map(({ whole }) => whole))].map((feature) =>
    featureColumn(feature, ({ row }) => feature.values[row]),
  );
  return drawTable(parent, label, items, [number, own, ...extra, ...others]);
}

export function drawDoubts() {
  const guess = (name, place) => ({
    name,
    draw(box, { guesses }) {
      if (guesses[place]) add(drawName(box, found[guesses[place][0]]), "span.size", percent(guesses[place][1]));
    },
  });
  const { result } = data;
  const inResult = result?.differ ? [{ name: `Row of ${result.file}`, text: ({ row }) => result.rows[row] }] : [];
  const where = !result
    ? ""
    : ` “${capital(data.place)}” is the place in ${result.differ ? "the input" : `the input and in ${result.file}, where the header is 1`}.`;
  const part = section(
    "uncertain",
    "The least certain rows",
    `The model hesitates most over these, so they are the ones to check first.${where}`,
  );
  drawDoubted(add(part, "div.panel"), "The least certain rows", data.uncertain, [
    ...inResult,
    guess("Predicted", 0),
    guess("Runner-up", 1),
    ...(data.importances.shares.length > 1 && data.uncertain.some(({ why }) => why)
      ? [
          {
            name: "Tipped by",
            text: ({ why, isBlank }) =>
              why ? `${shortName(why)}${isBlank ? ", which is blank" : ""}` : "no one column",
          },
        ]
      : []),
  ]);
  if (!data.disputed.length) return;
  const { heldOut } = data.confusion;
  const disputed = section(
    "disputed",
    "Given labels worth a second look",
    heldOut
      ? `With their labels hidden, the model firmly gave these rows another class. The result keeps their labels, and marks ${counted(data.nSuspects, "row")} in the column suspect.`
      : "The model would label these rows otherwise. Their labels were not changed.",
  );
  drawDoubted(add(disputed, "div.panel"), "Given labels worth a second look", data.disputed, [
    ...inResult,
    groupColumn("Given", ({ row }) => state.groupOf(row)),
    {
      name: "Confidence",
      title: "The final model's, in the given label",
      numeric: true,
      text: ({ belief }) => percent(belief),
    },
    groupColumn(heldOut ? "With its label hidden" : "The model says", ({ guess }) => found[guess]),
  ]);
}

export function drawPrototypeTable() {
  if (!data.features.length) return;
  const { count, numbers, classes, values } = data.prototypes;
  const some = numbers.length < count ? ` This page holds ${whole(numbers.length)} of them.` : "";
  const part = section(
    "prototypes",
    "The prototypes",
    `The model is these ${counted(count, "made-up row")}, each standing for some real rows of its class.${some} Choose a class above to see only its own.`,
  );
  const panel = add(part, "div.panel");
  state.watch("prototypes", ["choose"], () => {
    const shown = d3.range(numbers.length).filter((place) => within(found[classes[place]], state.chosen));
    drawTable(emptied(panel), "Prototypes", shown, [
      { name: "Prototype", text: (place) => numbers[place] },
      groupColumn(shortName(data.target), (place) => found[classes[place]]),
      ...data.features.map((feature, at) => featureColumn(feature, (place) => values[at][place])),
    ]);
  });
}
