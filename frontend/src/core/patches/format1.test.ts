// `format1.json` holds drafts and journals of format 1. Its rows have no ids, and its changes hold whole lists.

import { expect, test } from "vitest";
import STORED from "../testing/format1.json";
import { form, list, object, set, text } from "../testing/forms";
import { newDisk, Tab } from "../testing/tab";

const FORM = form({ title: text(), people: list(object({ name: text(), ssn: text({ disclosure: "opt_in" }) })) });
const ANN = { name: "Ann", ssn: "111" };
const BOB = { name: "Bob", ssn: "222" };

function load({ draft, sessionStorage }) {
  const session = new Map(Object.entries(sessionStorage).map(([key, value]) => [key, JSON.stringify(value)]));
  return new Tab(FORM, { ...newDisk(), record: draft }, session).open();
}

test.each(["applied", "interrupted"])("a patch that was %s is found in the draft, and is undone", async (name) => {
  const tab = await load(STORED[name]);
  expect(tab.fields).toEqual({ title: "T", people: [ANN, { ...BOB, name: "Robert" }] });
  await tab.ledger.undo("patch");
  expect(tab.fields).toEqual({ people: [ANN, BOB] });
});

test("a suggestion for a whole list is applied, and undone", async () => {
  const tab = await load(STORED.suggested);
  await tab.ledger.apply("patch", "people");
  expect(tab.fields.people).toEqual([BOB]);
  await tab.ledger.undo("patch");
  expect(tab.fields.people).toEqual([ANN, BOB]);
});

test("an edit that had not been saved is put back", async () => {
  const tab = await load(STORED.unsaved);
  expect(tab.fields.people).toEqual([ANN, { ...BOB, ssn: "999" }]);
});

test("a patch on an old snapshot is applied while the list is unchanged", async () => {
  const tab = await load(STORED.shared);
  await tab.deliver("patch", [set(["people", 0, "name"], "Anne")]);
  expect(tab.outcome()).toEqual({ "people.0.name": "applied" });
});

test("a patch on an old snapshot is only suggested once the list has changed", async () => {
  const tab = await load(STORED.shared);
  tab.draft.removeRow("people", 0);
  await tab.deliver("patch", [set(["people", 0, "name"], "Anne")]);
  expect([tab.outcome(), tab.fields.people]).toEqual([{ "people.0.name": "edited" }, [BOB]]);
});
