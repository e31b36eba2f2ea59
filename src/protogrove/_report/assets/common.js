// Wording, elements and the tooltip. The user's text only ever enters the page through `.text()`.

export const data = JSON.parse(document.getElementById("data").textContent);

export const MUTED = "var(--muted)";
export const HEAT = "var(--heat)";
export const NAME_LENGTH = 40;

export const whole = d3.format(",.0f");
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const plural = (noun) => noun + (noun.endsWith("s") ? "es" : "s");
export const counted = (count, noun) => `${whole(count)} ${count === 1 ? noun : plural(noun)}`;
export const isPrinting = () => document.documentElement.classList.contains("printing");
export const variable = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

const WIDE = /[\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60\p{Emoji_Presentation}]/gu;

/** In Latin letters, of which an East Asian character is as wide as two. */
export const textWidth = (text) => text.replace(WIDE, "xx").length;

export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return d3.format(share < 0.01 || share > 0.99 ? ".1~%" : ".0%")(share);
}

/** Names of about `most` characters. Each keeps the place where it parts from the most similar. */
export function abridged(names, most = NAME_LENGTH) {
  const sorted = d3.sort(new Set(names));
  const alike = (name, other = "") => {
    let length = 0;
    while (length < name.length && name[length] === other[length]) length++;
    return length;
  };
  const start = (text, length) =>
    [...text].length > length
      ? `${[...text]
          .slice(0, length - 1)
          .join("")
          .trimEnd()}…`
      : text;
  const short = new Map(
    sorted.map((name, place) => {
      const fork = Math.max(alike(name, sorted[place - 1]), alike(name, sorted[place + 1]));
      if (name.length <= most || fork < most * 0.7) return [name, start(name, most)];
      const word = name.slice(0, fork).search(/[\p{L}\p{N}]{0,12}$/u);
      const end = start(name.slice(word), Math.ceil(most * 0.6));
      return [name, start(name.slice(0, word), Math.min(most - end.length, most / 2)) + end];
    }),
  );
  // Names that differ in several places may need all their words.
  const uses = d3.rollup(
    short.values(),
    (same) => same.length,
    (name) => name,
  );
  return names.map((name) => (uses.get(short.get(name)) > 1 ? name : short.get(name)));
}

/** Append an element, given as "tag.class", with some text. */
export function add(parent, what, text) {
  const [tag, ...classes] = what.split(".");
  const element = parent.append(tag).attr("class", classes.join(" ") || null);
  return text === undefined ? element : element.text(text);
}

export function emptied(element) {
  element.node().replaceChildren();
  return element;
}

/** A new part of the page, above the footer or above another part. */
export function section(id, title, explanation, before = "footer") {
  const element = d3.select("main").insert("section", before).attr("id", id);
  add(element, "h2", title);
  add(element, "p.hint", explanation);
  return element;
}

/** A box that scrolls, by keyboard too. */
export function scroller(parent, label) {
  return add(parent, "div.scroller").attr("tabindex", 0).attr("role", "group").attr("aria-label", label);
}

const unfolded = new Set();

/** The first few items of a long list, or all once `drawMore` has unfolded it, and on paper. */
export function firstOf(list, items, count) {
  return unfolded.has(list) || isPrinting() ? items : items.slice(0, count);
}

/** The button that unfolds a list. `redraw` gives the element at which the keyboard goes on. */
export function drawMore(parent, list, text, redraw) {
  add(parent, "button.link", text).on("click", () => {
    unfolded.add(list);
    redraw().focus();
  });
}

/** Draw now, and again whenever the element's width changes. */
export function onWidth(element, draw) {
  let width = 0;
  const check = () => {
    const before = width;
    width = element.node().clientWidth;
    if (width && width !== before && !isPrinting()) draw(width);
  };
  addEventListener("resize", check);
  check();
}

/** Tint a table's cell by a share from 0 to 1, and keep its text legible. */
export function shade(element, share, color = HEAT) {
  element
    .style("background", `color-mix(in srgb, ${color} ${Math.round(100 * share)}%, var(--panel))`)
    .style("color", share > 0.75 && color !== MUTED ? "#fff" : null);
}

export const tooltip = {
  element: d3.select("#tooltip"),

  /** Show a title and [name, value] pairs beside the pointer. */
  show(event, title, pairs = []) {
    const box = emptied(this.element).attr("hidden", null);
    add(box, "strong", title);
    const list = add(box, "dl");
    for (const [name, value] of pairs) {
      add(list, "dt", name);
      add(list, "dd", value);
    }
    const { offsetWidth: width, offsetHeight: height } = box.node();
    const place = (at, size, room) => Math.max(4, at + 14 + size < room ? at + 14 : at - 14 - size);
    box.style("left", `${place(event.clientX, width, innerWidth - 16)}px`);
    box.style("top", `${place(event.clientY, height, innerHeight)}px`);
  },

  hide() {
    this.element.attr("hidden", "");
  },

  /** `describe` gives the title and the pairs for an element's datum. */
  attach(elements, describe) {
    elements
      .on("pointermove.tip", (event, datum) => this.show(event, ...describe(datum)))
      .on("pointerleave.tip", () => this.hide());
  },
};
addEventListener("keydown", (event) => event.key === "Escape" && tooltip.hide());
addEventListener("scroll", () => tooltip.hide(), { capture: true, passive: true });
