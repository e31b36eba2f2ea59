// The report in a frame, and beside it the groups of its present level, to be named.

import { button, counted, fill, h } from "./dom.js";
import { jobView } from "./job.js";
import { labelOnly } from "./label.js";
import { act, state, watch } from "./link.js";

const same = (leaves, others) => leaves.length === others.length && leaves.every((leaf) => others.includes(leaf));

export function exploreScreen() {
  const [holder, list, known] = [h("div.frame"), h("ul.groups"), h("datalist", { id: "group-names" })];
  const both = h(
    "div.explorer",
    holder,
    h(
      "aside",
      { "aria-label": "Names of the groups" },
      h("h2", "Name the groups"),
      h(
        "p.soft",
        "Choose a level with the report's slider. The level and your names are saved, and go into the export.",
      ),
      list,
      known,
    ),
  );
  const screen = h(
    "section.wide",
    jobView("explore", "Finding the groups", () => act("explore")),
    both,
  );
  let [frame, view] = [null, null];

  /** The empty names take back those that were cleared. A frame in a sandbox has no origin to name. */
  function tell(more) {
    const names = [...view.groups.map(({ leaves }) => ({ leaves, name: "" })), ...state.table.groups.names];
    frame.contentWindow.postMessage({ type: "protogrove:show", names, ...more }, "*");
  }

  /** Only once it is on screen, since the report measures itself. */
  function load() {
    if (frame || screen.hidden || !state.table.groups) return;
    frame = h("iframe", {
      src: "report",
      title: "The report on the groups",
      sandbox: "allow-scripts allow-downloads allow-modals",
    });
    fill(holder, frame);
  }

  addEventListener("message", ({ source, data }) => {
    if (!frame || source !== frame.contentWindow || data.type !== "protogrove:view") return;
    const [before, saved] = [view, state.table.groups.level.length];
    view = data;
    if (!before) tell({ level: saved });
    else if (view.level !== before.level) chooseLevel(view);
    if (view.level !== before?.level) fill(list, view.groups.map(drawGroup));
    view.groups.forEach(({ leaves }, at) =>
      list.children[at].classList.toggle("chosen", same(leaves, view.chosen?.leaves ?? [])),
    );
  });
  watch(
    ({ table }) => table?.groups && [table.edition, table.groups.tree],
    (tree) => {
      [frame, view] = [null, null];
      both.hidden = !tree;
      [holder, list].forEach((box) => fill(box));
      if (tree) load();
    },
  );
  watch(
    ({ table }) => table?.groups?.names,
    () => view && tell(),
  );
  watch(
    ({ table }) => table?.groups?.everUsed,
    (names) =>
      fill(
        known,
        names?.map((value) => h("option", { value })),
      ),
  );
  screen.addEventListener("show", load);
  return screen;
}

/** One after the other, so that the slider's last stop is the one that is kept. */
let choosing = Promise.resolve();
function chooseLevel({ groups }) {
  choosing = choosing.then(() => act("choose_level", { groups }));
}

function drawGroup({ name, rows, leaves }) {
  const given = () => state.table.groups.names.find((group) => same(group.leaves, leaves))?.name ?? "";
  const note = h("span.good", { role: "status" });
  const input = h("input", {
    value: given(),
    placeholder: "Give it a name",
    maxLength: 100,
    list: "group-names",
    "aria-label": `Name of ${name}`,
  });
  input.oninput = () => fill(note);
  input.onchange = async () =>
    fill(note, (await act("name_group", { leaves, name: input.value })) !== undefined && "Saved");
  return h(
    "li",
    h("p", h("strong", name), h("span.soft", counted(Math.round(rows), "row")), note),
    input,
    button("Label", () => labelOnly(given() || name, leaves), "", { "aria-label": `Label rows of ${name}` }),
  );
}
