// The classes: as colored tags, and in the dialog that adds, renames, merges and deletes them.

import { button, counted, fill, h, select } from "./dom.js";
import { call, live, state } from "./link.js";

export const classNames = () => state.table.labeller.classes.map(([name]) => name);
export const isMultilabel = () => state.table.labeller.multilabel;

/** With several labels a row, a label is a cell such as "food; service", "none" or "food; ?". */
export const classesIn = (label) =>
  isMultilabel() ? label.split("; ").filter((name) => !["none", "?"].includes(name)) : [label];

export function classTag(name) {
  const slot = state.table.labeller.classes.find(([own]) => own === name)?.[2];
  return h("span.tag", { "--color": state.colors[slot % state.colors.length] ?? "gray" }, h("span", name));
}

export function labelTags(label) {
  const tags = classesIn(label).map(classTag);
  const isPartial = isMultilabel() && label.endsWith("?");
  return h("span.tags", tags, isPartial ? h("span.soft", "perhaps more") : !tags.length && h("span.blank", "none"));
}

export function classDialog() {
  const problem = h("div", { role: "alert" });
  const added = h("input", { placeholder: "A new class", "aria-label": "A new class", maxLength: 100 });
  const refuse = (error) => fill(problem, h("div.notice.bad", h("p", error.message)));
  const attempt = (action, given, otherwise = refuse) => call(action, given).then(() => fill(problem), otherwise);
  const merge = (old, name) => attempt("rename_class", { old, new: name, merge: true });

  function rename(old, input) {
    const name = input.value;
    attempt("rename_class", { old, new: name }, (error) => {
      input.value = old;
      if (!error.isConflict) return refuse(error);
      const keep = button("Keep both", () => fill(problem));
      const question = h("p", `${error.message} Merge “${old}” into it?`);
      fill(
        problem,
        h(
          "div.notice",
          question,
          button("Merge them", () => merge(old, name)),
          keep,
        ),
      );
      keep.focus();
    });
  }

  function drawClass([name, count, slot]) {
    const others = classNames().filter((other) => other !== name);
    const go = button("Merge", null, "", {
      disabled: true,
      "data-name": `merge ${slot}`,
      "aria-label": `Merge ${name}`,
    });
    const aim = (other) => Object.assign(go, { disabled: other === null, onclick: () => merge(name, other) });
    const input = h("input", {
      value: name,
      maxLength: 100,
      "aria-label": `Name of ${name}`,
      "data-name": `name ${slot}`,
      onchange: () => input.value !== name && rename(name, input),
      onkeydown: (event) => {
        if (event.key !== "Escape" || input.value === name) return;
        input.value = name;
        event.preventDefault();
      },
    });
    const targets = [[null, "Merge into…"], ...others.map((other) => [other, other])];
    return h(
      "li",
      input,
      h("span.soft", counted(count, "label")),
      count
        ? [select(`into ${slot}`, targets, null, aim, { "aria-label": `Class to merge ${name} into` }), go]
        : [
            h("span"),
            button("Delete", () => attempt("delete_class", { name }), "", { "aria-label": `Delete ${name}` }),
          ],
    );
  }

  const add = (event) => {
    event.preventDefault();
    if (added.value.trim()) attempt("add_class", { name: added.value });
    added.value = "";
  };
  const dialog = h(
    "dialog.editor",
    { "aria-label": "Classes", onclose: () => fill(problem) },
    h(
      "div.heading",
      h("h2", "Classes"),
      button("Done", () => dialog.close(), ".primary"),
    ),
    h("p.soft", "Type over a name to rename its class. Every change here can be undone."),
    problem,
    live(
      "ul",
      ({ table }) => (dialog.open ? table?.labeller?.classes : null),
      (classes) => classes.map(drawClass),
    ),
    h("form", { onsubmit: add }, added, h("button", "Add")),
  );
  return dialog;
}
