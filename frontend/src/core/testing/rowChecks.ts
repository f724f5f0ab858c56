// What must hold in the model of rows. Each check reads the model and changes nothing in it. What the form shows is
// the evidence: the journal is asked only what the dock would say.

import { expect } from "vitest";
import { cellsOf, isAgents, personIn, timeOf, valuesOf } from "./rowValues";

const changesOf = (model) => model.ledger.entries.get().flatMap((entry) => entry.changes);
const inState = (changes, wanted) => changes.filter(({ state }) => state === wanted);

/** The control that a change of one field is for, as its name and value, if exactly one row is about that person. */
export function cellFor(rows, { path, steps }) {
  const positions = [...rows.keys()].filter((at) => personIn(rows[at].name) === personIn(steps[0].value));
  if (positions.length !== 1) return undefined;
  const [at, key] = [positions[0], path.at(-1)];
  return { at, key, name: `people.${at}.${key}`, held: rows[at][key] };
}

export function checkRows({ rows, hides, turnOf }) {
  const mixed = rows.filter((row) => new Set(Object.values(row).map(personIn)).size !== 1);
  expect(mixed, "a row is about one person").toEqual([]);
  if (!hides) return;
  const ssns = rows.flatMap(({ ssn }) => ssn ?? []);
  expect(new Set(ssns).size, "no hidden value is copied").toBe(ssns.length);
  const rewritten = rows.filter(({ name, town, ssn }) => {
    const isOfOneTurn = turnOf.has(name) && turnOf.get(name) === turnOf.get(town);
    return ssn && isOfOneTurn && timeOf(ssn) < Math.min(timeOf(name), timeOf(town));
  });
  expect(rewritten, "a hidden value does not outlast all the texts of its row").toEqual([]);
}

export function checkMarks(model) {
  const { rows, marked } = model;
  const changes = changesOf(model);
  const written = JSON.stringify(inState(changes, "applied").map(({ steps }) => steps));
  const waiting = inState(changes, "pending");
  const forFields = waiting.filter((change) => !change.rows);
  const suggested = forFields.map(({ path, steps }) => `${personIn(steps[0].value)} ${path.at(-1)}`);
  for (const [name, value] of cellsOf(rows)) {
    if (marked[name] === "pending") expect(suggested).toContain(`${personIn(value)} ${name.split(".")[2]}`);
    if (marked[name] === "applied") expect(written, "only what the agent wrote is marked").toContain(`"${value}"`);
  }
  if (waiting.length === 0) expect(Object.values(marked), "no mark outlasts its suggestion").not.toContain("pending");
  for (const change of forFields.filter((one) => model.hasRowFor(one))) {
    const cell = cellFor(rows, change);
    if (!cell) continue;
    expect(marked[cell.name], `the mark of a suggestion for ${cell.name}`).toBe("pending");
    expect(cell.held, "a value that is there is not suggested").not.toBe(change.steps[0].value);
  }
}

/** `patch.isUndone` and `patch.hasWritten` are what the model has seen the form do. */
export function checkReceipt(receipt, changes, patch) {
  const there = inState(changes, "unchanged");
  const isDone = (change) => change.state === "applied" || (there.includes(change) && !change.obstacle);
  // A withheld value that is there already is reported like a wrong guess.
  const waits = inState(changes, "pending").length > 0 || !there.every(isDone);
  expect(receipt.pendingFields).toEqual(waits ? ["people"] : []);
  if (patch.isUndone) return expect(receipt.status).toBe("undone");
  expect(inState(changes, "applied").length + inState(changes, "undone").length > 0).toBe(patch.hasWritten);
  expect(receipt.appliedFields).toEqual(changes.some(isDone) ? ["people"] : []);
  if (changes.every(isDone)) expect(receipt.status).toBe("applied");
  else if (changes.some(isDone)) expect(receipt.status).toBe("partial");
  else expect(receipt.status).toBe(waits ? "pending" : "rejected");
}

/** `settled` are the changes that a patch, an Apply or an Undo has just applied or undone. */
export function checkWrite(model, before, settled) {
  const { rows, marked } = model;
  if (settled.length === 0) expect(rows, "what is not applied changes nothing").toEqual(before);
  else expect(rows, "what is applied or undone changes the form").not.toEqual(before);
  for (const change of settled.filter((one) => !one.rows)) {
    const [, number, key] = change.label.match(/(\d+) › (.*)/);
    const held = rows[number - 1][key];
    const { value } = change.steps[0];
    if (change.state === "applied") expect(held, `what ${change.label} was filled with`).toBe(value);
    else expect(held, `what ${change.label} was restored to`).toBe(model.replacedBy.get(value));
  }
  if (settled.some(({ state }) => state === "undone")) return;
  for (const [name, value] of cellsOf(rows)) {
    if (!valuesOf(before).includes(value)) expect(marked[name], `the mark of ${value}`).toBeDefined();
  }
}

/** A row that the agent has added may repeat what the person typed in another. */
export function checkUndoKeepsTyping(before, after, changes) {
  const written = JSON.stringify(changes.map(({ steps }) => steps));
  const typed = valuesOf(before).filter((value) => !isAgents(value) && !written.includes(`"${value}"`));
  expect(valuesOf(after), "Undo takes nothing that the person typed").toEqual(expect.arrayContaining(typed));
}
