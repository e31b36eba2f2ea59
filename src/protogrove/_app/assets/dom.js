// Building elements and words. Strings only ever become text nodes, never markup.

/** `h("button.primary", {onclick}, "Save")`. Children that are null or false are left out. */
export function h(kind, ...rest) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) node.classList.add(...classes);
  fill(node, rest);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (name.includes("-") || name === "list") value === null || node.setAttribute(name, value);
    else node[name] = value;
  }
  return node;
}

/** Replace the children. The focus stays with the control of the same `data-name`. */
export function fill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.dataset.name;
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  if (focused) node.querySelector(`[data-name="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  return node;
}

export const button = (text, onclick, kind = "", more = {}) =>
  h(`button${kind}`, { type: "button", onclick, "data-name": text, ...more }, text);

/** `options` are pairs of a value and its text. */
export function select(name, options, value, onchange, more = {}) {
  const selectedIndex = Math.max(
    options.findIndex(([one]) => one === value),
    0,
  );
  return h(
    "select",
    {
      "data-name": name,
      selectedIndex,
      onchange: (event) => onchange(options[event.target.selectedIndex][0]),
      ...more,
    },
    options.map(([, text]) => h("option", text)),
  );
}

export const field = (text, control) => h("label.field", h("span", text), control);

export const table = (kind, titles, rows) =>
  h(
    `table${kind}`,
    h(
      "thead",
      h(
        "tr",
        titles.map((title) => h("th", { scope: "col" }, title)),
      ),
    ),
    h(
      "tbody",
      rows.map((cells) =>
        h(
          "tr",
          cells.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );

export const empty = (title, advice, ...actions) =>
  h("div.empty", h("h2", title), h("p", advice), actions.length > 0 && h("div.actions", actions));

export const bar = (share) => h("span.bar", { "--share": share, "aria-hidden": true });

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

/** It is 0% only for none, and 100% only for all. */
export function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}
