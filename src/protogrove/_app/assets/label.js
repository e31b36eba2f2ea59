// The labelling screen, and its keys.

import { batch, SCREENFUL } from "./batch.js";
import { classDialog, classNames, classPicker, classTag, DIGITS } from "./classes.js";
import { button, counted, empty, fill, h, select } from "./dom.js";
import { canUndo } from "./history.js";
import { statusOf } from "./job.js";
import { live, refresh, state, watch } from "./link.js";
import { drawList, drawRow } from "./rows.js";

const LEARNING = {
  running: h("span.dot", "The model is learning"),
  failed: h("a", { href: "#progress" }, "The model could not learn"),
};

const keyed = (text, key, onclick, more) =>
  h("button", { type: "button", onclick, "data-name": text, ...more }, text, h("kbd", { "aria-hidden": true }, key));

/** Other screens send people here: to a group, to audit rows, or to rows that have a label. */
export function labelOnly(name, leaves) {
  batch.start({ only: leaves ? { name, leaves } : name });
  location.hash = "label";
}

export function revisit(keys) {
  batch.revisit(keys);
  location.hash = "label";
}

export function labelScreen() {
  const [tools, list, actions] = [h("div.tools"), h("div.panel.flush"), h("div.actions")];
  const card = h("div.panel.row");
  const spoken = h("p.unseen", { role: "status" });
  const dialog = classDialog();
  // After the mouse or the box was used, no control keeps the focus, so that Enter takes the guess.
  const rest = () => screen.focus({ preventScroll: true });
  const picker = classPicker((name) => {
    if (document.activeElement === picker.input) rest();
    batch.label(name);
  });
  const edit = () => {
    dialog.showModal();
    refresh();
  };
  const screen = h(
    "section.labelling",
    { tabIndex: -1, onclick: ({ detail, target }) => detail && target.closest("button") && rest() },
    h("h1.unseen", "Label"),
    tools,
    live(
      "span.soft.learning",
      (now) => statusOf(now, "learn"),
      (status) => LEARNING[status],
    ),
    h("div.stack.sheet", list, card),
    h(
      "aside",
      { "aria-label": "Pick a class" },
      h(
        "div.panel.picker",
        h("div.heading", h("h2", "Class"), button("Rename or merge", edit, ".quiet")),
        h("div.finder", picker.input, h("kbd", { "aria-hidden": true }, "/")),
        picker.list,
        actions,
      ),
      live("div.recent", ({ table }) => table?.labeller && [table.labeller.recent, table.labeller.classes], drawRecent),
    ),
    dialog,
    spoken,
  );

  function draw() {
    const { sheet, row, cursor } = batch;
    if (!state.table?.labeller || batch.isBusy) return;
    const isNewRow = spoken.textContent !== (row ? `Row ${row.number}` : "");
    fill(tools, drawTools());
    fill(list, sheet?.rows.length > 1 && drawList(sheet, cursor, (place) => batch.goTo(place)));
    fill(card, row ? drawRow(sheet, row) : sheet && drawEnd());
    fill(actions, drawActions());
    picker.show(row?.label === null ? row.guess?.[0] : row?.label);
    if (!isNewRow) return;
    spoken.textContent = row ? `Row ${row.number}` : "";
    if (!screen.hidden && scrollY) scrollTo(0, 0);
    if (row && !classNames().length) picker.input.focus();
  }

  batch.onchange = draw;
  addEventListener("step", draw);
  addEventListener("keydown", (event) => screen.hidden || dialog.open || onKey(event, picker.input, edit));
  dialog.addEventListener("close", rest);
  screen.addEventListener("show", () => {
    rest();
    return batch.sheet ? draw() : batch.start();
  });
  watch(
    ({ table }) => table?.labeller && table.edition,
    () => {
      Object.assign(batch, { sheet: null, only: null });
      if (state.table?.labeller && !screen.hidden) batch.start();
    },
  );
  watch(({ table }) => table?.labeller?.classes, draw);
  watch(
    ({ table }) => table?.labeller && classNames(),
    (names) => names && !batch.isBusy && batch.renew(),
  );
  return screen;
}

function onKey(event, input, edit) {
  const { key, target } = event;
  if (event.defaultPrevented || target.matches("input, select") || event.altKey) return;
  const next = batch.row?.label ?? batch.row?.guess?.[0];
  const digit = /^Digit\d$/.test(event.code) && key !== "/" ? event.code.at(-1) : key; // Some keyboards shift their digits.
  const named = DIGITS.includes(digit) && classNames()[DIGITS.indexOf(digit)];
  const actions =
    event.ctrlKey || event.metaKey
      ? { z: () => batch.undo() }
      : {
          [key.toLowerCase()]: named && (() => batch.label(named)),
          enter: !target.matches("button, a") && next && (() => batch.label(next)),
          "/": () => input.focus(),
          s: () => batch.skip(),
          u: () => batch.undo(),
          a: batch.size > 1 && (() => batch.takeGuesses()),
          v: () => batch.start({ size: batch.size > 1 ? 1 : SCREENFUL }),
          r: edit,
          arrowdown: batch.sheet?.rows.length > 1 && (() => batch.goTo(batch.cursor + 1)),
          arrowup: batch.sheet?.rows.length > 1 && (() => batch.goTo(batch.cursor - 1)),
        };
  const action = actions[key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) action(); // A key that is held down labels one row.
}

function drawTools() {
  const size = (text, count) =>
    button(text, () => batch.start({ size: count }), "", { "aria-pressed": batch.size === count });
  const group = batch.only?.leaves ? [[batch.only, `Rows of ${batch.only.name}`]] : [];
  const kinds = [[null, "Suggested and audit rows"], ["audit", "Audit rows only"], ...group];
  const { audited, skipped } = state.table.labeller;
  return [
    h(
      "div.segments",
      { role: "group", "aria-label": "Rows at a time" },
      size("One row", 1),
      size("A screenful", SCREENFUL),
    ),
    select(
      "only",
      kinds,
      batch.only,
      (only) => {
        document.activeElement.blur();
        batch.start({ only });
      },
      { "aria-label": "Which rows to label" },
    ),
    h(
      "span.soft",
      [audited && counted(audited, "audit label"), skipped && `${skipped} skipped`].filter(Boolean).join(" · "),
    ),
  ];
}

const drawActions = () => [
  keyed("Skip", "S", () => batch.skip(), { disabled: !batch.row }),
  keyed("Undo", "U", () => batch.undo(), { disabled: !canUndo() }),
  batch.size > 1 && keyed("Take all guesses", "A", () => batch.takeGuesses(), { disabled: !batch.guessed.length }),
];

function drawEnd() {
  if (batch.only)
    return empty(
      "No such row is left",
      "All of them have an answer.",
      button("Label other rows", () => batch.start({ only: null }), ".primary"),
    );
  return empty(
    "No row is left to label",
    "Every row on offer has a label or was skipped. To label the table afresh, name another column of labels under Table.",
    h("a.button", { href: "#progress" }, "Check the labels"),
    h("a.button.primary", { href: "#export" }, "Export"),
  );
}

const drawRecent = ([recent]) =>
  recent.length > 0 && [
    h("h2", "Last saved"),
    recent.map(({ key, number, label }) =>
      h(
        "button.quiet",
        { type: "button", "data-name": key, onclick: () => batch.revisit([key]) },
        h("span.soft", `Row ${number}`),
        label === null ? h("span.soft", "Skipped") : classTag(label),
      ),
    ),
  ];
