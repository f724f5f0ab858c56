// A list whose rows have a hidden part, under any order of typing, adding, removing, reordering, patches, a late
// Apply, Undo and reloads. Each value names the person it is about and who wrote it, as in "p3 agent 17". So the
// checks need none of the row ids that they test.

import fc from "fast-check";
import { expect, test } from "vitest";
import { getAt } from "../form/paths";
import { form, list, object, remove, set, text } from "../testing/forms";
import { Tab } from "../testing/tab";
import { receiptOf } from "./journal";

const KEYS = ["name", "town"];
const formWith = (disclosure) =>
  form({ people: list(object({ name: text(), town: text(), ssn: text({ disclosure }) })) });
const personIn = (value) => value.split(" ")[0];
const isAgents = (value) => value.includes(" agent ");
const cellsOf = (rows) =>
  rows.flatMap((row, at) => Object.entries(row).map(([key, value]) => [`people.${at}.${key}`, value]));
const valuesOf = (rows) => rows.flatMap(Object.values);

class World {
  clock = 0;
  inFlight = [];
  delivered = [];

  async begin(disclosure) {
    this.hides = disclosure !== "on_launch";
    this.tab = await new Tab(formWith(disclosure)).open();
    for (let count = 0; count < 3; count++) this.add();
    this.send();
  }

  get rows() {
    return this.tab.fields.people ?? [];
  }

  value(person, writer) {
    return `${person} ${writer} ${this.clock++}`;
  }

  newRow(writer, keys) {
    const person = `p${this.clock++}`;
    return Object.fromEntries(keys.map((key) => [key, this.value(person, writer)]));
  }

  add() {
    this.tab.draft.addRow("people", this.newRow("typed", [...KEYS, "ssn"]));
  }

  remove({ at }) {
    if (this.rows[at]) this.tab.draft.removeRow("people", at);
  }

  reorder() {
    this.tab.draft.set("people", this.rows.toReversed());
  }

  type({ at, typedKey }) {
    if (this.rows[at]) this.tab.draft.set(["people", at, typedKey], this.value(personIn(this.rows[at].name), "typed"));
  }

  focus({ at, key }) {
    this.tab.focus = at < 2 ? [`people.${at}.${key}`] : [];
  }

  /** `view` is the list as the agent believes it to be. */
  send() {
    this.turn = `turn-${this.clock++}`;
    this.view = this.tab.share(this.turn).snapshot.fields.people ?? [];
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
    const mayMixPeople = !this.hides && edit.startsWith("replace");
    const [operation, nextView] = edits[view[at] && !mayMixPeople ? edit : "append"]();
    this.view = nextView;
    this.inFlight.push({ id: `patch-${this.clock++}`, turn: this.turn, operations: [{ ...operation, suggest }] });
  }

  async deliver(action) {
    if (this.inFlight.length === 0) this.propose(action);
    const { id, operations, turn } = this.inFlight.shift();
    const before = this.rows;
    this.delivered.unshift(id);
    await this.checked(id, () => this.tab.deliver(id, operations, turn));
    if (!this.hides) return;
    const ssns = (rows) => rows.flatMap(({ ssn }) => ssn ?? []);
    expect(ssns(this.rows), "only the person moves or drops a hidden value").toEqual(ssns(before));
  }

  apply({ at }) {
    const id = this.delivered[at];
    return id && this.checked(id, () => this.tab.ledger.apply(id));
  }

  async undo({ at }) {
    const id = this.delivered[at];
    if (!id) return;
    const typed = valuesOf(this.rows).filter((value) => !isAgents(value));
    await this.tab.ledger.undo(id);
    expect(valuesOf(this.rows), "Undo takes nothing that the person typed").toEqual(expect.arrayContaining(typed));
  }

  async reload() {
    await this.tab.draft.flush();
    this.tab = await this.tab.reload();
  }

  /** Runs a write, and holds its receipt and its marks to what has changed in the form. */
  async checked(id, write) {
    const before = this.rows;
    const earlier = this.tab.ledger.find(id)?.changes ?? [];
    await write();
    const entry = this.tab.ledger.find(id);
    const applied = entry.changes.filter(({ state }, at) => state === "applied" && earlier[at]?.state !== "applied");
    if (applied.length === 0) expect(this.rows, "what is not applied changes nothing").toEqual(before);
    else expect(receiptOf(entry).appliedFields).toEqual(["people"]);
    for (const { path, after } of applied.filter(({ rows }) => !rows)) expect(getAt(this.tab.fields, path)).toBe(after);
    for (const [name, value] of cellsOf(this.rows)) {
      if (!valuesOf(before).includes(value)) expect(this.tab.marked[name], `the mark of ${value}`).toBeDefined();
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

    const changes = this.tab.ledger.entries.get().flatMap((entry) => entry.changes);
    const written = JSON.stringify(changes.filter(({ state }) => state === "applied").map(({ steps }) => steps));
    const waiting = changes.filter(({ state, rows }) => state === "pending" && !rows);
    const suggested = waiting.map(({ path, steps }) => `${personIn(steps[0].value)} ${path.at(-1)}`);
    for (const [name, value] of cellsOf(this.rows)) {
      const mark = this.tab.marked[name];
      if (mark === "pending") expect(suggested).toContain(`${personIn(value)} ${name.split(".")[2]}`);
      if (mark === "applied") expect(written, "only what the agent wrote is marked").toContain(`"${value}"`);
    }
  }
}

const VERBS = "add remove reorder type type focus send propose deliver deliver deliver apply apply undo reload";
const EDITS = "setField setField append removeRow replaceRow editInList reverse insertInList replaceInList";
const action = fc.record({
  verb: fc.constantFrom(...VERBS.split(" ")),
  edit: fc.constantFrom(...EDITS.split(" ")),
  at: fc.nat(3),
  key: fc.constantFrom(...KEYS),
  typedKey: fc.constantFrom(...KEYS, "ssn"),
  suggest: fc.constantFrom(false, false, false, true),
});

test.each(["opt_in", "never", "on_launch"])(
  "a value that is %s never changes row, and each receipt and mark matches the form",
  { timeout: 60_000 },
  async (disclosure) => {
    const reached = new Set();
    const run = async (actions) => {
      const world = new World();
      await world.begin(disclosure);
      for (const one of actions) {
        await world[one.verb](one);
        world.check();
      }
      for (const { rows, state } of world.tab.ledger.entries.get().flatMap(({ changes }) => changes)) {
        reached.add(`${rows ? "rows" : "field"} ${state}`);
      }
    };
    const property = fc.asyncProperty(fc.array(action, { maxLength: 30, size: "max" }), run);
    await fc.assert(property, { seed: 8785, numRuns: 150 });
    // A model in which nothing is ever applied would pass too.
    const outcomes = ["field", "rows"].flatMap((unit) =>
      ["applied", "pending", "undone"].map((state) => `${unit} ${state}`),
    );
    expect([...reached]).toEqual(expect.arrayContaining(outcomes));
  },
);
