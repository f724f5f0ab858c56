// A list whose rows have a hidden part, under any order of typing, half-typed values, adding, removing, reordering,
// patches, a late Apply and Undo. Each value names the person it is about and who wrote it, as in "p3 agent 17". So the
// checks need none of the row ids that they test.
//
// A subclass is one kind of form. It gives `rows` as the person sees them, `ledger`, `marked` and `receipt(id)`; the
// person's `addRow`, `removeRow`, `reorder`, `typeIn`, `halfTypeIn` and `focusOn`; and the agent's `share` and `patch`.

import fc from "fast-check";
import { expect } from "vitest";
import { form, list, object, remove, set, text } from "./forms";

const KEYS = ["name", "town"];
const personIn = (value) => value.split(" ")[0];
const isAgents = (value) => value.includes(" agent ");
const isHalfTyped = (value) => value.includes(" half ");
const cellsOf = (rows) =>
  rows.flatMap((row, at) => Object.entries(row).map(([key, value]) => [`people.${at}.${key}`, value]));
export const valuesOf = (rows) => rows.flatMap(Object.values);

export class RowsModel {
  clock = 0;
  inFlight = [];
  delivered = [];
  /** The kinds of outcome that have occurred. */
  reached = new Set();

  constructor(disclosure) {
    this.hides = disclosure !== "on_launch";
    this.manifest = form({ people: list(object({ name: text(), town: text(), ssn: text({ disclosure }) })) });
  }

  async begin() {
    await this.open();
    for (let count = 0; count < 3; count++) await this.add();
    await this.send();
  }

  value(person, writer) {
    return `${person} ${writer} ${this.clock++}`;
  }

  newRow(writer, keys) {
    const person = `p${this.clock++}`;
    return Object.fromEntries(keys.map((key) => [key, this.value(person, writer)]));
  }

  add() {
    return this.addRow(this.newRow("typed", [...KEYS, "ssn"]));
  }

  remove({ at }) {
    return this.rows[at] && this.removeRow(at);
  }

  type({ at, typedKey }) {
    return this.rows[at] && this.typeIn(at, typedKey, this.value(personIn(this.rows[at].name), "typed"));
  }

  /** Town stands for a date. The person sees half of one, but the browser gives a script no value. */
  halfType({ at }) {
    return this.rows[at] && this.halfTypeIn(at, "town", this.value(personIn(this.rows[at].name), "half"));
  }

  focus({ at, key }) {
    this.focusOn(at < 2 ? at : undefined, key);
  }

  /** `view` is the list as the agent believes it to be. */
  async send() {
    this.turn = await this.share();
    this.view = this.turn.fields.people ?? [];
    this.hasRemovedRow = false;
  }

  propose({ edit, at, key, suggest }) {
    const { view } = this;
    const fresh = this.newRow("agent", KEYS);
    const value = view[at] && this.value(personIn(view[at].name), "agent");
    const edited = view.map((row, position) => (position === at ? { ...row, [key]: value } : row));
    const wholeList = (rows) => [set("people", rows), rows];
    const edits = {
      setField: () => [set(["people", at, key], value), edited],
      append: () => [set(["people", view.length], fresh), [...view, fresh]],
      removeRow: () => [remove(["people", at]), view.toSpliced(at, 1)],
      replaceRow: () => [set(["people", at], fresh), view.with(at, fresh)],
      editInList: () => wholeList(edited),
      reverse: () => wholeList(view.toReversed()),
      insertInList: () => wholeList(view.toSpliced(at, 0, fresh)),
      replaceInList: () => wholeList(view.with(at, fresh).toReversed()),
    };
    // With nothing hidden, a row that is written over is the same row with other values. That mixes no one's secrets.
    // So is one that was removed, if a list is then set whole with a new row in its place.
    const writesOver = edit.startsWith("replace") || (this.hasRemovedRow && /InList|reverse/.test(edit));
    const mayMixPeople = !this.hides && writesOver;
    this.hasRemovedRow ||= edit === "removeRow";
    const [operation, nextView] = edits[view[at] && !mayMixPeople ? edit : "append"]();
    this.view = nextView;
    this.inFlight.push({ id: `patch-${this.clock++}`, turn: this.turn, operations: [{ ...operation, suggest }] });
  }

  async deliver(action) {
    if (this.inFlight.length === 0) this.propose(action);
    const { id, operations, turn } = this.inFlight.shift();
    const before = this.rows;
    this.delivered.unshift(id);
    await this.checked(id, () => this.patch(id, operations, turn));
    const halfTyped = (rows) => valuesOf(rows).filter(isHalfTyped);
    expect(halfTyped(this.rows), "a patch leaves what is half typed").toEqual(halfTyped(before));
    if (halfTyped(before).length > 0) this.reached.add("patch beside a half-typed value");
    if (!this.hides) return;
    const ssns = (rows) => rows.flatMap(({ ssn }) => ssn ?? []);
    expect(ssns(this.rows), "only the person moves or drops a hidden value").toEqual(ssns(before));
  }

