// The model of rows, on a draft that Codraft stores, and through reloads.

import { test } from "vitest";
import { checkRowsModel, RowsModel } from "../testing/rowsModel";
import { Tab } from "../testing/tab";
import { receiptOf } from "./journal";

class StoredRows extends RowsModel {
  /** What is half typed in each row's Town. The dashboard keys a row's controls by the row's id. */
  halfTyped = new Map();
  caret = [];

  async open() {
    this.tab = await new Tab(this.manifest).open();
  }

  get ledger() {
    return this.tab.ledger;
  }

  get marked() {
    return this.tab.marked;
  }

  get rows() {
    const ids = this.tab.draft.rowIds("people");
    return (this.tab.fields.people ?? []).map((row, at) => {
      const shown = { ...row, town: row.town || this.halfTyped.get(ids[at]) };
      return Object.fromEntries(Object.entries(shown).filter(([, value]) => value));
    });
  }

  receipt(id) {
    return receiptOf(this.ledger.find(id));
  }

  addRow(row) {
    this.tab.draft.addRow("people", row);
  }

  removeRow(at) {
    this.tab.draft.removeRow("people", at);
  }

  reorder() {
    this.tab.draft.set("people", (this.tab.fields.people ?? []).toReversed());
  }

  typeIn(at, key, value) {
    this.tab.draft.set(["people", at, key], value);
  }

  halfTypeIn(at, key, value) {
    this.typeIn(at, key, undefined);
    this.halfTyped.set(this.tab.draft.rowIds("people")[at], value);
  }

  focusOn(at, key) {
    this.caret = at === undefined ? [] : [`people.${at}.${key}`];
  }

  share() {
    const key = `turn-${this.clock++}`;
    return { key, fields: this.tab.share(key).snapshot.fields };
  }

  patch(id, operations, turn) {
    return this.tab.deliver(id, operations, turn.key);
  }

  async reload() {
    await this.tab.draft.flush();
    this.tab = await this.tab.reload();
    this.halfTyped.clear();
  }

  /** A box that has been given a value, or has gone with its row, is half typed no more. */
  check() {
    const ids = this.tab.draft.rowIds("people");
    const isStillHalfTyped = ([id]) => ids.includes(id) && !this.tab.fields.people[ids.indexOf(id)].town;
    this.halfTyped = new Map([...this.halfTyped].filter(isStillHalfTyped));
    this.tab.focus = [...this.caret, ...[...this.halfTyped.keys()].map((id) => `people.${ids.indexOf(id)}.town`)];
    super.check();
  }
}

test.each(["opt_in", "never", "on_launch"])(
  "a value that is %s never changes row, and each receipt and mark matches the form",
  { timeout: 60_000 },
  (disclosure) => checkRowsModel(() => new StoredRows(disclosure), { verbs: ["reload"], numRuns: 150 }),
);
