// The model of rows, on a draft that Codraft stores, and through reloads.

import { test } from "vitest";
import { checkRowsModel, RowsModel } from "../testing/rowsModel";
import { isHalfTyped } from "../testing/rowValues";
import { Tab } from "../testing/tab";
import { receiptOf } from "./journal";

class StoredRows extends RowsModel {
  /** What is half typed in each row's Town. The dashboard keys a row's controls by the row's id. */
  halfTyped = new Map();
  caret = [];

  async open(opening = new Tab(this.manifest).open()) {
    this.tab = await opening;
    Object.defineProperties(this.tab, {
      focus: { get: () => this.caret },
      halfTyped: {
        get: () => this.rows.flatMap(({ town = "" }, at) => (isHalfTyped(town) ? `people.${at}.town` : [])),
      },
    });
    // A box that is given a value is half typed no more.
    this.draft.subscribe(() => {
      for (const [at, id] of this.draft.rowIds("people").entries()) {
        if (this.tab.fields.people[at].town) this.halfTyped.delete(id);
      }
    });
  }

  get draft() {
    return this.tab.draft;
  }

  settled() {
    return this.tab.settled();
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
    await this.open(this.tab.reload());
    this.halfTyped.clear();
  }
}

test.each(["opt_in", "never", "on_launch"])(
  "a value that is %s never changes row, and each receipt and mark matches the form",
  { timeout: 600_000 },
  (disclosure) => checkRowsModel(() => new StoredRows(disclosure), { verbs: ["reload"], numRuns: 150 }),
);