  async apply({ at }) {
    const id = this.delivered[at % this.delivered.length];
    if (!id) return;
    const before = this.rows;
    await this.checked(id, () => this.ledger.apply(id));
    for (const { name, town } of before.filter((row) => isHalfTyped(row.town ?? ""))) {
      const row = this.rows.find((one) => one.name === name);
      if (row) expect(row.town, `${town} stays with its row, unless a value replaces it`).toBeDefined();
    }
  }

  /** Prefers a patch with something applied, which is rare. Any other, such as one undone already, gets its turn too. */
  async undo({ at }) {
    const undoable = this.delivered.filter((id) =>
      this.ledger.find(id).changes.some(({ state }) => state === "applied"),
    );
    const id = undoable[at] ?? this.delivered[at % this.delivered.length];
    if (!id) return;
    // A row that the agent has added may repeat what the person typed in another.
    const written = JSON.stringify(this.ledger.find(id).changes.map(({ steps }) => steps));
    const typed = valuesOf(this.rows).filter((value) => !isAgents(value) && !written.includes(`"${value}"`));
    await this.ledger.undo(id);
    expect(valuesOf(this.rows), "Undo takes nothing that the person typed").toEqual(expect.arrayContaining(typed));
  }

  /** Runs a write, and holds its receipt and its marks to what has changed in the form. */
  async checked(id, write) {
    const before = this.rows;
    const earlier = this.ledger.find(id)?.changes ?? [];
    await write();
    const { changes } = this.ledger.find(id);
    const receipt = await this.receipt(id);
    const applied = changes.filter(({ state }, at) => state === "applied" && earlier[at]?.state !== "applied");
    if (applied.length === 0) expect(this.rows, "what is not applied changes nothing").toEqual(before);
    else expect(receipt.appliedFields).toEqual(["people"]);
    if (changes.some(({ state }) => state === "pending")) expect(receipt.pendingFields).toEqual(["people"]);
    for (const { path, after } of applied.filter(({ rows }) => !rows)) expect(this.rows[path[1]][path[2]]).toBe(after);
    for (const [name, value] of cellsOf(this.rows)) {
      if (!valuesOf(before).includes(value)) expect(this.marked[name], `the mark of ${value}`).toBeDefined();
    }
  }

  check() {
    const people = this.rows.map((row) => [...new Set(Object.values(row).map(personIn))]);
    expect(
      people.filter((inRow) => inRow.length !== 1),
      "a row is about one person",
    ).toEqual([]);
    if (this.hides) {
      const ssns = this.rows.flatMap(({ ssn }) => ssn ?? []);
      expect(new Set(ssns).size, "no hidden value is copied").toBe(ssns.length);
    }

    const changes = this.ledger.entries.get().flatMap((entry) => entry.changes);
    for (const { rows, state } of changes) this.reached.add(`${rows ? "rows" : "field"} ${state}`);
    const written = JSON.stringify(changes.filter(({ state }) => state === "applied").map(({ steps }) => steps));
    const waiting = changes.filter(({ state, rows }) => state === "pending" && !rows);
    const suggested = waiting.map(({ path, steps }) => `${personIn(steps[0].value)} ${path.at(-1)}`);
    for (const [name, value] of cellsOf(this.rows)) {
      const mark = this.marked[name];
      if (mark === "pending") expect(suggested).toContain(`${personIn(value)} ${name.split(".")[2]}`);
      if (mark === "applied") expect(written, "only what the agent wrote is marked").toContain(`"${value}"`);
    }
  }
}

const VERBS = "add remove reorder type type halfType focus send propose deliver deliver deliver apply apply undo undo";
const EDITS =
  "setField setField setField setField append removeRow replaceRow editInList reverse insertInList replaceInList";

/** `verbs` are the subclass's own. */
export async function checkRowsModel(newModel, { verbs, numRuns }) {
  const action = fc.record({
    verb: fc.constantFrom(...VERBS.split(" "), ...verbs),
    edit: fc.constantFrom(...EDITS.split(" ")),
    at: fc.nat(3),
    key: fc.constantFrom(...KEYS),
    typedKey: fc.constantFrom(...KEYS, "ssn"),
    suggest: fc.constantFrom(false, false, false, true),
  });
  const reached = new Set();
  const run = async (actions) => {
    const model = newModel();
    try {
      await model.begin();
      for (const one of actions) {
        await model[one.verb](one);
        model.check();
      }
    } finally {
      await model.close?.();
    }
    for (const outcome of model.reached) reached.add(outcome);
  };
  await fc.assert(fc.asyncProperty(fc.array(action, { maxLength: 30, size: "max" }), run), { seed: 8785, numRuns });
  // A model in which nothing is ever applied would pass too.
  const outcomes = ["field", "rows"].flatMap((unit) =>
    ["applied", "pending", "undone"].map((state) => `${unit} ${state}`),
  );
  expect([...reached]).toEqual(expect.arrayContaining([...outcomes, "patch beside a half-typed value"]));
}
