// The groups of the present level, to be named and merged, and beside them the report in a frame.

import { button, counted, field, fill, h } from "./dom.js";
import { jobView } from "./job.js";
import { labelOnly } from "./label.js";
import { act, complain, live, state, watch } from "./link.js";
import { showRows } from "./rows.js";

const SLIDER_PAUSE = 250; // so that one drag is one step to undo

const idOf = (leaves) => leaves.toSorted((a, b) => a - b).join();
const givenName = (leaves) => state.table.groups?.names.find((one) => idOf(one.leaves) === idOf(leaves))?.name ?? "";

// The level that the slider has, until the server has it too.
let [unsaved, timer, saving] = [null, null, Promise.resolve()];

function saveLevel() {
  const groups = unsaved;
  clearTimeout(timer);
  if (groups)
    saving = saving.then(async () => {
      await act("choose_level", { groups: groups.map(({ name, alias, leaves }) => ({ name: alias ?? name, leaves })) });
      if (unsaved === groups) unsaved = null;
    });
  return saving;
}

export function exploreScreen() {
  const [holder, list, known] = [h("div.frame"), h("ul.groups"), h("datalist", { id: "group-names" })];
  const ticked = () => view.groups.filter((_, at) => list.children[at].querySelector("[type=checkbox]").checked);
  const merge = button("Merge the ticked groups", async () => {
    const parts = ticked().map(({ leaves }) => leaves);
    await saveLevel();
    act("merge_groups", { parts });
  });
  const toClasses = button("Turn groups into classes", async () => {
    await saveLevel();
    if ((await act("groups_to_classes")) !== undefined) location.hash = "label";
  });
  const naming = h(
    "div",
    { onchange: () => Object.assign(merge, { disabled: ticked().length < 2 }) },
    h("h2", "Name the groups"),
    h("p.soft", "The report's slider sets how many there are. The export has what you see here."),
    list,
    known,
    h("div.actions", merge, toClasses),
  );
  const screen = h(
    "section.wide.explorer",
    h("aside", { "aria-label": "The groups" }, naming, segmentsForm()),
    h(
      "div.report",
      jobView("explore", "Finding the groups", () => act("explore")),
      holder,
    ),
  );
  let [frame, view] = [null, null];

  /** The empty names take back those that were cleared. A frame in a sandbox has no origin to name. */
  function tell() {
    if (!view || !state.table?.groups) return;
    const { names, level, isShown } = state.table.groups;
    const cleared = view.groups.map(({ leaves }) => ({ leaves, name: "" }));
    const message = { type: "protogrove:show", names: [...cleared, ...names] };
    frame.contentWindow.postMessage(unsaved || !isShown ? message : { ...message, level: level.length }, "*");
  }

  /** Only once it is on screen, since the report measures itself. */
  function load() {
    if (frame || screen.hidden || !state.table.groups?.isShown) return;
    frame = h("iframe", {
      src: "report",
      title: "The report on the groups",
      sandbox: "allow-scripts allow-downloads allow-modals",
    });
    fill(holder, frame);
  }

  addEventListener("message", ({ source, data }) => {
    if (!frame || source !== frame.contentWindow || data.type !== "protogrove:view") return;
    const before = view;
    view = data;
    if (!before) tell();
    else if (view.level !== before.level && !view.isReply) {
      clearTimeout(timer);
      [unsaved, timer] = [view.groups, setTimeout(saveLevel, SLIDER_PAUSE)];
    }
    if (view.level !== before?.level) fill(list, view.groups.map(drawGroup));
    if (view.level !== before?.level) merge.disabled = true;
    naming.hidden = false;
    view.groups.forEach(({ leaves }, at) =>
      list.children[at].classList.toggle("chosen", idOf(leaves) === idOf(view.chosen?.leaves ?? [])),
    );
  });
  watch(
    ({ table }) => table?.groups?.isShown && [table.edition, table.groups.report],
    (report) => {
      [frame, view, unsaved, naming.hidden] = [null, null, null, true];
      [holder, list].forEach((box) => fill(box));
      if (report) load();
    },
  );
  watch(
    ({ table }) => table?.groups && [table.groups.names, table.groups.level.length],
    () => {
      tell();
      for (const line of list.children) line.dispatchEvent(new Event("renamed"));
    },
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
  addEventListener("hashchange", saveLevel);
  return screen;
}

function drawGroup({ name, alias, about, rows, leaves }) {
  // What is being typed outlasts a reload.
  const draft = `draft ${state.table.folder} ${state.table.groups.tree} ${idOf(leaves)}`;
  const note = h("span.good", { role: "status" });
  const input = h("input", {
    value: sessionStorage[draft] ?? givenName(leaves),
    placeholder: alias ?? "Give it a name",
    maxLength: 100,
    list: "group-names",
    "aria-label": `Name of ${name}`,
  });

  async function save() {
    const typed = input.value;
    if (!(draft in sessionStorage) || (await act("name_group", { leaves, name: typed })) === undefined) return;
    if (sessionStorage[draft] === typed) sessionStorage.removeItem(draft);
    fill(note, "Saved");
  }

  input.oninput = () => {
    sessionStorage[draft] = input.value;
    fill(note);
  };
  input.onblur = save;
  input.onkeydown = ({ key, isComposing }) => {
    if (key === "Escape") {
      sessionStorage.removeItem(draft);
      input.value = givenName(leaves);
    }
    if (key !== "Enter" || isComposing) return;
    const next = line.nextElementSibling?.querySelector("input");
    if (next) next.focus();
    else save();
  };
  const seeRows = async () => {
    await saveLevel();
    showRows({ group: state.table.groups.level.findIndex((group) => idOf(group.leaves) === idOf(leaves)) });
  };
  const line = h(
    "li",
    h("p", h("strong", name), h("span.soft", counted(Math.round(rows), "row")), note),
    about && h("p.about", about),
    input,
    h("input", { type: "checkbox", title: "Tick to merge", "aria-label": `Tick ${name} to merge it` }),
    button("Rows", seeRows, ".quiet", { "aria-label": `See the rows of ${name}` }),
    button("Label", () => labelOnly(givenName(leaves) || name, leaves), ".quiet", {
      "aria-label": `Label rows of ${name}`,
    }),
  );
  line.addEventListener("renamed", () => {
    if (!(draft in sessionStorage)) input.value = givenName(leaves);
  });
  save();
  return line;
}

/** The options of `cluster`: a number or a range of groups, a smallest size, and noise. */
function segmentsForm() {
  function submit(event) {
    event.preventDefault();
    const [count, size, noise] = event.target.elements;
    const ends = count.value
      .match(/^\s*(\d+)\s*(?:(?:[-–]|to)\s*(\d+)\s*)?$/)
      ?.slice(1)
      .filter(Boolean)
      .map(Number);
    if (count.value.trim() && !(ends?.[0] >= 1 && ends.at(-1) >= ends[0]))
      return complain("The number of groups is one such as 5, or a range such as 4-8.");
    const isShare = size.value.includes("%");
    const least = Number(size.value.replace("%", "").replace(",", isShare ? "." : "")) / (isShare ? 100 : 1);
    if (size.value.trim() && !(least > 0 && (least < 1 || (!isShare && Number.isInteger(least)))))
      return complain("The smallest size is a number of rows such as 50, or a share of them such as 3%.");
    act("set_segments", { n_clusters: ends?.[1] ? ends : ends?.[0], min_cluster_size: least, noise: noise.checked });
  }

  const draw = ([{ n_clusters: count, min_cluster_size: least, noise }]) =>
    h(
      "form",
      { onsubmit: submit },
      h("h2", "Ask for other groups"),
      field("Number of groups", h("input", { value: [count].flat().join("-"), placeholder: "5, or 4-8" })),
      field(
        "Smallest size",
        h("input", { value: least < 1 ? `${+(100 * least).toFixed(6)}%` : (least ?? ""), placeholder: "50, or 3%" }),
      ),
      h("label.check", h("input", { type: "checkbox", checked: noise }), "Set noise apart"),
      button("Find them", null, "", { type: "submit" }),
    );
  return live("div.segmenting", ({ table }) => table && [table.segments, table.folder], draw);
}
