// The first screen: how the file and each of its columns were read, and ways to change that.

import { button, capital, counted, field, fill, h, select, table } from "./dom.js";
import { jobView, statusOf } from "./job.js";
import { act, call, live, state, watch } from "./link.js";

const PAGE = 100;
const ROLES = [
  ["auto", "Automatic"],
  ["use", "Use it anyway"],
  ["category", "Category"],
  ["text", "Free text"],
  ["ignore", "Leave out"],
  ["target", "The labels"],
  ["draft", "Draft labels"],
];
const KINDS = {
  ordinal: "Ordered category",
  choices: "Several choices",
  words: "Free text",
  sentences: "Free text",
  clock: "Time of day",
  flag: "Yes or no",
  "one-hot": "Category",
};
const LISTS = {
  sep: ["Separator", [",", "Comma"], [";", "Semicolon"], ["\t", "Tab"], ["|", "Bar"], [" ", "Space"]],
  decimal: ["Decimal mark", [".", "Point"], [",", "Comma"]],
  dates: ["Dates", ["day-first", "Day first"], ["month-first", "Month first"]],
  encoding: [
    "Encoding",
    ["utf-8", "UTF-8"],
    ["utf-16", "UTF-16"],
    ["cp1252", "Western"],
    ["cp1250", "Central European"],
    ["cp1251", "Cyrillic"],
    ["gb18030", "Chinese"],
    ["cp932", "Japanese"],
    ["cp949", "Korean"],
  ],
};

const AFTER_FAILURE = "Change how the file is read below, or open another file.";

const set = (name, value) => act("set_option", { name, value });

export function tableScreen() {
  const [columns, options, notes] = [h("div.panel.flush"), h("div.panel.options"), h("div.panel.notes")];
  let shownFolder = null;
  watch(
    ({ table }) => table && [table.edition, statusOf(state, "read")],
    async (now) => {
      // While the table is read again, what was on screen stays, so that the focus does too.
      if (!now || (now[1] === "running" && shownFolder === state.table.folder)) return;
      shownFolder = state.table.folder;
      const read = await call("columns").catch(() => null);
      if (!read) return;
      drawColumns(columns, read, PAGE);
      fill(options, drawOptions(read));
      fill(
        notes,
        read.notes.length > 0 && [
          h("h2", "Worth knowing"),
          h(
            "dl",
            read.notes.map(([title, text]) => [h("dt", title), h("dd", text)]),
          ),
        ],
      );
    },
  );
  return h(
    "section",
    live(
      "div.heading",
      ({ table }) => table && [table.title, table.labeller?.rows, table.labeller?.form],
      ([title, rows, form]) => [
        h("div", h("h1", title), h("p.lead", rows ? `${counted(rows, "row")} from ${form}.` : "")),
        h(
          "div.actions",
          h("a.button", { href: "#open" }, "Open another"),
          rows && [
            h("a.button", { href: "#explore" }, "Explore the groups"),
            h("a.button.primary", { href: "#label" }, "Label rows"),
          ],
        ),
      ],
    ),
    jobView("read", "Reading the table", () => act("read")),
    live(
      "p.soft.hint",
      (now) => statusOf(now, "read"),
      (status) => status === "failed" && AFTER_FAILURE,
    ),
    h("div.split", h("div", columns), h("div.stack", options, notes)),
  );
}

function drawColumns(box, read, count) {
  const { columns, options } = read;
  const everything = h("input", {
    type: "checkbox",
    checked: options.use !== "numeric",
    "data-name": "use",
    onchange: (event) => set("use", event.target.checked ? "all" : "numeric"),
  });
  const rows = columns.slice(0, count).map((column) => [
    h("strong", column.name),
    h("span.soft.clipped", column.examples.join(" · ")),
    verdict(column),
    select(`role ${column.name}`, ROLES, column.role, (role) => act("set_role", { column: column.name, role }), {
      "aria-label": `Read ${column.name} as`,
    }),
  ]);
  fill(
    box,
    columns.length > 0 && [
      h(
        "div.heading",
        h("h2", counted(columns.length, "column")),
        h("label.check", everything, "Use categories and dates too"),
      ),
      table(".columns", ["Column", "Examples", "Read as", "Change"], rows),
      columns.length > count && button("Show more columns", () => drawColumns(box, read, 4 * count), ".quiet"),
    ],
  );
}

function verdict({ role, kind, leftOut }) {
  if (role === "target") return h("span.pill.accent", "Labels");
  if (role === "draft") return h("span.pill.accent", "Drafts");
  if (kind) return h("span.pill", KINDS[kind] ?? capital(kind));
  return leftOut && h("span.soft", `Left out: ${leftOut}`);
}

function drawOptions({ options, areChanged }) {
  const typed = (name, title, value, placeholder, read, more = {}) =>
    field(
      title,
      h("input", {
        value: value ?? "",
        placeholder,
        "data-name": name,
        onchange: (event) => set(name, read(event.target.value.trim())),
        ...more,
      }),
    );
  const listed = ([name, [title, ...choices]]) => {
    const isOther = options[name] !== null && !choices.some(([value]) => value === options[name]);
    const all = [[null, "Automatic"], ...choices, ...(isOther ? [[options[name], options[name]]] : [])];
    return field(
      title,
      select(name, all, options[name], (value) => set(name, value)),
    );
  };
  return [
    h("h2", "How the file is read"),
    Object.entries(LISTS).map(listed),
    typed("header", "Header line (0: none)", options.header, "Automatic", (text) => (text ? Number(text) : null), {
      type: "number",
      min: 0,
    }),
    typed("sheet", "Sheet", options.sheet, "Automatic", (text) => text || null),
    typed("na", "Codes for missing", options.na.join("; "), "-999; unknown", (text) =>
      text.split(/\s*;\s*/).filter(Boolean),
    ),
    typed(
      "target",
      "Column of labels",
      options.target,
      state.table.labeller?.target ?? "label",
      (text) => text || null,
    ),
    listed(["labels", ["Labels a row", ["one", "One"], ["several", "Several"]]]),
    typed("find", "Class to find", options.find, "A rare class", (text) => text || null),
    areChanged && button("Reset all my changes", () => act("read", { reset: true }), ".quiet"),
  ];
}
