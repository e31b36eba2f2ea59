// All rows: searched, filtered and sorted, with any label open to change.

import { classNames, isMultilabel, labelTags } from "./classes.js";
import { button, counted, empty, field, fill, h, number, percent, select } from "./dom.js";
import { revisit } from "./label.js";
import { act, announce, call, complain, live, state, watch } from "./link.js";
import { classPicker } from "./picker.js";

const SHOWN_GROUPS = 12;
const NO_FILTER = { text: "", status: null, label: null, group: null, confidence: null };
const STATUSES = [
  [null, "All"],
  ["labelled", "Labelled"],
  ["unlabelled", "Not labelled"],
  ["skipped", "Skipped"],
  ["suspect", "Look wrong"],
  ["audit", "Audit rows"],
];
const CONFIDENCES = [
  [null, "Any"],
  ...[0.5, 0.7, 0.9].map((most) => [[0, most], `Up to ${percent(most)}`]),
  ...[0.7, 0.9, 0.99].map((least) => [[least, 1], `From ${percent(least)}`]),
];

const query = { ...NO_FILTER, sort: "row", descending: false };
const [filters, spread, bar, body] = [h("div.contents"), h("div.spread"), h("div.selection"), h("div.panel.flush")];
const search = h("input", { type: "search", placeholder: "Words, “a phrase”, or a row's number" });
const screen = h("section.listing");
let page = null;
let selected = new Set(); // of keys; or "all", for every row that the query finds
let [isLoading, wantedStart] = [false, null];
let editor;

/** Other screens send people here. */
export function showRows(filter) {
  change({ ...NO_FILTER, ...filter });
  search.value = query.text;
  location.hash = "rows";
}

export function rowsScreen() {
  editor = labelEditor();
  search.oninput = () => change({ text: search.value.replace(/[“”]/g, '"') });
  const staleNote = live(
    "p.soft",
    ({ table }) => table?.figures?.isStale,
    (isStale) => isStale && "The guesses are from before your latest labels.",
  );
  fill(
    screen,
    h("h1.unseen", "Rows"),
    h("div.filters", { role: "search" }, field("Search", search), filters),
    spread,
    bar,
    body,
    staleNote,
    editor.dialog,
  );
  screen.addEventListener("show", () => load());
  watch(
    ({ table }) => table?.labeller && table.edition,
    () => {
      [page, search.value] = [null, ""];
      [spread, bar, body].forEach((box) => fill(box));
      change({ ...NO_FILTER, sort: "row", descending: false });
    },
  );
  watch(
    ({ table }) => table?.labeller && [classNames(), table.groups?.level.map(({ name }) => name)],
    (known) => {
      if (!known?.[0].includes(query.label)) query.label = null;
      if (!known?.[1]?.[query.group]) query.group = null;
      drawFilters();
      load();
    },
  );
  watch(
    ({ table }) => [table?.labeller?.revision, table?.figures?.revision],
    () => load(),
  );
  return screen;
}

function change(changes) {
  Object.assign(query, changes);
  selected = new Set();
  if (page) page.start = 0;
  load(0);
  drawFilters();
}

/** One request at a time. Of those that are asked for meanwhile, only the last is sent and drawn. */
async function load(start = wantedStart ?? page?.start ?? 0) {
  wantedStart = isLoading ? start : null;
  if (isLoading || screen.hidden || !state.table?.labeller) return;
  isLoading = true;
  const found = await call("find_rows", { query, start }).catch((error) => complain(error.message));
  isLoading = false;
  if (wantedStart !== null) return load();
  if (!found || !state.table?.labeller) return;
  [page, screen.dataset.search] = [found, query.text];
  draw();
}

function drawFilters() {
  if (!state.table?.labeller) return;
  const filter = (title, name, options) =>
    field(
      title,
      select(name, options, query[name], (value) => change({ [name]: value }), { "aria-label": title }),
    );
  fill(
    filters,
    filter("Show", "status", STATUSES),
    filter("Class", "label", [[null, "Any"], ...classNames().map((name) => [name, name])]),
    filter("Group", "group", [[null, "Any"], ...(state.table.groups?.level.map(({ name }, at) => [at, name]) ?? [])]),
    filter("Confidence of the guess", "confidence", CONFIDENCES),
  );
}

function draw() {
  const level = state.table.groups?.level ?? [];
  const isFiltered = Object.keys(NO_FILTER).some((name) => query[name] !== NO_FILTER[name]);
  const groups = [...page.groups.entries()].filter(([at, count]) => count && level[at]).sort((a, b) => b[1] - a[1]);
  const chip = ([group, count]) =>
    button([h("span.clipped", level[group].name), h("strong", number(count))], () => change({ group }), ".chip", {
      "data-name": `group ${group}`,
    });
  fill(
    spread,
    isFiltered && groups.length > 0 && [h("span.soft", "By group"), groups.slice(0, SHOWN_GROUPS).map(chip)],
    isFiltered && groups.length > SHOWN_GROUPS && h("span.soft", `and ${groups.length - SHOWN_GROUPS} more`),
  );
  drawBar(isFiltered);
  const scrolled = body.firstChild?.scrollLeft ?? 0;
  fill(body, page.found ? drawTable(level) : empty("No such row", "Use fewer words, or fewer filters."));
  body.firstChild.scrollLeft = scrolled;
}

