// Two tabs on one draft, under any order of typing, focus, patches, Undo, Apply, reset and crashes.
// Every value is written once only, so where a value came from can be read off it.

import fc from "fast-check";
import { expect, test } from "vitest";
import { form, set, text } from "../testing/forms";
import { newDisk, Tab } from "../testing/tab";

const NAMES = ["a", "b", "c"];
const FORM = form(Object.fromEntries(NAMES.map((name) => [name, text()])));

class World {
  disk = newDisk();
  clock = 0;
  landed = new Set();

  async begin() {
    this.tabs ??= [new Tab(FORM, this.disk), new Tab(FORM, this.disk)];
    const key = `session-${this.clock++}`;
    for (const tab of this.tabs) await tab.open(key);
    this.patches = [];
    // For each field, the person's last value and whatever may rightly have replaced it.
    this.allowed = Object.fromEntries(NAMES.map((name) => [name, new Set([undefined])]));
    this.send({ at: 0 });
  }

  async type({ at, name }) {
    // Of two unsaved edits of one field either may win, so the earlier one is saved first.
    if (this.typist?.[name] === 1 - at) await this.tabs[1 - at].draft.flush();
    this.typeNow(at, name);
  }

  typeNow(at, name) {
    const value = `typed-${this.clock++}`;
    this.typist = { ...this.typist, [name]: at };
    this.tabs[at].draft.set(name, value);
    this.allowed[name] = new Set([value]);
  }

  focus({ at, names }) {
    this.tabs[at].focus = names.slice(1);
  }

  save({ at }) {
    return this.tabs[at].draft.flush();
  }

  /** The other tab is a duplicate of this one: it follows the same session. */
  send({ at }) {
    const key = `turn-${this.clock++}`;
    const { base, snapshot } = this.tabs[at].share(key);
    this.tabs[1 - at].ledger.remember(key, base);
    this.turn = { key, seen: Object.fromEntries(NAMES.map((name) => [name, [snapshot.fields[name]]])) };
  }

  propose({ names }) {
    const id = `patch-${this.clock++}`;
    this.patches.push({ id, turn: this.turn, operations: names.map((name) => set(name, `${id}-${name}`)) });
  }

  patch(index) {
    if (this.patches.length === 0) this.propose({ names: NAMES });
    return this.patches.at(-1 - (index % this.patches.length));
  }

  async deliver({ at, index }, meanwhile = async () => {}) {
    const tab = this.tabs[at];
    const { id, turn, operations } = this.patch(index);
    for (const { path, value } of operations) {
      const [name] = path;
      if (turn.seen[name].some((seen) => this.allowed[name].has(seen))) this.allowed[name].add(value);
      turn.seen[name].push(value);
    }
    this.disk.onCommit = (before, after) => {
      for (const { path, value } of operations) {
        if (after.fields[path[0]] !== value || before?.fields[path[0]] === value) continue;
        if (this.landed.has(value)) this.fault = `${value} landed twice`;
        if (tab.focus.includes(path[0])) this.fault = `${value} landed in a focused field`;
        this.landed.add(value);
      }
    };
    await Promise.all([tab.deliver(id, operations, turn.key), tab.deliver(id, operations, turn.key), meanwhile()]);
    this.disk.onCommit = () => {};
  }

  /** A keystroke at some moment of a patch's transaction. */
  async race(action) {
    await this.save({ at: 1 - action.at });
    await this.deliver(action, async () => {
      for (let tick = 0; tick < action.step * 2; tick++) await null;
      this.typeNow(action.at, action.name);
    });
  }

  undo({ at, index }) {
    return this.tabs[at].ledger.undo(this.patch(index).id);
  }

  apply({ at, index }) {
    const { id } = this.patch(index);
    for (const { state, name } of this.tabs[at].ledger.find(id)?.changes ?? []) {
      if (state !== "pending") continue;
      this.allowed[name].add(`${id}-${name}`);
      // The person has put back the very value that the other tab's Undo is entitled to take away.
      const twin = this.tabs[1 - at].ledger.find(id)?.changes.find((change) => change.name === name);
      if (twin?.state === "applied") this.allowed[name].add(twin.before);
    }
    return this.tabs[at].ledger.apply(id);
  }

  /** Dies before the journal's first note, before the draft's write, before the second note, or after all three. */
  async crash(action) {
    await this.save(action);
    this.tabs[action.at].writesLeft = action.step;
    await this[action.during](action);
    this.tabs[action.at] = await this.tabs[action.at].reload();
    expect(this.tabs[action.at].ledger.entries.get().filter((entry) => entry.writing)).toEqual([]);
  }

  async reset({ at }) {
    await this.check();
    await this.tabs[at].draft.clear();
    for (const tab of this.tabs)
      for (const { id, operations, turn } of this.patches) await tab.deliver(id, operations, turn.key);
    expect(this.disk.record.fields).toEqual({});
    await this.begin();
  }

  async check() {
    for (const at of [0, 1, 0]) await this.save({ at });
    expect(this.fault).toBeUndefined();
    expect(this.tabs[1].fields).toEqual(this.tabs[0].fields);
    for (const name of NAMES) expect([...this.allowed[name]]).toContain(this.tabs[0].fields[name]);
  }
}

const VERBS = "type type focus save send propose propose deliver deliver race undo apply crash crash check reset";
const action = fc.record({
  verb: fc.constantFrom(...VERBS.split(" ")),
  during: fc.constantFrom("deliver", "deliver", "undo", "apply"),
  at: fc.constantFrom(0, 0, 1),
  name: fc.constantFrom(...NAMES),
  names: fc.shuffledSubarray(NAMES, { minLength: 1 }),
  index: fc.nat(2),
  step: fc.nat(3),
});

test("no human edit is lost, and no patch lands twice", { timeout: 60_000 }, async () => {
  const reached = new Set();
  const run = async (actions) => {
    const world = new World();
    await world.begin();
    for (const one of actions) await world[one.verb](one);
    await world.check();
    for (const { changes } of world.tabs[0].ledger.entries.get()) {
      for (const { state, obstacle } of changes) reached.add(`${state} ${obstacle ?? ""}`.trim());
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(action, { maxLength: 40, size: "max" }), run), {
    seed: 8785,
    numRuns: 400,
  });
  // A model in which nothing is ever applied would pass too.
  const outcomes = ["applied", "undone", "applied edited", "pending edited", "pending focused", "pending interrupted"];
  expect([...reached]).toEqual(expect.arrayContaining(outcomes));
});
