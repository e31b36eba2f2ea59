// The rows that this tab is working through, and what can be done with them.
// A row counts as answered only once the server has said that the answer is on disk.

import { classNames } from "./classes.js";
import { canUndo, tab, takeStep, undoStep } from "./history.js";
import { call, complain } from "./link.js";

export const SCREENFUL = 8;

export const batch = {
  sheet: null, // the columns and the rows
  cursor: 0,
  size: Number(sessionStorage.size ?? 1),
  only: null, // "audit", or a group
  isBusy: false,
  onchange: () => {},

  get row() {
    return this.sheet?.rows[this.cursor];
  },

  get wish() {
    return { tab, count: this.size, only: this.only?.leaves ?? this.only };
  },

  /** The rows that a guess could be taken for. */
  get guessed() {
    return this.sheet?.rows.filter((row) => row.guess && row.label === null && !row.isSaved) ?? [];
  },

  /** One thing at a time: a key that is pressed meanwhile would be meant for a row that has not been seen. */
  async work(task) {
    if (this.isBusy) return;
    this.isBusy = true;
    complain(null);
    await task().catch((error) => complain(error.message));
    this.isBusy = false;
    this.onchange();
  },

  show(sheet) {
    Object.assign(this, { sheet, cursor: 0 });
  },

  async fetch() {
    this.show(await call("next_rows", this.wish));
  },

  start(changes = {}) {
    sessionStorage.size = Object.assign(this, changes).size;
    return this.work(() => this.fetch());
  },

  revisit(keys) {
    return this.work(async () => this.show(await call("rows", { keys })));
  },

  goTo(place) {
    if (this.sheet?.rows[place]) this.cursor = place;
    this.onchange();
  },

  /** Pairs of a row and its label, or null for a skip. */
  answer(pairs) {
    const replies = pairs.map(([{ key, audit, label: before }, label]) => ({
      key,
      audit,
      before,
      label,
      isNew: !classNames().includes(label),
    }));
    const isLast = this.sheet.rows.every((row) => row.isSaved || pairs.some(([one]) => one === row));
    return this.work(async () => {
      const { next } = await takeStep("answer", { replies, next: isLast ? this.wish : null }).catch(async (error) => {
        if (error.isOvertaken) await this.fetch();
        throw error;
      });
      for (const [row, label] of pairs) Object.assign(row, { label, isSkipped: label === null, isSaved: true });
      return next ? this.show(next) : this.moveOn();
    });
  },

  async moveOn() {
    const open = [...this.sheet.rows.keys()].filter((place) => !this.sheet.rows[place].isSaved);
    if (open.length) this.cursor = open.find((place) => place > this.cursor) ?? open[0];
    else await this.fetch();
  },

  label(name) {
    if (this.row) this.answer([[this.row, name]]);
  },

  /** A row that has a label keeps it. */
  skip() {
    if (this.row?.label === null) return this.label(null);
    return (
      this.row &&
      this.work(() => {
        this.row.isSaved = true;
        return this.moveOn();
      })
    );
  },

  takeGuesses() {
    if (this.guessed.length) this.answer(this.guessed.map((row) => [row, row.guess[0]]));
  },

  undo() {
    return (
      canUndo() &&
      this.work(async () => {
        const undone = await undoStep();
        const places = undone.rows.map(({ key }) => this.sheet.rows.findIndex((row) => row.key === key));
        if (places.includes(-1)) return this.show(undone);
        places.forEach((place, at) => this.sheet.rows.splice(place, 1, undone.rows[at]));
        this.cursor = places[0] ?? this.cursor;
        if (!places.length) await this.renew();
      })
    );
  },

  /** After classes were renamed, the same rows with their new names. */
  async renew() {
    const { sheet } = this;
    if (!sheet?.rows.length) return;
    const keysOf = (rows) => rows.map(({ key }) => key);
    const fresh = await call("rows", {
      keys: keysOf(sheet.rows),
      audit: keysOf(sheet.rows.filter((row) => row.audit)),
    });
    sheet.rows.forEach((row, at) => Object.assign(row, fresh.rows[at]));
    this.onchange();
  },
};
