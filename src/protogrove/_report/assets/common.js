// Wording, elements and the tooltip. The user's text only ever enters the page through `.text()`.

const data = JSON.parse(document.getElementById("data").textContent);

const INK = "#1f2933";
const MUTED = "#b9bfc7";
const ACCENT = "#24577e";
const HEAT = "#0a62a3";

const whole = d3.format(",.0f");
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const plural = (noun) => noun + (noun.endsWith("s") ? "es" : "s");
const counted = (count, noun) => `${whole(count)} ${count === 1 ? noun : plural(noun)}`;
const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return d3.format(share < 0.01 || share > 0.99 ? ".1~%" : ".0%")(share);
}

/** A cell's value. Four digits go without a comma, since they may be a year. */
function cell(value) {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-6 || size >= 1e15)) return d3.format(".4~g")(value);
  return value.toLocaleString("en-US", { maximumSignificantDigits: 15, useGrouping: size >= 1e4 });
}

/** Append an element, given as "tag.class", with some text. */
function add(parent, what, text) {
  const [tag, ...classes] = what.split(".");
  const element = parent.append(tag).attr("class", classes.join(" ") || null);
  return text === undefined ? element : element.text(text);
}

function emptied(element) {
  element.node().replaceChildren();
  return element;
}

/** A new part of the page, above the footer or above another part. */
function section(id, title, explanation, before = "footer") {
  const element = d3.select("main").insert("section", before).attr("id", id);
  add(element, "h2", title);
  add(element, "p.hint", explanation);
  return element;
}

/** A box that scrolls, by keyboard too. */
function scroller(parent, label) {
  return add(parent, "div.scroller").attr("tabindex", 0).attr("role", "group").attr("aria-label", label);
}

/** Draw now, and again whenever the element's width changes. */
function onWidth(element, draw) {
  let width = 0;
  const check = () => {
    if (width !== (width = element.node().clientWidth) && width) draw(width);
  };
  addEventListener("resize", check);
  check();
}

/** Tint a table's cell by a share from 0 to 1, and keep its text legible. */
function shade(element, share, color = HEAT) {
  const tint = d3.interpolateRgb("#fff", color)(share);
  element.style("background", tint).style("color", d3.lab(tint).l < 55 ? "#fff" : null);
}

function drawAxis(parent, axis, scale, count) {
  const largest = d3.max(scale.domain(), Math.abs);
  const narrow = Math.abs(scale.domain()[1] - scale.domain()[0]) < largest / 50;
  const format = largest >= 1e5 && !narrow ? d3.format("~s") : scale.tickFormat(count, ",~f");
  return add(parent, "g.axis").call(axis(scale).ticks(count).tickFormat(format).tickSize(4).tickSizeOuter(0));
}

/** The values' range, less the few wild ones that would squeeze all others into a corner. */
function usualRange(values, tail) {
  const sorted = Float64Array.from(values.filter((value) => value !== null)).sort();
  if (!sorted.length) return [0, 1];
  const [low, high] = [tail, 1 - tail].map((p) => d3.quantileSorted(sorted, p));
  const reach = (high - low) * 0.7 || Infinity;
  const [first, last] = d3.extent(sorted.filter((v) => v >= low - reach && v <= high + reach));
  const room = Math.abs(first) / 100 || 1;
  return first < last ? [first, last] : [first - room, last + room];
}

const tooltip = {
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
