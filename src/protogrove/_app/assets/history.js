// This tab's own steps, which it can undo even after a reload.

import { call, state } from "./link.js";

const storageKey = () => `steps ${location.pathname} ${state.table.folder} ${state.table.labeller?.target}`;
const steps = () => JSON.parse(sessionStorage.getItem(storageKey()) ?? "[]");
const keep = (ids) => sessionStorage.setItem(storageKey(), JSON.stringify(ids));

sessionStorage.tab ??= crypto.randomUUID();
export const tab = sessionStorage.tab;

export const canUndo = () => steps().length > 0;

export async function takeStep(action, given) {
  const result = await call(action, given);
  keep([...steps(), result.step]);
  dispatchEvent(new Event("step"));
  return result;
}

/** Returns the rows that the step was about. */
export async function undoStep() {
  const sheet = await call("undo", { step: steps().at(-1) });
  keep(steps().slice(0, -1));
  return sheet;
}
