// The rows that this tab is working through, and what can be done with them.
// A row counts as answered only once the server has said that the answer is on disk.

import { announce, call, complain, state } from "./link.js";

export const SCREENFUL = 8;

/** What Enter takes. */
export const proposedFor = (row) => row?.label ?? row?.draft ?? row?.guess?.[0];

let lastTask = Promise.resolve();
let waitingTasks = 0;

export const batch = {
  sheet: null, // the columns and the rows
  revision: null, // of the labels, when this tab last worked on them
  cursor: 0,
  size: Number(sessionStorage.size ?? 1),
  only: null, // "audit", "skipped", or a group
  onchange: () => {},

  get row() {
    return this.sheet?.rows[this.cursor];
  },

  get isBusy() {
    return waitingTasks > 0;
  },

  /** The arguments of the action `next_rows`. */
  get wanted() {
    return { count: this.size, only: this.only?.leaves ?? this.only };
  },

  /** The rows that a guess could be taken for. */
  get guessed() {
    return this.sheet?.rows.filter((row) => proposedFor(row) && row.label === null && !row.isSaved) ?? [];
  },

  /** One task at a time, in order. */
  work(task) {
    waitingTasks++;
    lastTask = lastTask.then(async () => {
      await task().catch((error) => complain(error.message));
      waitingTasks--;
      this.revision = state.table?.labeller?.revision;
      this.onchange();
    });
    return lastTask;
  },

  idle: () => lastTask,

  show(sheet) {
    Object.assign(this, { sheet, cursor: 0 });
  },

  async fetch() {
    this.show(await call("next_rows", this.wanted));
  },

  start(changes = {}) {
    sessionStorage.size = Object.assign(this, changes).size;
    return this.work(() => this.fetch());
  },

  revisit(keys) {
    return this.work(async () => this.show(await call("rows", { keys })));
  },

  goTo(index) {
    if (this.sheet?.rows[index]) this.cursor = index;
    this.onchange();
  },

  /** Pairs of a row and its label, or null for a skip. While the last is being saved, a key press is
   * ignored, since it would be for a row that has not been seen. */
  answer(pairs, isNew = false) {
    if (this.isBusy) return;
    const replies = pairs.map(([{ key, audit, inOrder, label: before }, label]) => ({
      key,
      audit,
      inOrder,
      before,
      label,
      isNew,
    }));
    const isLast = this.sheet.rows.every((row) => row.isSaved || pairs.some(([one]) => one === row));
    complain(null);
    return this.work(async () => {
      const next = await call("answer", { replies, next: isLast ? this.wanted : null }).catch(async (error) => {
        if (error.isConflict) await this.fetch();
        throw error;
      });
      for (const [row, label] of pairs) Object.assign(row, { label, isSkipped: label === null, isSaved: true });
      return next ? this.show(next) : this.moveOn();
    });
  },

  async moveOn() {
    const open = [...this.sheet.rows.keys()].filter((index) => !this.sheet.rows[index].isSaved);
    if (open.length) this.cursor = open.find((index) => index > this.cursor) ?? open[0];
    else await this.fetch();
  },

  label(label, isNew) {
    return this.row && this.answer([[this.row, label]], isNew);
  },

  /** A row that has a label keeps it. */
  skip() {
    if (this.row?.label === null) return this.label(null);
    if (!this.row || this.isBusy) return;
    this.row.isSaved = true;
    return this.work(() => this.moveOn());
  },

  takeGuesses() {
    if (this.guessed.length) this.answer(this.guessed.map((row) => [row, proposedFor(row)]));
  },

  /** Of any change, on any screen. The rows of an undone answer are offered again. */
  undo(redo = false) {
    complain(null);
    return this.work(async () => {
      if (!state.table?.[redo ? "canRedo" : "canUndo"]) return;
      const { step, sheet } = await call("undo", { redo });
      announce(`${redo ? "Redid" : "Undid"} ${step}.`);
      if (!state.table.labeller || !this.sheet) return;
      if (!sheet) return this.renew();
      const indices = sheet.rows.map(({ key }) => this.sheet.rows.findIndex((row) => row.key === key));
      if (indices.includes(-1)) return redo ? this.fetch() : this.show(sheet);
      indices.forEach((index, at) => this.sheet.rows.splice(index, 1, { ...sheet.rows[at], isSaved: redo }));
      this.cursor = indices[0] ?? this.cursor;
      if (redo) await this.moveOn();
    });
  },

  /** The same rows, with the labels and the names of classes that they have now. */
  async renew() {
    const { sheet } = this;
    if (!sheet?.rows.length) return this.fetch();
    const keysOf = (rows) => rows.map(({ key }) => key);
    const fresh = await call("rows", {
      keys: keysOf(sheet.rows),
      audit: keysOf(sheet.rows.filter((row) => row.audit)),
    });
    sheet.rows.forEach((row, at) => Object.assign(row, fresh.rows[at], { inOrder: row.inOrder }));
  },
};
