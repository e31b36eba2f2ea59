// When to stop: the accuracy, what can be accepted, groups with no label, and labels that look wrong.

import { classTag } from "./classes.js";
import { bar, button, counted, empty, h, number, percent, table } from "./dom.js";
import { takeStep } from "./history.js";
import { jobView } from "./job.js";
import { labelOnly, revisit } from "./label.js";
import { act, complain, live } from "./link.js";

const panel = (title, ...content) => h("div.panel", h("h2", title), content);
const auditButton = () => button("Label audit rows", () => labelOnly("audit"));

export function progressScreen() {
  const again = () => act("learn");
  return h(
    "section.progress",
    live(
      "div",
      ({ table }) => table?.labeller && [table.labeller.labelled, table.figures?.advice],
      ([labelled, advice]) =>
        labelled
          ? [h("h1", "Is it time to stop?"), h("p.lead", advice ?? "The first figures are on their way.")]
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
        table?.labeller?.labelled && table.figures
          ? [table.figures, table.groups?.level, table.labeller.classes]
          : null,
      ([figures, groups, classes]) => [
        h("div.stack", drawAccuracy(figures), drawShares(figures), drawClasses(figures, classes)),
        h("div.stack", drawAccepted(figures), drawGroups(groups), drawDoubts(figures)),
      ],
    ),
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
  const verdict = ({ share, needed, inReach }) => {
    if (!needed) return [percent(share), bar(share)];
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
      ["Class", "Labels", "Found again", ""],
      classes.map(([name, count]) => [classTag(name), number(count), ...(found.get(name) ?? ["", ""])]),
    ),
  );
}

function drawGroups(groups) {
  const unreached = groups?.filter((group) => group.isUnreached) ?? [];
  const line = ({ name, leaves }) =>
    h(
      "li",
      h("span", name),
      button("Label its rows", () => labelOnly(name, leaves), "", { "data-name": name }),
    );
  const note = !groups
    ? ["The groups have not been found yet. See ", h("a", { href: "#explore" }, "Explore"), "."]
    : unreached.length
      ? "Each may be a class that you have not met."
      : "None: every group under Explore has a label.";
  return panel("Groups with no label", h("p.soft", note), h("ul.lines", unreached.map(line)));
}

function drawDoubts({ suspects, slips }) {
  const merge = (old, name) => takeStep("rename_class", { old, new: name }).catch((error) => complain(error.message));
  return panel(
    "Labels that look wrong",
    h(
      "p.soft",
      suspects.length + slips.length
        ? "The other labels speak against these. They stay as they are until you change them."
        : "None so far.",
    ),
    h(
      "ul.lines",
      slips.map(([slip, meant]) =>
        h(
          "li",
          h("span", classTag(slip), " may be a typing slip of ", classTag(meant)),
          button("Merge them", () => merge(slip, meant), "", { "data-name": slip }),
        ),
      ),
      suspects.map(({ key, number: row, given, predicted, confidence }) =>
        h(
          "li",
          h(
            "span",
            `Row ${row} is `,
            classTag(given),
            " but looks like ",
            classTag(predicted),
            h("span.soft", ` (${percent(Math.min(confidence, 0.999))})`),
          ),
          button("Look", () => revisit([key]), "", { "data-name": key, "aria-label": `Look at row ${row}` }),
        ),
      ),
    ),
  );
}