function drawBar(isFiltered) {
  const { found, listed, start, pageSize } = page;
  const count = selected === "all" ? found : selected.size;
  const choose = (rows) => () => {
    selected = rows;
    draw();
  };
  const turn = (text, to) => button(text, () => load(to), "", { disabled: to < 0 || to >= found });
  const searched = listed < state.table.labeller.rows ? ` of the ${number(listed)} that fit into this view` : "";
  fill(
    bar,
    h(
      "p",
      { role: "status" },
      h("strong", counted(found, "row")),
      searched,
      count > 0 && `, ${number(count)} selected`,
    ),
    count > 0 &&
      button("Label the selection", () => editor.open(selected === "all" ? null : [...selected]), ".primary"),
    count < found && button(`Select all ${number(found)}`, choose("all"), ".quiet"),
    count > 0 && button("Select none", choose(new Set()), ".quiet"),
    isFiltered && button("Clear the filters", () => showRows({}), ".quiet"),
    found > pageSize &&
      h(
        "div.pages",
        h("span.soft", `${number(start + 1)} to ${number(Math.min(start + pageSize, found))}`),
        turn("Previous", start - pageSize),
        turn("Next", start + pageSize),
      ),
  );
}

function drawTable(level) {
  const isSelected = ({ key }) => selected === "all" || selected.has(key);
  const box = (name, rows) =>
    h("input", {
      type: "checkbox",
      checked: rows.every(isSelected),
      "aria-label": name,
      "data-name": name,
      onchange({ target }) {
        if (selected === "all") selected = new Set(page.rows.map(({ key }) => key));
        for (const { key } of rows) selected[target.checked ? "add" : "delete"](key);
        draw();
      },
    });
  const title = (text, sort) =>
    h(
      "th",
      { scope: "col", "aria-sort": query.sort === sort ? (query.descending ? "descending" : "ascending") : null },
      button(text, () => change({ sort, descending: query.sort === sort && !query.descending }), ".sorter", {
        "data-name": `sort ${sort}`,
      }),
    );
  const line = (row) =>
    h(
      "tr",
      h("td", box(`Select row ${row.number}`, [row])),
      h(
        "th",
        { scope: "row" },
        button(row.number, () => revisit([row.key]), ".quiet", { title: "Show the whole row" }),
      ),
      h(
        "td.given",
        button(drawLabel(row), () => editor.open([row.key], row), ".cell", {
          "data-name": `label ${row.key}`,
          "aria-label": `Label of row ${row.number}: ${row.label ?? "none yet"}`,
        }),
      ),
      h("td.soft", row.guess && percent(Math.min(row.guess[1], 0.999))),
      row.cells.map((cell, at) => h(page.columns[at].isLong ? "td.long" : "td", cell)),
      h("td.soft", level[row.group]?.name),
    );
  const titles = [
    h("td", box("Select this page", page.rows)),
    title("Row", "row"),
    title("Label", "label"),
    title("Confidence", "confidence"),
    page.columns.map(({ name, at }) => title(name, at)),
    title("Group", "group"),
  ];
  return h("div.scroller", h("table.all", h("thead", h("tr", titles)), h("tbody", page.rows.map(line))));
}

const drawLabel = ({ label, guess, draft, audit, isSkipped, suspect }) => [
  label !== null ? labelTags(label) : guess ? h("span.guess", labelTags(guess[0])) : h("span.blank", "Add a label"),
  draft && draft !== guess[0] && h("span.pill.warm", `draft: ${draft}`),
  isSkipped && h("span.pill", "Skipped"),
  audit && h("span.pill", "Audit"),
  suspect && h("span.pill.warm", `looks like ${suspect}`),
];

/** A dialog that labels the rows of some keys or, for null, all that the query finds. */
function labelEditor() {
  const [title, extra] = [h("h2"), h("div.stack")];
  const keep = h("input", { type: "checkbox" });
  let keys = null;
  const picker = classPicker(async (label, isNew) => {
    dialog.close();
    const done = await act("label_rows", { query, keys, label, is_new: isNew, add: keep.checked });
    if (!done) return;
    announce(done);
    selected = new Set();
    draw();
  });
  const dialog = h(
    "dialog.picker",
    { "aria-label": "Pick a class" },
    h(
      "div.heading",
      title,
      button("Cancel", () => dialog.close(), ".quiet"),
    ),
    h("div.finder", picker.input),
    picker.list,
    extra,
  );

  function open(chosen, row) {
    [keys, keep.checked] = [chosen, isMultilabel() && !row];
    title.textContent = row ? `Row ${row.number}` : counted(chosen?.length ?? page.found, "row");
    fill(
      extra,
      !row && h("p.soft", "Audit rows keep the labels that they have."),
      isMultilabel() && !row && h("label.check", keep, "Leave their other labels as they are"),
      isMultilabel() && button("Save", picker.submit, ".primary"),
    );
    picker.show(row?.label ?? row?.guess?.[0], Symbol());
    dialog.showModal();
    picker.focusForKeys();
  }

  return { dialog, open };
}
