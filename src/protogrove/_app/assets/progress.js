// When to stop: the accuracy, what can be accepted, groups with no label, and labels that look wrong.

import { classTag, labelTags } from "./classes.js";
import { bar, button, capital, counted, empty, h, number, percent, table } from "./dom.js";
import { jobView } from "./job.js";
import { labelOnly, revisit } from "./label.js";
import { act, live, watch } from "./link.js";
import { showRows } from "./rows.js";

const STALE = "Out of date: the figures below are from before your latest labels.";

const panel = (title, ...content) => h("div.panel", h("h2", title), content);
const auditButton = () => button("Label audit rows", () => labelOnly("audit"));

export function progressScreen() {
  const again = () => act("learn");
  const screen = h(
    "section.progress",
    live(
      "div",
      ({ table }) =>
        table?.labeller && [
          table.labeller.labelled || table.labeller.hasDrafts,
          table.figures?.advice,
          table.figures?.isStale,
        ],
      ([labelled, advice, isStale]) =>
        labelled
          ? [
              h("h1", "Is it time to stop?"),
              h("p.lead", isStale ? STALE : (advice ?? "The first figures are on their way.")),
            ]
          : empty(
              "No label yet",
              "Label a few rows. This screen then says how good the model is, and when to stop.",
              h("a.button.primary", { href: "#label" }, "Label rows"),
            ),
    ),
    jobView("learn", "Learning", again),
    jobView("evaluate", "Bringing the figures up to date", again),
    live(
      "div.panels",
      ({ table }) =>
        (table?.labeller?.labelled || table?.labeller?.hasDrafts) && table.figures
          ? [table.figures, table.groups?.level, table.labeller.classes]
          : null,
      ([figures, groups, classes]) =>
        figures.job?.curve
          ? [drawJob(figures.job), panel("Finds against rows read", drawFinds(figures.job.curve))]
          : [
              h(
                "div.stack",
                figures.job && drawJob(figures.job),
                drawAccuracy(figures),
                drawShares(figures),
                drawClasses(figures, classes),
              ),
              h("div.stack", drawAccepted(figures), drawGroups(groups), !figures.job && drawSuspects(figures)),
            ],
    ),
  );
  watch(
    ({ table }) => table?.figures?.isStale,
    (isStale) => screen.classList.toggle("stale", isStale === true),
  );
  return screen;
}

/** How far a search has come, or how good the drafts are. */
function drawJob({ headline, sentences, confusions }) {
  return panel(
    [headline[0], h("span.soft", headline[1])],
    sentences.map((sentence) => h("p", sentence)),
    confusions?.data.length > 0 && table(".figures.wordy", confusions.columns.map(capital), confusions.data),
  );
}

/** `curve` has pairs of the rows read and the finds so far. */
function drawFinds(curve) {
  const [[firstRead], [read, found]] = [curve[0], curve.at(-1)];
  const shape = (tag, attributes) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const pair of Object.entries(attributes)) node.setAttribute(...pair);
    return node;
  };
  const chart = shape("svg", {
    viewBox: `${firstRead} 0 ${read - firstRead || 1} ${found || 1}`,
    preserveAspectRatio: "none",
  });
  chart.append(
    shape("path", { d: curve.map(([x, y], at) => (at ? `H${x}V${found - y}` : `M${x},${found - y}`)).join("") }),
  );
  return h(
    "div.finds",
    { role: "img", "aria-label": `${counted(found, "find")} in ${counted(read, "row")}` },
    h("span", counted(found, "find")),
    chart,
    h("p", h("span", number(firstRead)), h("span", `${counted(read, "row")} read`)),
  );
}

