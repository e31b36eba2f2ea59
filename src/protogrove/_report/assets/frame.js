// A page that shows this one in a frame hears of the level and the choice, and may set the level and names.

import { data } from "./common.js";
import { cutFor, leavesOf, nodes, rename, root, state, traitText } from "./model.js";

export function talkToParent() {
  if (parent === window) return;
  // A served page deals with its own site alone. A file has no site to name.
  const site = location.protocol.startsWith("http") ? location.origin : "*";
  const described = (node) => ({
    name: node.own.name,
    rows: node.size,
    leaves: leavesOf(node),
    alias: node.own.alias,
    about: [node.keywords.map(([phrase]) => phrase).join(", "), ...node.traits.slice(0, 2).map(traitText)]
      .filter(Boolean)
      .join("; "),
  });
  let isReply = false;
  const tell = () =>
    parent.postMessage(
      {
        type: "protogrove:view",
        level: state.groups.length,
        groups: state.groups.map(described),
        chosen: state.chosen === root ? null : described(state.chosen),
        isReply,
      },
      site,
    );
  state.events.on("cut.parent choose.parent", tell);
  tell();

  addEventListener("message", ({ source, origin, data: message }) => {
    if (source !== parent || ![origin, "*"].includes(site) || message?.type !== "protogrove:show") return;
    for (const { leaves: ids, name } of message.names ?? []) if (nodeWith(ids)) rename(nodeWith(ids), name);
    const cut = cutFor(message.level);
    isReply = true;
    if (!data.classes && cut >= 0 && cut !== state.cut) state.cutAt(cut);
    else state.events.call("restyle");
    isReply = false;
  });
}

function nodeWith(ids) {
  let node = nodes[ids[0]];
  while (node && node.span[1] - node.span[0] < ids.length) node = node.parent;
  return node && leavesOf(node).join() === d3.sort(ids).join() ? node : null;
}
