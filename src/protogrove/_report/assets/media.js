// Where the page is shown: on a light or a dark screen, or on paper.

import { data, isPrinting } from "./common.js";
import { colorName, state } from "./model.js";

const LEAST_LIGHTNESS = 46; // of a group's color on the dark scheme

export function followScheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const setColors = () =>
    data.colors.forEach((given, look) => {
      const color = d3.lab(given);
      if (dark.matches && !isPrinting()) color.l = Math.max(color.l, LEAST_LIGHTNESS);
      document.documentElement.style.setProperty(colorName({ look }), color.formatHex());
    });
  state.watch("scheme", [], setColors);
  // Paper is light, so printing from a dark screen is a change too. A redraw would undo `sliceTable`.
  dark.addEventListener("change", () => isPrinting() || state.events.call("restyle"));
}

/** Scripts cannot measure the printed page. So the class "printing" gives the page a fixed width
 * first, everything is drawn for that, and the style then scales it to the paper. */
export function prepareForPaper() {
  function setPrinting(printing) {
    if (printing === isPrinting()) return;
    document.documentElement.classList.toggle("printing", printing);
    d3.selectAll(".slice").remove();
    d3.selectAll("table").attr("hidden", null);
    state.events.call("restyle");
    if (printing) document.querySelectorAll(".scroller > table").forEach(sliceTable);
  }
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
  matchMedia("print").addEventListener("change", (event) => setPrinting(event.matches));
}

/** Stand in for a table that is too wide with several, each of which repeats the first column. */
function sliceTable(table) {
  const [first, ...widths] = [...table.rows[0].cells].map((cell) => cell.offsetWidth + 2);
  const room = table.parentNode.clientWidth;
  if (table.offsetWidth <= room) return;
  for (let start = 0, stop = 1; start < widths.length; start = stop++) {
    while (stop < widths.length && first + d3.sum(widths.slice(start, stop + 1)) < room - 24) stop++;
    const slice = table.parentNode.appendChild(table.cloneNode(true));
    slice.classList.add("slice");
    for (const row of slice.rows) row.replaceChildren(row.cells[0], ...[...row.cells].slice(start + 1, stop + 1));
  }
  table.hidden = true;
}
