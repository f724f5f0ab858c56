// A list whose rows have a hidden part, under any order of typing, half-typed values, adding, removing, reordering,
// patches, a late Apply, Dismiss and Undo. What must hold is in `rowChecks.ts`.
//
// A subclass is one kind of form. It gives `rows` as the person sees them, `ledger`, `draft`, `marked`, `receipt(id)` and
// `settled()`; the person's `addRow`, `removeRow`, `reorder`, `typeIn`, `halfTypeIn` and `focusOn`; and the agent's
// `share` and `patch`.

import fc from "fast-check";
import { expect } from "vitest";
import { locate } from "../form/rows";
import { form, list, object, remove, set, text } from "./forms";
import { cellFor, checkMarks, checkReceipt, checkRows, checkUndoKeepsTyping, checkWrite } from "./rowChecks";
import { isHalfTyped, personIn, valuesOf } from "./rowValues";

const KEYS = ["name", "town"];

export class RowsModel {
  clock = 0;
  inFlight = [];
  delivered = [];
  /** By a patch's id: whether the form has been seen to take some of it, and to give some of it back. */
  fates = new Map();
  /** For each value that the agent has set by its path, the turn in which it did. */
  turnOf = new Map();
  /** For each of the agent's values, what its control showed just before. */
  replacedBy = new Map();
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

  /** The person types the very value that a suggestion proposes. */
  typeProposed({ at }) {
    const changes = this.ledger.entries.get().flatMap((entry) => entry.changes);
    const waiting = changes.filter((change) => change.state === "pending" && !change.rows && this.hasRowFor(change));
    const change = waiting[at % waiting.length];
    const cell = change && cellFor(this.rows, change);
    if (!cell) return undefined;
    this.reached.add("typed what was suggested");
    this.turnOf.delete(change.steps[0].value);
    return this.typeIn(cell.at, cell.key, change.steps[0].value);
  }

  hasRowFor({ address }) {
    return locate(this.draft.read(), address) !== undefined;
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
    this.hasLostRow = false;
  }

  propose({ edit, at, key, suggest }) {
    const { view } = this;
    const fresh = this.newRow("agent", KEYS);
    const value = view[at] && this.value(personIn(view[at].name), "agent");
    const edited = view.map((row, position) => (position === at ? { ...row, [key]: value } : row));
    const wholeList = (rows) => [[set("people", rows)], rows];
    const edits = {
      setField: () => [[set(["people", at, key], value)], edited],
      append: () => [[set(["people", view.length], fresh)], [...view, fresh]],
      removeRow: () => [[remove(["people", at])], view.toSpliced(at, 1)],
      replaceRow: () => [[set(["people", at], fresh)], view.with(at, fresh)],
      replaceByField: () => [KEYS.map((one) => set(["people", at, one], fresh[one])), view.with(at, fresh)],
      editInList: () => wholeList(edited),
      reverse: () => wholeList(view.toReversed()),
      insertInList: () => wholeList(view.toSpliced(at, 0, fresh)),
      replaceInList: () => wholeList(view.with(at, fresh).toReversed()),
    };
    // With nothing hidden, a row that is written over is the same row with other values. That mixes no one's secrets.
    // So is one that was removed, or has kept no value, if a list is then set whole with a new row in its place.
    const shown = valuesOf(this.turn.fields.people ?? []);
    const keepsNoValue = value && !Object.values(edited[at]).some((one) => shown.includes(one));
    this.hasLostRow ||= edit === "removeRow" || (keepsNoValue && /setField|editInList/.test(edit));
    const writesOver = edit.startsWith("replace") || (this.hasLostRow && /InList|reverse/.test(edit));
    const mayMixPeople = !this.hides && writesOver;
    const [asked, nextView] = edits[view[at] && !mayMixPeople ? edit : "append"]();
    if (edit === "setField" && value) this.turnOf.set(value, this.turn);
    this.view = nextView;
    const operations = asked.map((operation) => ({ ...operation, suggest }));
    this.inFlight.push({ id: `patch-${this.clock++}`, turn: this.turn, operations });
  }

  /** Each text of one row is written by a patch of its own. */
  async rewrite(action) {
    for (const key of KEYS) this.propose({ ...action, edit: "setField", key });
    while (this.inFlight.length > 0) await this.deliver(action);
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
    const before = this.rows;
    await this.checked(id, () => this.ledger.undo(id));
    checkUndoKeepsTyping(before, this.rows, this.ledger.find(id).changes);
  }

  dismiss({ at }) {
    const id = this.delivered[at % this.delivered.length];
    return id && this.checked(id, () => this.ledger.dismiss(id));
  }

  /** Runs a write, and holds what the dock says of it, and its marks, to what has changed in the form. */
  async checked(id, write) {
    const before = this.rows;
    const earlier = this.ledger.find(id)?.changes ?? [];
    await write();
    const { changes } = this.ledger.find(id);
    const settled = changes.filter(({ state }, at) => /applied|undone/.test(state) && state !== earlier[at]?.state);
    checkWrite(this, before, settled);

    const fate = this.fates.get(id) ?? { hasWritten: false, isUndone: false };
    this.fates.set(id, fate);
    if (settled.length === 0) return;
    Object.assign(fate, { hasWritten: true, isUndone: settled[0].state === "undone" });
    for (const change of settled.filter(({ state, rows }) => state === "applied" && !rows)) {
      const held = this.heldBefore(before, change);
      this.replacedBy.set(change.steps[0].value, held && !isHalfTyped(held) ? held : undefined);
    }
  }

  /** The row is known by a value that it has kept, since one write may also move it. */
  heldBefore(before, { path: [, at, key], before: noted }) {
    const kept = Object.entries(this.rows[at]).filter(([other]) => other !== key);
    const rows = before.filter((row) => kept.every(([other, value]) => row[other] === value));
    return rows.length === 1 ? rows[0][key] : noted || undefined;
  }

  async check() {
    checkRows(this);
    checkMarks(this);
    for (const id of this.delivered) {
      const { changes } = this.ledger.find(id);
      checkReceipt(await this.receipt(id), changes, this.fates.get(id) ?? { hasWritten: false });
    }
  }

  get outcomes() {
    const changes = this.ledger.entries.get().flatMap((entry) => entry.changes);
    return [...this.reached, ...changes.map(({ rows, state }) => `${rows ? "rows" : "field"} ${state}`)];
  }
}

const VERBS = [
  "add remove reorder type type typeProposed halfType focus",
  "send propose rewrite deliver deliver deliver deliver apply apply dismiss undo undo",
].join(" ");
const EDITS = [
  "setField setField setField setField append removeRow replaceRow replaceByField",
  "editInList reverse insertInList replaceInList",
].join(" ");

/** `MODEL_SEED=2 MODEL_RUNS=1000 npx vitest run model` searches further than the run that is always made. */
const { MODEL_SEED = 8785, MODEL_RUNS } = process.env;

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
        await model.settled();
        await model.check();
        for (const outcome of model.outcomes) reached.add(outcome);
      }
    } finally {
      await model.close?.();
    }
  };
  const options = { seed: Number(MODEL_SEED), numRuns: Number(MODEL_RUNS ?? numRuns) };
  await fc.assert(fc.asyncProperty(fc.array(action, { maxLength: 30, size: "max" }), run), options);
  // A model in which nothing is ever applied would pass too.
  const outcomes = ["field", "rows"].flatMap((unit) =>
    ["applied", "pending", "undone"].map((state) => `${unit} ${state}`),
  );
  expect([...reached]).toEqual(
    expect.arrayContaining([...outcomes, "patch beside a half-typed value", "typed what was suggested"]),
  );
}
