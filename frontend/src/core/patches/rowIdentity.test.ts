import { describe, expect, test } from "vitest";
import { form, list, object, remove, set, text } from "../testing/forms";
import { Tab } from "../testing/tab";

const PERSON = object({
  name: object({ first: text(), last: text() }),
  born: text(),
  relation: { kind: "choice" },
  phones: list(text()),
  ssn: text({ disclosure: "opt_in" }),
});
const FORM = form({ people: list(PERSON) });
const ANN = { name: { first: "Ann", last: "Lee" }, ssn: "111" };
const CY = { name: { first: "Cy", last: "Lee" }, ssn: "333" };
const DORA = { name: { first: "Dora", last: "Jones" }, born: "2015" };
const inCysRow = (path, value) => set(["people", 1, ...path.split(".")], value);
const [FIRST, LAST, BORN] = [inCysRow("name.first", "Dora"), inCysRow("name.last", "Jones"), inCysRow("born", "2015")];

async function shared(people = [ANN, CY]) {
  const tab = await new Tab(FORM).open();
  tab.draft.set("people", people);
  tab.share();
  return tab;
}

describe("a person who replaces another field by field does not get their hidden value", () => {
  test.each([
    ["the whole name", [inCysRow("name", DORA.name), BORN], DORA],
    ["the first name", [FIRST, BORN], { ...DORA, name: { first: "Dora", last: "Lee" } }],
  ])("when one patch sets %s and the birth date", async (_, operations, expected) => {
    const tab = await shared();
    await tab.deliver("patch", operations);
    expect([tab.outcome(), tab.fields.people]).toEqual([{ "people.*": "not_shared" }, [ANN, CY]]);
    await tab.ledger.apply("patch");
    expect(tab.fields.people).toEqual([ANN, expected]);
  });

  test.each([
    ["the name comes first", [FIRST, LAST, BORN]],
    ["the birth date comes first", [BORN, FIRST, LAST]],
    ["the first is only suggested", [{ ...FIRST, suggest: true }, BORN, LAST]],
    [
      "the last sets the row whole",
      [FIRST, set(["people", 1], { ...DORA, name: { first: "Dora", last: "Lee" } }), LAST],
    ],
  ])("when each field has a patch of its own, and %s", async (_, operations) => {
    const tab = await shared();
    for (const [id, operation] of operations.entries()) await tab.deliver(`patch-${id}`, [operation]);
    await tab.ledger.applyAll();
    expect(tab.fields.people).toEqual([ANN, DORA]);
  });

  test("when a walkthrough reads the form between the sets of one turn", async () => {
    const tab = await shared();
    for (const [read, operation] of [FIRST, LAST, BORN].entries()) {
      tab.share(`read-${read}`);
      const origin = { turnId: "turn" };
      await tab.ledger.receive({ id: `set-${read}`, operations: [operation], baseKey: `read-${read}`, origin });
    }
    await tab.ledger.applyAll();
    expect(tab.fields.people).toEqual([ANN, DORA]);
  });

  test("when two rows swap names", async () => {
    const tab = await shared();
    await tab.deliver("patch", [set(["people", 0, "name", "first"], "Cy"), inCysRow("name.first", "Ann")]);
    await tab.ledger.apply("patch");
    expect(tab.fields.people).toEqual([CY, ANN]);
  });
});

describe("a row keeps its hidden value, and is written at once", () => {
  const cy = { ...CY, relation: "son", phones: ["1", "2"] };

  test.each([
    ["one part of its name is corrected", [inCysRow("name", { first: "Cyrus", last: "Lee" })]],
    ["a choice is changed and a blank is filled", [inCysRow("relation", "stepson"), BORN]],
    ["a list inside it is shortened and a blank is filled", [remove(["people", 1, "phones", 0]), BORN]],
  ])("when %s", async (_, operations) => {
    const tab = await shared([ANN, cy]);
    await tab.deliver("patch", operations);
    expect([new Set(Object.values(tab.outcome())), tab.fields.people[1].ssn]).toEqual([new Set(["applied"]), "333"]);
  });

  test("when its name is corrected in one turn and a blank is filled in the next", async () => {
    const tab = await shared();
    await tab.deliver("first", [inCysRow("name.first", "Cyrus")]);
    tab.share("next turn");
    await tab.deliver("patch", [BORN], "next turn");
    expect(tab.fields.people[1]).toEqual({ name: { first: "Cyrus", last: "Lee" }, born: "2015", ssn: "333" });
  });
});
