// The labelling screen, and its keys.

import { batch, proposedFor, SCREENFUL } from "./batch.js";
import { drawList, drawRow } from "./card.js";
import { classDialog, classNames, isMultilabel, labelTags } from "./classes.js";
import { button, counted, empty, fill, h, select } from "./dom.js";
import { statusOf } from "./job.js";
import { live, refresh, state, watch } from "./link.js";
import { classPicker } from "./picker.js";

const LEARNING = {
  running: h("span.dot", "The model is learning"),
  failed: h("a", { href: "#progress" }, "The model could not learn"),
};

const keyed = (text, key, onclick, more) =>
  h("button", { type: "button", onclick, "data-name": text, ...more }, text, h("kbd", { "aria-hidden": true }, key));

const draftsChecked = (figures) =>
  figures?.job?.confusions && { headline: figures.job.headline, advice: figures.advice, isStale: figures.isStale };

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
  // After a click no control keeps the focus, so that Enter takes the guess.
  const rest = () => screen.focus({ preventScroll: true });
  const picker = classPicker(
    (label, isNew) => batch.label(label, isNew),
    () => batch.idle(),
  );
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
        h("div.heading", h("h2", "Class"), button("Edit classes", edit, ".quiet")),
        h("div.finder", picker.input, h("kbd", { "aria-hidden": true }, "/")),
        picker.list,
        actions,
      ),
      live(
        "p.soft.job-state",
        ({ table }) => table?.search ?? draftsChecked(table?.figures),
        ({ headline, advice, isStale }) => [
          `${headline.join("")}. `,
          isStale ? "Your latest labels are not counted yet." : h("strong", advice),
        ],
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
    fill(list, sheet?.rows.length > 1 && drawList(sheet, cursor, (index) => batch.goTo(index)));
    fill(card, row ? drawRow(sheet, row) : sheet && drawEnd());
    fill(actions, drawActions(picker));
    const proposed = proposedFor(row);
    picker.show(proposed, JSON.stringify([row?.key, proposed]));
    if (!isNewRow) return;
    spoken.textContent = row ? `Row ${row.number}` : "";
    if (!screen.hidden && scrollY) scrollTo(0, 0);
    if (row && !classNames().length) picker.input.focus();
  }

  batch.onchange = draw;
  // The second click of a double click would be for the next row.
  actions.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
  addEventListener("keydown", (event) => screen.hidden || dialog.open || onKey(event, picker, edit, rest));
  dialog.addEventListener("close", rest);
  screen.addEventListener("show", () => {
    rest();
    const isCurrent = batch.sheet && batch.revision === state.table.labeller.revision;
    return isCurrent || batch.isBusy ? draw() : batch.start();
  });
  watch(
    ({ table }) => table?.labeller && table.edition,
    () => {
      Object.assign(batch, { sheet: null, only: null });
      if (state.table?.labeller && !screen.hidden) batch.start();
    },
  );
  watch(({ table }) => table && [table.labeller?.classes, table.canUndo], draw);
  watch(
    ({ table }) => table?.labeller && classNames(),
    (names) => names && batch.sheet && !screen.hidden && !batch.isBusy && batch.work(() => batch.renew()),
  );
  return screen;
}

function onKey(event, picker, edit, rest) {
  const { key, target } = event;
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || !key) return;
  if (target === picker.input && key === "Escape") return rest();
  const isArrow = key.startsWith("Arrow");
  if (target.matches("input, select") && !(target === picker.input && isArrow)) return;
  if (picker.press(event)) return event.preventDefault();
  const action = {
    enter: !target.matches("button, a") && picker.submit,
    "/": () => picker.input.focus(),
    s: () => batch.skip(),
    u: () => batch.undo(),
    a: batch.size > 1 && (() => batch.takeGuesses()),
    v: () => batch.start({ size: batch.size > 1 ? 1 : SCREENFUL }),
    r: edit,
    arrowdown: batch.sheet?.rows.length > 1 && (() => batch.goTo(batch.cursor + 1)),
    arrowup: batch.sheet?.rows.length > 1 && (() => batch.goTo(batch.cursor - 1)),
  }[key.toLowerCase()];
  if (!action) return /^[\p{L}\d]$/u.test(key) && picker.input.focus(); // Any other letter begins a name.
  event.preventDefault();
  if (!event.repeat || isArrow) action(); // A key that is held down labels one row.
}

function drawTools() {
  const size = (text, count) =>
    button(text, () => batch.start({ size: count }), "", { "aria-pressed": batch.size === count });
  const group = batch.only?.leaves ? [[batch.only, `Rows of ${batch.only.name}`]] : [];
  const kinds = [
    [
      null,
      state.table.labeller.sought ? `Likeliest “${state.table.labeller.sought}” first` : "Suggested and audit rows",
    ],
    ...(state.table.labeller.sought ? [] : [["audit", "Audit rows only"]]),
    ["skipped", "Skipped rows"],
    ...group,
  ];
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

const drawActions = (picker) => [
  isMultilabel() &&
    keyed("Save and go on", "Enter", picker.submit, { disabled: !batch.row, className: "primary whole" }),
  keyed("Skip", "S", () => batch.skip(), { disabled: !batch.row }),
  keyed("Undo", "U", () => batch.undo(), { disabled: !state.table.canUndo }),
  batch.size > 1 &&
    keyed(state.table.labeller.hasDrafts ? "Confirm all drafts" : "Take all guesses", "A", () => batch.takeGuesses(), {
      disabled: !batch.guessed.length,
    }),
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
    state.table.labeller.skipped > 0 && button("Label skipped rows", () => batch.start({ only: "skipped" })),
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
        label === null ? h("span.soft", "Skipped") : labelTags(label),
      ),
    ),
  ];
