// The classes: as the buttons and keys that label a row, and in the dialog that renames and merges them.

import { button, counted, fill, h, number, select } from "./dom.js";
import { takeStep } from "./history.js";
import { live, state } from "./link.js";

export const DIGITS = "1234567890";
const MOST_BUTTONS = 40;

const folded = (name) => name.toLowerCase().split(/\s+/).filter(Boolean).join(" ");
export const classNames = () => state.table.labeller.classes.map(([name]) => name);

export function classTag(name) {
  const color = state.colors[classNames().indexOf(name) % state.colors.length] ?? "gray";
  return h("span.tag", { "--color": color }, h("span", name));
}

/** The buttons, and a box in which to find a class or to type a new one. `pick` gets the name. */
export function classPicker(pick) {
  const input = h("input", {
    placeholder: "Find or add a class",
    "aria-label": "Find or add a class",
    maxLength: 100,
    autocomplete: "off",
  });
  const list = h("div.classes", { role: "group", "aria-label": "Classes" });
  let [guess, choices, cursor] = [null, [], 0];

  function choose(name) {
    input.value = "";
    draw();
    pick(name);
  }

  /** While typing, Enter takes the class of that very name, or else the first that begins so, or else a new one. */
  function draw() {
    const [typed, all] = [folded(input.value), state.table?.labeller?.classes ?? []];
    const rank = (name) => (folded(name) === typed ? 0 : folded(name).startsWith(typed) ? 1 : 3);
    choices = all
      .map(([name, count], place) => ({ name, count, key: DIGITS[place], rank: typed ? rank(name) : 0 }))
      .filter(({ name }) => folded(name).includes(typed));
    if (typed && choices.every((one) => one.rank)) choices.push({ name: input.value.trim(), rank: 2, isNew: true });
    choices = choices.sort((a, b) => a.rank - b.rank).filter(({ name }, at) => at < MOST_BUTTONS || name === guess);
    fill(
      list,
      choices.map(({ name, count, key, isNew }, at) => {
        const isNext = typed ? at === cursor : name === guess;
        return h(
          `button${isNext ? ".next" : ""}`,
          { type: "button", "data-name": name, onclick: () => choose(name) },
          h("kbd", { "aria-hidden": true }, isNew ? "+" : (key ?? "")),
          isNew ? h("span.new", `Add “${name}”`) : classTag(name),
          isNext && h("kbd", { "aria-hidden": true }, "Enter"),
          !isNew && h("span.count", { "aria-hidden": true }, number(count)),
        );
      }),
      all.length === 0 &&
        !typed &&
        h("p.soft", "No class yet. Type the name of this row's class above, and press Enter."),
    );
  }

  input.oninput = () => {
    cursor = 0;
    draw();
  };
  input.onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && !event.isComposing && input.value.trim()) choose(choices[cursor].name);
    else if (move && choices.length) cursor = (cursor + move + choices.length) % choices.length;
    else if (event.key === "Escape") Object.assign(input, { value: "" }).blur();
    else return;
    event.preventDefault();
    draw();
  };
  const show = (name) => {
    guess = name;
    draw();
  };
  return { input, list, show };
}

export function classDialog() {
  const [problem, added] = [
    h("div", { role: "alert" }),
    h("input", { placeholder: "A new class", "aria-label": "A new class", maxLength: 100 }),
  ];
  const attempt = (action, given) =>
    takeStep(action, given).then(
      () => fill(problem),
      (error) => fill(problem, h("div.notice.bad", h("p", error.message))),
    );
  const rename = (old, name) => attempt("rename_class", { old, new: name });

  function drawClass([name, count], place) {
    const others = classNames()
      .filter((other) => other !== name)
      .map((other) => [other, other]);
    const merge = button("Merge", null, "", {
      disabled: true,
      "data-name": `merge ${place}`,
      "aria-label": `Merge ${name}`,
    });
    const aim = (other) => Object.assign(merge, { disabled: other === null, onclick: () => rename(name, other) });
    const onchange = (event) => rename(name, event.target.value);
    return h(
      "li",
      h("input", {
        value: name,
        maxLength: 100,
        "aria-label": `Name of ${name}`,
        "data-name": `name ${place}`,
        onchange,
      }),
      h("span.soft", counted(count, "label")),
      select(`into ${place}`, [[null, "Merge into…"], ...others], null, aim, {
        "aria-label": `Class to merge ${name} into`,
      }),
      merge,
    );
  }

  const add = (event) => {
    event.preventDefault();
    if (added.value.trim()) attempt("add_class", { name: added.value }).then(() => event.target.reset());
  };
  const dialog = h(
    "dialog",
    { "aria-label": "Classes" },
    h(
      "div.heading",
      h("h2", "Classes"),
      button("Done", () => dialog.close(), ".primary"),
    ),
    h("p.soft", "Type over a name to rename its class. Undo takes back a new name or a merge, too."),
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
