// The frame of the page: which screen shows, and the notices above it.

import { batch } from "./batch.js";
import { button, counted, empty, h } from "./dom.js";
import { exploreScreen } from "./explore.js";
import { exportScreen } from "./export.js";
import { jobView } from "./job.js";
import { labelScreen } from "./label.js";
import { act, live, poll, refresh, state, watch } from "./link.js";
import { acceptDrops, openScreen } from "./open.js";
import { progressScreen } from "./progress.js";
import { rowsScreen } from "./rows.js";
import { tableScreen } from "./table.js";

const NAMED_ROWS = 8;

const waitingScreen = () =>
  h(
    "section.narrow",
    jobView("read", "Reading the table", () => act("read")),
    empty(
      "The table has not been read yet",
      "This screen opens as soon as it is. If it cannot be read, change the options under Table.",
      h("a.button", { href: "#table" }, "Go to Table"),
    ),
  );

const screens = {
  open: openScreen(),
  waiting: waitingScreen(),
  table: tableScreen(),
  explore: exploreScreen(),
  rows: rowsScreen(),
  label: labelScreen(),
  progress: progressScreen(),
  export: exportScreen(),
};

/** Someone who has begun to label comes back to that. */
function wanted() {
  if (!location.hash && state.table?.labeller)
    history.replaceState(null, "", state.table.labeller.recent.length ? "#label" : "#table");
  const name = location.hash.slice(1);
  return Object.hasOwn(screens, name) ? name : "table";
}

function shown() {
  if (!state.table) return "open";
  return state.table.labeller || ["open", "table"].includes(wanted()) ? wanted() : "waiting";
}

function show([name, step]) {
  for (const [other, screen] of Object.entries(screens)) screen.hidden = other !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${step}` ? "page" : null;
  screens[name].dispatchEvent(new Event("show"));
}

function drawNotices([hasChanged, lost, nearest]) {
  const rows = lost.slice(0, NAMED_ROWS).join(", ") + (lost.length > NAMED_ROWS ? ", …" : "");
  return [
    nearest &&
      h(
        "div.notice",
        h(
          "p",
          `The table has no column “${nearest[0]}”, so the labels go into a new one. Did you mean “${nearest[1]}”?`,
        ),
        button(`Use “${nearest[1]}”`, () => act("set_option", { name: "target", value: nearest[1] })),
      ),
    hasChanged &&
      h(
        "div.notice",
        h("p", "The file has changed since it was read. Labels stay with their rows."),
        button("Read it again", () => act("read")),
      ),
    lost.length > 0 &&
      h(
        "div.notice",
        h(
          "p",
          `${counted(lost.length, "labelled row has", "labelled rows have")} been changed or removed in the file (formerly ${rows}). ` +
            "Such labels are set aside, and count again if their rows come back.",
        ),
      ),
  ];
}

function drawHistory([canUndo, canRedo]) {
  const control = (sign, name, keys, isPossible) =>
    button(sign, () => batch.undo(name === "Redo"), ".quiet", {
      disabled: !isPossible,
      "aria-label": name,
      title: `${name} (${keys})`,
    });
  return [control("↶", "Undo", "Ctrl-Z", canUndo), control("↷", "Redo", "Ctrl-Shift-Z", canRedo)];
}

/** In a box that holds text, these keys are the browser's. */
function onHistoryKey(event) {
  const [key, { target }] = [event.key?.toLowerCase(), event];
  const isTyping = target.matches?.("input:not([type=checkbox])") && target.value;
  if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key) || isTyping) return;
  event.preventDefault();
  if (!event.repeat) batch.undo(key === "y" || event.shiftKey);
}

function drawTitle([title, rows]) {
  document.title = title ? `${title} · protogrove` : "protogrove";
  document.querySelector("nav").hidden = !title;
  document.querySelector("#title").replaceChildren(title ?? "protogrove", rows ? h("small", counted(rows, "row")) : "");
}

for (const screen of Object.values(screens)) screen.hidden = true;
document.querySelector("main").append(...Object.values(screens));
document
  .querySelector("#notices")
  .append(
    live(
      "div",
      ({ table }) =>
        table && [table.fileHasChanged, table.labeller?.lost ?? [], !table.labeller?.labelled && table.nearestColumn],
      drawNotices,
    ),
  );
document
  .querySelector("#history")
  .append(live("div", ({ table }) => table && [table.canUndo, table.canRedo], drawHistory));
addEventListener("keydown", onHistoryKey);
watch(({ table }) => [table?.title, table?.labeller?.rows], drawTitle);
watch(
  ({ table }) => table?.labeller?.labelled,
  (count) => {
    document.querySelector("#saved").textContent = count ? `${counted(count, "label")} saved` : "";
  },
);
watch(() => [shown(), wanted()], show);
addEventListener("hashchange", () => state && refresh());
acceptDrops();
poll();
