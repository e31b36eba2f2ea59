// The link to the server: its state, which views follow, and the actions that change it.

import { button, fill, h } from "./dom.js";

const BUSY_PAUSE = 350;
const IDLE_PAUSE = 1500;
const NOTICE_TIME = 6000;
const OFFLINE =
  "The app does not answer, so nothing can be saved. All labels that were shown as saved are safe. " +
  "Run the same protogrove app command again, and open the address that it prints.";

sessionStorage.tab ??= crypto.randomUUID();

export let state = null;
const watchers = [];
let [timer, noticeTimer] = [null, null];

/** Call `react` whenever the part of the state that `pick` gives has changed. */
export function watch(pick, react) {
  let before;
  watchers.push(() => {
    const part = pick(state) ?? null;
    const now = JSON.stringify(part);
    if (now === before) return;
    before = now;
    react(part);
  });
}

/** An element whose children follow a part of the state. It is empty while that part is null. */
export function live(kind, pick, draw) {
  const node = h(kind);
  watch(pick, (part) => fill(node, part !== null && draw(part)));
  return node;
}

export const refresh = () => watchers.forEach((watcher) => watcher());

export function accept(fresh) {
  if (state && fresh.serial < state.serial) return;
  state = fresh;
  refresh();
  pollSoon();
}

function pollSoon() {
  const isBusy = Object.values(state?.table?.jobs ?? {}).some(({ status }) => status === "running");
  clearTimeout(timer);
  timer = setTimeout(poll, isBusy ? BUSY_PAUSE : IDLE_PAUSE);
}

export async function poll() {
  try {
    accept(await request("state"));
    if (document.querySelector("#alerts").textContent.includes(OFFLINE)) complain(null);
  } catch (error) {
    complain(error.message);
    pollSoon();
  }
}

async function request(path, options) {
  const response = await fetch(path, options).catch(() => null);
  if (!response || response.status === 403) throw new Error(OFFLINE);
  const body = await response.json().catch(() => ({ error: "That failed. The terminal has the details." }));
  if (!response.ok) throw Object.assign(new Error(body.error), { isConflict: response.status === 409 });
  return body;
}

/** The action's result. It throws if the server refuses. */
export async function call(action, given = {}) {
  const body = JSON.stringify({ ...given, edition: state.table?.edition, tab: sessionStorage.tab });
  const reply = await request(`do/${action}`, { method: "POST", body });
  accept(reply.state);
  return reply.result;
}

/** The same, but a refusal is shown, and gives undefined. */
export function act(action, given) {
  complain(null);
  return call(action, given).catch((error) => complain(error.message));
}

/** Say for a while what was done. */
export function announce(message) {
  const box = fill(document.querySelector("#done"), h("p", message));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill(box), NOTICE_TIME);
}

export function complain(message) {
  const box = document.querySelector("#alerts");
  if ((box.querySelector("p")?.textContent ?? null) === message) return;
  const dismiss = message !== OFFLINE && button("Dismiss", () => complain(null));
  fill(box, message && h("div.notice.bad", h("p", message), dismiss));
}