function drawAccuracy({ accuracy, curve, changed }) {
  if (!accuracy)
    return panel(
      "Accuracy",
      h("p.soft", "Unknown so far. It takes two classes, and more than one label of some class."),
    );
  const [[share, low, high], [text, lowText, highText]] = [accuracy.values, accuracy.texts];
  return panel(
    accuracy.audited ? "Accuracy on the unlabelled rows" : "Accuracy on your labels",
    h("p.figure", h("strong", text), ` 95% interval ${lowText} to ${highText}`),
    h(
      "div.interval",
      { "--share": share, "--low": low, "--high": high, "aria-hidden": true },
      h("span", "0%"),
      h("span", "100%"),
    ),
    h("p.soft", accuracy.remarks.join(" ")),
    curve.length > 1 &&
      table(
        ".figures",
        ["Labels", "Accuracy", ""],
        curve.map(([labels, right]) => [number(labels), percent(right), bar(right)]),
      ),
    changed &&
      h("p.soft", `The last ${counted(changed[0], "label")} changed ${percent(changed[1])} of the predictions.`),
    auditButton(),
  );
}

function drawShares({ shares }) {
  const interval = (share, low, high) =>
    low === null
      ? bar(share)
      : h("div.interval", { "--share": share, "--low": low, "--high": high, "aria-hidden": true });
  return panel(
    "Shares",
    h("p.soft", shares.remark),
    table(
      ".figures",
      ["Class", "Share", "95% interval", ""],
      shares.classes.map(([name, share, low, high]) => [
        classTag(name),
        percent(share),
        low === null ? "" : `${percent(low)} to ${percent(high)}`,
        interval(share, low, high),
      ]),
    ),
  );
}

function drawAccepted({ accepted }) {
  const verdict = ({ share, rows, needed, inReach }) => {
    if (!needed) return [`${counted(rows, "row")} (${percent(share)})`, bar(share)];
    return ["None", h("span.soft", inReach ? `needs about ${number(needed)} more audit rows` : "out of reach so far")];
  };
  return (
    accepted.length > 0 &&
    panel(
      "What can be accepted",
      h(
        "p.soft",
        "The share of the unlabelled rows whose predictions you can take unseen, if this many of them must be right.",
      ),
      table(
        ".figures",
        ["Must be right", "Accepted", ""],
        accepted.map((one) => [percent(one.level), ...verdict(one)]),
      ),
    )
  );
}

function drawClasses({ recall }, classes) {
  const found = new Map(
    recall.map(([name, right, tried]) => [
      name,
      tried ? [`${number(right)} of ${number(tried)}`, bar(right / tried)] : null,
    ]),
  );
  return panel(
    "Classes",
    table(
      ".figures",
      ["Class", "Labels", "Recall", ""],
      classes.map(([name, count]) => [classTag(name), number(count), ...(found.get(name) ?? ["", ""])]),
    ),
  );
}

function drawGroups(groups) {
  const unlabelled = groups?.filter((group) => group.isUnlabelled) ?? [];
  const line = ({ name, leaves }) =>
    h(
      "li",
      h("span", name),
      button("Label its rows", () => labelOnly(name, leaves), "", { "data-name": name }),
    );
  const note = !groups
    ? ["The groups are not ready yet. See ", h("a", { href: "#explore" }, "Explore"), "."]
    : unlabelled.length
      ? "Each may be a class that you have not met."
      : "None: every group under Explore has a label.";
  return panel("Groups with no label", h("p.soft", note), h("ul.lines", unlabelled.map(line)));
}

function drawSuspects({ suspects, typos }) {
  const merge = (old, name) => act("rename_class", { old, new: name, merge: true });
  return panel(
    "Labels that look wrong",
    h(
      "p.soft",
      suspects.length + typos.length
        ? "The other labels speak against these. They stay as they are until you change them."
        : "None so far.",
    ),
    h(
      "ul.lines",
      typos.map(([typo, meant]) =>
        h(
          "li",
          h("span", classTag(typo), " may be a typo for ", classTag(meant)),
          button("Merge them", () => merge(typo, meant), "", { "data-name": typo }),
        ),
      ),
      suspects.map(({ key, number: row, given, predicted, confidence }) =>
        h(
          "li",
          h(
            "span",
            `Row ${row} is `,
            labelTags(given),
            " but looks like ",
            labelTags(predicted),
            h("span.soft", ` (${percent(Math.min(confidence, 0.999))})`),
          ),
          button("Look", () => revisit([key]), "", { "data-name": key, "aria-label": `Look at row ${row}` }),
        ),
      ),
    ),
    suspects.length > 0 && button("List them all", () => showRows({ status: "suspect" })),
  );
}
