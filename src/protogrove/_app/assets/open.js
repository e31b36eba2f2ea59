// Opening a table: by dropping it anywhere on the page, by choosing it, or from the earlier ones.

import { button, fill, h } from "./dom.js";
import { accept, act, complain, live, state } from "./link.js";

const sending = h("div.job");

export function openScreen() {
  const picker = h("input", { type: "file", hidden: true, "aria-label": "A table to open" });
  picker.onchange = () => {
    send(picker.files[0]);
    picker.value = "";
  };
  return h(
    "section.narrow",
    h("h1", "Open a table"),
    h("p.lead", "Find its groups, label the few rows that matter, and let a model label the rest."),
    h(
      "div.dropzone",
      h("h2", "Drop a file here"),
      button("Choose a file", () => picker.click(), ".primary"),
      picker,
      live(
        "p.soft",
        ({ upload }) => upload.bytes,
        (bytes) =>
          `CSV, xlsx, Parquet or another table, up to ${bytes / 1e6} MB. It stays on this computer, and is never changed.`,
      ),
    ),
    live(
      "div",
      ({ tables }) => tables,
      (tables) =>
        tables.length > 0 && [
          h("h2", "Go on with"),
          h(
            "div.actions",
            tables.map((table) => drawEarlier(table, tables)),
          ),
        ],
    ),
  );
}

function drawEarlier({ folder, title }, tables) {
  const isAmbiguous = tables.filter((other) => other.title === title).length > 1;
  const open = async () => (await act("open", { folder })) !== undefined && arrive();
  return button([title, isAmbiguous && h("span.soft", folder)], open, "", { "data-name": folder });
}

export function acceptDrops() {
  document.querySelector("#notices").append(sending);
  const hover = (isOver) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", isOver);
    if (event.type !== "drop") return;
    const { files } = event.dataTransfer;
    if (files.length > 1) complain(`Those are ${files.length} files, and none was opened. Drop one table at a time.`);
    else send(files[0]);
  };
  addEventListener("dragover", hover(true));
  addEventListener("dragleave", hover(false));
  addEventListener("drop", hover(false));
}

function arrive() {
  location.hash = "table";
}

/** Not by `fetch`, which cannot tell how far it has come. */
function send(file) {
  if (!file) return;
  if (file.size > state.upload.bytes) return complain(state.upload.refusal);
  complain(null);
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  const meter = h("progress", { max: file.size || 1, value: 0, "aria-label": "Copying" });
  fill(
    sending,
    h(
      "div.working",
      h("p", h("strong", `Copying ${file.name}`)),
      meter,
      button("Cancel", () => request.abort()),
    ),
  );
  request.upload.onprogress = ({ loaded }) => Object.assign(meter, { value: loaded });
  request.onloadend = () => fill(sending);
  request.onerror = request.onload = () => {
    if (request.status !== 200)
      return complain(request.response?.error ?? `${file.name} could not be copied. Choose one file, not a folder.`);
    accept(request.response);
    arrive();
  };
  request.open("PUT", `table?name=${encodeURIComponent(file.name)}`);
  request.send(file);
}
