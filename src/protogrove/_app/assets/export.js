// Taking the work away: the labelled table, a table to go on with, or the groups.

import { button, field, h, select } from "./dom.js";
import { jobView, statusOf } from "./job.js";
import { act, live } from "./link.js";

const FORMATS = [
  ["xlsx", "Excel (xlsx)"],
  ["csv", "CSV"],
];
const LEVELS = [[null, "Do not mark"], ...[80, 90, 95, 99].map((level) => [level / 100, `at ${level}% accuracy`])];
const FILES = {
  profile: "Profile",
  shares: "Shares",
  labels: "Table",
  "to-label": "Table",
  report: "Report",
  model: "Model",
};

export function exportScreen() {
  return h(
    "section.narrow",
    h("h1", "Export"),
    live(
      "p.lead",
      ({ table }) => table?.folder,
      (folder) => ["Each export is also kept in the folder ", h("code", folder), "."],
    ),
    h(
      "div.stack",
      offer(
        "labelled",
        "The labelled table",
        "Every row with your label or the model's, and its confidence. With the model, for new rows, and a report on it.",
        ({ labeller }) => !labeller.labelled && "Label a few rows first.",
      ),
      offer(
        "groups",
        "The groups",
        "Every row with its group, at the level and with the names that you chose under Explore. With the model and the report.",
        ({ groups }) => !groups && "The groups have not been found yet. See Explore.",
      ),
      offer(
        "to-label",
        "A table to go on with",
        [
          "Your labels so far, with the next rows to label on top. Fill it in as a spreadsheet, then open it here or give it to ",
          h("code", "protogrove label"),
          " or ",
          h("code", "protogrove suggest"),
          ".",
        ],
        ({ labeller }) => labeller.labelled === labeller.rows && "Every row has a label.",
      ),
    ),
  );
}

/** `obstacle` says why it cannot be made now, if it cannot. */
function offer(kind, title, about, obstacle) {
  const request = { kind, format: "xlsx", accept: null };
  const choice = (text, name, options) =>
    field(
      text,
      select(name, options, request[name], (value) => Object.assign(request, { [name]: value })),
    );
  const drawControls = ([why, isRunning]) =>
    why
      ? h("p.soft", why)
      : [
          choice("Format", "format", FORMATS),
          kind === "labelled" && choice("Mark what can be accepted", "accept", LEVELS),
          button("Export", () => act("export", request), ".primary", {
            disabled: isRunning,
            "aria-label": `Export ${title.toLowerCase()}`,
          }),
        ];
  const drawFile = (name) =>
    h(
      "a.button.file",
      { href: `exports/${kind}/${encodeURIComponent(name)}`, download: name },
      h("span.soft", `↓ ${FILES[name.split(".")[0]] ?? "Keep beside it"}`),
      name,
    );
  return h(
    "div.panel.offer",
    h("h2", title),
    h("p.soft", about),
    live(
      "div.actions",
      (state) => state.table?.labeller && [obstacle(state.table), statusOf(state, kind) === "running"],
      drawControls,
    ),
    jobView(kind, "The export"),
    live(
      "div",
      ({ table }) => table?.exports[kind],
      ({ files, summary, isStale }) =>
        isStale
          ? h(
              "div.notice",
              h("p", `Out of date: the files in the folder are from before your latest changes. They hold ${summary}`),
            )
          : [h("p.summary", summary), h("div.actions", files.map(drawFile))],
    ),
  );
}
