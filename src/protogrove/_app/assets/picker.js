// Choosing a row's class, or its several labels: by a button, by a digit, or by typing a name.

import { classesIn, classNames, classTag, isMultilabel } from "./classes.js";
import { fill, h, number } from "./dom.js";
import { act, state } from "./link.js";

const DIGITS = "1234567890";
// How well a name fits what was typed. Enter takes none from ANOTHER_NUMBER on by itself.
const [SAME, START, WORD_STARTS, INSIDE, ANOTHER_NUMBER] = [0, 1, 2, 3, 4];

const wordsOf = (name) =>
  name
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .split(/[\s_]+|(?<=\p{L})-(?=\p{L})/u)
    .filter(Boolean);

/** Undefined if the name does not hold what was typed. */
function fit(name, typed) {
  const [own, words] = [wordsOf(name), wordsOf(typed)];
  const [whole, part] = [own.join(" "), words.join(" ")];
  if (whole === part) return SAME;
  if (!words.every((word) => whole.includes(word))) return undefined;
  if (!(part.match(/\d+/g) ?? []).every((digits) => whole.match(/\d+/g).includes(digits))) return ANOTHER_NUMBER;
  if (whole.startsWith(part)) return START;
  return words.every((word) => own.some((one) => one.startsWith(word))) ? WORD_STARTS : INSIDE;
}

/** By class, its digit key. A class such as "3" has that key; beside one such as "10", digits are typed. */
function digitKeys() {
  const names = classNames();
  if (names.some((name) => /^\d\d+$/.test(name))) return new Map();
  const keyOf = (name, slot) => (/^\d$/.test(name) ? name : !names.includes(DIGITS[slot]) && DIGITS[slot]);
  return new Map(state.table.labeller.classes.map(([name, , slot]) => [name, keyOf(name, slot)]));
}

/** `pick` gets the label, and whether it is a new class. `ready` resolves when it can take one. */
export function classPicker(pick, ready = async () => {}) {
  const input = h("input", {
    placeholder: "Find or add a class",
    "aria-label": "Find or add a class",
    maxLength: 100,
    autocomplete: "off",
  });
  const list = h("div.classes", { role: "group", "aria-label": "Classes" });
  let [proposed, subject, ticked] = [null, null, new Set()];
  let cursor = null; // the line that the arrows, or a first Enter, have marked
  // The box keeps the focus for another name. Until that is begun, digits are still keys.
  let takesKeys = false;

  /** The lines for a text, and the index of the one that Enter takes, or -1. */
  function choicesFor(typed) {
    const all = state.table?.labeller?.classes.map(([name, count]) => ({ name, count })) ?? [];
    if (!typed) return [all, -1];
    const lines = all
      .map((one) => ({ ...one, rank: fit(one.name, typed) }))
      .filter(({ rank }) => rank !== undefined)
      .sort((a, b) => a.rank - b.rank || (b.name === typed) - (a.name === typed) || b.count - a.count);
    const best = lines[0]?.rank < ANOTHER_NUMBER || !all.length ? 0 : -1;
    return [lines[0]?.rank === SAME ? lines : [...lines, { name: typed, isNew: true }], best];
  }

  function clear() {
    [input.value, cursor, takesKeys] = ["", null, true];
    draw();
  }

  async function choose({ name, isNew = false }) {
    if (!isMultilabel()) return pick(name, isNew);
    if (isNew && (await act("add_class", { name })) === undefined) return;
    const own = isNew ? choicesFor(name)[0][0].name : name;
    if (!ticked.delete(own)) ticked.add(own);
    draw();
  }

  /** Take the ticked labels, or the proposed class. */
  function submit() {
    const labels = classNames().filter((name) => ticked.has(name));
    if (isMultilabel()) pick(labels.join("; ") || "none", false);
    else if (proposed) pick(proposed, false);
  }

  /** Whether the key was the digit of a class. Some keyboards shift their digits. */
  function press({ key, code, repeat }) {
    const digit = /^Digit\d$/.test(code) && key !== "/" ? code.at(-1) : key;
    const name = [...digitKeys()].find(([, own]) => own === digit)?.[0];
    if (name !== undefined && !repeat) choose({ name });
    return name !== undefined;
  }

  /** A new class takes Shift-Enter, or a second Enter. */
  async function enter(wantsNew) {
    const [typed, marked] = [input.value.trim(), cursor];
    const before = choicesFor(typed)[0][marked];
    clear();
    await ready();
    const [lines, best] = choicesFor(typed);
    const line = (wantsNew && lines.find(({ isNew }) => isNew)) || before || lines[best];
    if (line) return choose(line);
    if (!input.value) [input.value, cursor] = [typed, lines.length - 1];
    draw();
  }

  function draw() {
    if (!state.table?.labeller) return;
    const typed = input.value.trim();
    const [[lines, best], keys] = [choicesFor(typed), digitKeys()];
    const drawLine = (line, at) => {
      const { name, count, isNew } = line;
      const isNext = typed ? at === (cursor ?? best) : !isMultilabel() && name === proposed;
      const onclick = () => {
        clear();
        choose(line);
      };
      return h(
        `button${isNext ? ".next" : ""}`,
        {
          type: "button",
          "data-name": name,
          "aria-pressed": isMultilabel() && !isNew ? ticked.has(name) : null,
          onclick,
        },
        h("kbd", { "aria-hidden": true }, isNew ? "+" : keys.get(name) || ""),
        isNew ? h("span.new", `Add “${name}”`) : classTag(name),
        (isNext || isNew) && h("kbd", { "aria-hidden": true }, isNext ? "Enter" : "Shift Enter"),
        !isNew && h("span.count", { "aria-hidden": true }, number(count)),
      );
    };
    fill(list, lines.map(drawLine), !lines.length && h("p.soft", "No class yet. Type a name above, and press Enter."));
    const next = list.querySelector(".next");
    if (next && list.scrollHeight > list.clientHeight && (typed || !list.matches(":hover")))
      list.scrollTop = next.offsetTop - list.clientHeight / 2;
  }

  input.onfocus = input.onpointerdown = () => {
    takesKeys = false;
  };
  input.oninput = () => {
    cursor = null;
    draw();
  };
  input.onkeydown = (event) => {
    const { key, shiftKey, ctrlKey, metaKey, isComposing, repeat } = event;
    const [typed, move] = [input.value.trim(), { ArrowDown: 1, ArrowUp: -1 }[key]];
    if (isComposing || ctrlKey || metaKey) return;
    if (key === "Enter") repeat || (typed ? enter(shiftKey) : submit());
    else if (move && typed) {
      const [lines, best] = choicesFor(typed);
      cursor = (Math.max(cursor ?? best, -Math.max(move, 0)) + move + lines.length) % lines.length;
      draw();
    } else if (key === "Escape" && typed) clear();
    else if (key === "/" && !input.value) takesKeys = false;
    else if (input.value || !takesKeys || !press(event)) return;
    event.preventDefault();
  };
  // The second click of a double click would be for the next row.
  list.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);

  /** Propose a label. What was ticked stays while `about` is the same. */
  function show(label, about) {
    if (about !== subject) ticked = new Set(label ? classesIn(label) : []);
    [proposed, subject] = [label, about];
    draw();
  }

  /** Focus the box, in which digits pick classes until a name is begun. */
  function focusForKeys() {
    input.focus();
    clear();
  }

  return { input, list, show, submit, press, focusForKeys };
}
