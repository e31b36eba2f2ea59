// A page that shows this one in a frame hears of the level and the choice, and may set the level and names.

import { abridged, data } from "./common.js";
import { cutFor, leavesOf, nodes, root, state, TAG_LENGTH } from "./model.js";

export function talkToParent() {
  if (parent === window) return;
  // A served page deals with its own site alone. A file has no site to name.
  const site = location.protocol.startsWith("http") ? location.origin : "*";
  const described = (node) => ({ name: node.own.name, rows: node.size, leaves: leavesOf(node) });
  const tell = () =>
    parent.postMessage(
      {
        type: "protogrove:view",
        level: state.groups.length,
        groups: state.groups.map(described),
        chosen: state.chosen === root ? null : described(state.chosen),
      },
      site,
    );
  state.events.on("cut.parent choose.parent", tell);
  tell();

  addEventListener("message", ({ source, origin, data: message }) => {
    if (source !== parent || ![origin, "*"].includes(site) || message?.type !== "protogrove:show") return;
    for (const { leaves: ids, name } of message.names ?? []) rename(nodeWith(ids), name);
    state.events.call("restyle");
    const cut = cutFor(message.level);
    if (!data.classes && cut >= 0 && cut !== state.cut) state.cutAt(cut);
  });
}

function nodeWith(ids) {
  let node = nodes[ids[0]];
  while (node && node.span[1] - node.span[0] < ids.length) node = node.parent;
  return node && leavesOf(node).join() === d3.sort(ids).join() ? node : null;
}

function rename(node, name) {
  if (node) Object.assign(node, name ? { name, tag: abridged([name], TAG_LENGTH)[0], alias: null } : node.own);
}
