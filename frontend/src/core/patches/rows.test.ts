import { describe, expect, test } from "vitest";
import { form, list, object, remove, set, text } from "../testing/forms";
import { Tab } from "../testing/tab";
import { receiptOf } from "./journal";

const FORM = form({
  people: list(object({ name: text(), age: { kind: "integer" }, ssn: text({ disclosure: "opt_in" }) })),
  dishes: list(object({ dish: text(), extras: list(object({ extra: text() })) })),
});
const ANN = { name: "Ann", age: 1, ssn: "111" };
const BOB = { name: "Bob", age: 2, ssn: "222" };
const CY = { name: "Cy", age: 3, ssn: "333" };
const DORA = { name: "Dora", age: 3 };
const [SOUP, PIE, TEA] = ["Soup", "Pie", "Tea"].map((dish) => ({ dish }));
const seen = ({ ssn: _, ...shared }) => shared;
const rename = (position, name) => set(["people", position, "name"], name);

/** The agent has been shown everything but the SSNs. */
async function shared(fields = { people: [ANN, BOB, CY] }) {
  const tab = await new Tab(FORM).open();
  for (const [name, value] of Object.entries(fields)) tab.draft.set(name, value);
  tab.share();
  return tab;
}

describe("a hidden value stays with its person", () => {
  test.each([
    [
      "the list is set to other people",
      set("people", [DORA, { name: "Anne", age: 1 }, seen(CY)]),
      [DORA, { name: "Anne", age: 1 }, CY],
    ],
    ["the list is set with Dora for Cy", set("people", [seen(ANN), seen(BOB), DORA]), [ANN, BOB, DORA]],
    ["Cy's row is set to Dora", set(["people", 2], DORA), [ANN, BOB, DORA]],
    ["the list is reordered", set("people", [CY, ANN, BOB].map(seen)), [CY, ANN, BOB]],
    ["a row is added at the top", set("people", [DORA, ...[ANN, BOB, CY].map(seen)]), [DORA, ANN, BOB, CY]],
    ["a row is removed", remove(["people", 0]), [BOB, CY]],
  ])("when %s, which waits for Apply and can be undone", async (_, operation, expected) => {
    const tab = await shared();
    await tab.deliver("patch", [operation]);
    expect([tab.outcome(), tab.fields.people]).toEqual([{ "people.*": "not_shared" }, [ANN, BOB, CY]]);
    await tab.ledger.apply("patch");
    expect(tab.fields.people).toEqual(expected);
    await tab.ledger.undo("patch");
    expect(tab.fields.people).toEqual([ANN, BOB, CY]);
  });

  test("when Bob is removed while the agent answers with the whole list", async () => {
    const tab = await shared();
    tab.draft.removeRow("people", 1);
    await tab.deliver("patch", [set("people", [...[ANN, BOB, CY].map(seen), DORA])]);
    await tab.ledger.apply("patch");
    expect(tab.fields.people).toEqual([ANN, CY, DORA]);
  });

  test("when the agent renames a row that has been removed", async () => {
    const tab = await shared();
    tab.draft.removeRow("people", 1);
    await tab.deliver("patch", [rename(1, "Robert")]);
    await tab.ledger.apply("patch");
    expect([tab.outcome(), tab.fields.people]).toEqual([{ "people.1.name": "edited" }, [ANN, CY]]);
  });

  test("when the agent renames a row that has moved up", async () => {
    const tab = await shared();
    tab.draft.removeRow("people", 0);
    await tab.deliver("patch", [rename(1, "Robert")]);
    expect(tab.fields.people).toEqual([{ ...BOB, name: "Robert" }, CY]);
  });

  test("when a suggestion is applied after its row has moved and the page has been reloaded", async () => {
    const first = await shared();
    await first.deliver("patch", [{ ...rename(2, "Cyrus"), suggest: true }]);
    first.draft.removeRow("people", 0);
    await first.draft.flush();
    const tab = await first.reload();
    await tab.ledger.apply("patch");
    expect(tab.fields.people).toEqual([BOB, { ...CY, name: "Cyrus" }]);
  });

  test("when the agent counts on a removal that the person both made and applied", async () => {
    const tab = await shared();
    await tab.deliver("removal", [remove(["people", 0])]);
    tab.draft.removeRow("people", 0);
    await tab.ledger.apply("removal");
    await tab.deliver("patch", [set(["people", 1, "name"], "Cyrus")]);
    expect(tab.fields.people.map(({ name }) => name)).toEqual(["Bob", "Cyrus"]);
  });

  test("when the agent takes a waiting reorder back by setting the list whole, and then counts rows", async () => {
    const tab = await shared();
    await tab.deliver("reorder", [set("people", [CY, BOB, ANN].map(seen))]);
    await tab.deliver("back", [set("people", [ANN, BOB, CY].map(seen))]);
    await tab.deliver("patch", [rename(0, "Anne")]);
    expect(tab.fields.people).toEqual([{ ...ANN, name: "Anne" }, BOB, CY]);
  });

  test("when one tab types it while another removes the row above", async () => {
    const tab = await shared();
    await tab.draft.flush();
    const other = await new Tab(FORM, tab.disk).open();
    tab.draft.set(["people", 1, "ssn"], "999");
    other.draft.removeRow("people", 0);
    await other.draft.flush();
    await tab.draft.flush();
    expect(tab.fields.people).toEqual([{ ...BOB, ssn: "999" }, CY]);
  });
});

describe("the unit is one field of one row", () => {
  test.each([
    ["by its path", set(["people", 1, "age"], 9)],
    ["in its row", set(["people", 1], { name: "Bob", age: 9 })],
    ["in the whole list", set("people", [ANN, { ...BOB, age: 9 }, CY].map(seen))],
  ])("one value that is set %s is the only one written and marked", async (_, operation) => {
    const tab = await shared();
    await tab.deliver("patch", [operation]);
    expect(tab.fields.people).toEqual([ANN, { ...BOB, age: 9 }, CY]);
    expect(tab.marked).toEqual({ "people.1.age": "applied" });
  });

  test("Undo puts row 2 back after the person has typed in row 1", async () => {
    const tab = await shared();
    await tab.deliver("patch", [rename(1, "Robert")]);
    tab.draft.set(["people", 0, "name"], "Anne");
    tab.focus = ["people.0.name"];
    await tab.ledger.undo("patch");
    expect(tab.fields.people).toEqual([{ ...ANN, name: "Anne" }, BOB, CY]);
  });

  test("typing or focus holds back its own field only", async () => {
    const tab = await shared();
    tab.draft.set(["people", 0, "name"], "Anne");
    tab.focus = ["people.1.name"];
    await tab.deliver("patch", [rename(0, "A"), rename(1, "B"), rename(2, "C")]);
    expect(tab.outcome()).toEqual({
      "people.0.name": "edited",
      "people.1.name": "focused",
      "people.2.name": "applied",
    });
  });

  test("the server's receipt names the list, as both applied and pending if its rows differ", async () => {
    const tab = await shared();
    tab.focus = ["people.1.name"];
    await tab.deliver("patch", [rename(0, "A"), rename(1, "B")]);
    const expected = { status: "partial", appliedFields: ["people"], pendingFields: ["people"] };
    expect(receiptOf(tab.ledger.find("patch"))).toMatchObject(expected);
  });

  test("a suggestion's mark follows its row", async () => {
    const tab = await shared();
    await tab.deliver("patch", [{ ...rename(2, "C"), suggest: true }]);
    tab.draft.removeRow("people", 0);
    expect(tab.marked).toEqual({ "people.1.name": "pending" });
  });

  test("a row of a list inside a row is found after both have moved", async () => {
    const tab = await shared({ dishes: [SOUP, { ...PIE, extras: [{ extra: "Cream" }, { extra: "Ice" }] }] });
    tab.draft.removeRow(["dishes", 1, "extras"], 0);
    tab.draft.removeRow("dishes", 0);
    await tab.deliver("patch", [set(["dishes", 1, "extras", 1, "extra"], "Custard")]);
    expect(tab.fields.dishes).toEqual([{ ...PIE, extras: [{ extra: "Custard" }] }]);
  });
});

describe("rows that hide nothing", () => {
  test("are added, removed and reordered at once, and only the new one is marked", async () => {
    const tab = await shared({ dishes: [SOUP, PIE] });
    await tab.deliver("patch", [set("dishes", [PIE, TEA, SOUP])]);
    expect([tab.fields.dishes, tab.marked]).toEqual([[PIE, TEA, SOUP], { "dishes.1.dish": "applied" }]);
  });

  test("are not removed if the person has typed in them since", async () => {
    const tab = await shared({ dishes: [SOUP, PIE] });
    tab.draft.set(["dishes", 1, "dish"], "Tart");
    await tab.deliver("patch", [remove(["dishes", 1])]);
    expect(tab.outcome()).toEqual({ "dishes.*": "edited" });
  });

  test("stay through Undo if the agent added them and the person has typed in them", async () => {
    const tab = await shared({ dishes: [SOUP] });
    await tab.deliver("patch", [set("dishes", [SOUP, PIE, TEA])]);
    tab.draft.set(["dishes", 2, "dish"], "Coffee");
    await tab.ledger.undo("patch");
    expect(tab.fields.dishes).toEqual([SOUP, { dish: "Coffee" }]);
  });

  test.each([true, false])("are counted after a removal that the person made first (suggest: %s)", async (suggest) => {
    const tab = await shared({ dishes: [SOUP, PIE, TEA] });
    tab.draft.removeRow("dishes", 0);
    await tab.deliver("first", [{ ...remove(["dishes", 0]), suggest }]);
    await tab.deliver("second", [set(["dishes", 1, "dish"], "Coffee")]);
    expect(tab.fields.dishes).toEqual([PIE, { dish: "Coffee" }]);
  });

  test.each([
    ["the added one", (draft) => draft.removeRow("dishes", 1)],
    ["the whole list", (draft) => draft.set("dishes", undefined)],
  ])("are not said to be restored if the person has already removed %s", async (_, removeByHand) => {
    const tab = await shared({ dishes: [SOUP] });
    await tab.deliver("patch", [set("dishes", [SOUP, PIE])]);
    removeByHand(tab.draft);
    await tab.ledger.undo("patch");
    expect(tab.outcome()).toEqual({ "dishes.*": "edited" });
  });

  test("keep what the person has typed when the agent changes one and inserts another in its place", async () => {
    const tab = await shared({ dishes: [{ ...SOUP, extras: [{ extra: "Bread" }] }] });
    tab.draft.set(["dishes", 0, "extras", 0, "extra"], "Toast");
    await tab.deliver("patch", [set("dishes", [PIE, { dish: "Broth", extras: [{ extra: "Bread" }] }])]);
    expect(tab.fields.dishes).toEqual([PIE, { dish: "Broth", extras: [{ extra: "Toast" }] }]);
  });

  test("are counted by a later patch as the earlier one left them", async () => {
    const tab = await shared({ dishes: [SOUP, PIE] });
    await tab.deliver("first", [remove(["dishes", 0])]);
    await tab.deliver("second", [set(["dishes", 0, "dish"], "Tart")]);
    expect(tab.fields.dishes).toEqual([{ dish: "Tart" }]);
  });
});

describe("a rearrangement that waits", () => {
  const EVE = { name: "Eve" };
  const listWith = (...rows) => set("people", [...[ANN, BOB, CY].map(seen), ...rows]);

  async function afterBoth(earlier, later) {
    const tab = await shared();
    for (const [id, operation] of earlier.entries()) await tab.deliver(`earlier-${id}`, [operation]);
    tab.share("next turn");
    await tab.deliver("later", [later], "next turn");
    await tab.ledger.applyAll();
    return [tab.fields.people, tab.ledger.entries.get().map((entry) => receiptOf(entry).status)];
  }

  test.each([
    ["a whole list", listWith(DORA)],
    ["an added row", set(["people", 3], DORA)],
  ])("is replaced by a later whole list, if it is %s", async (_, earlier) => {
    expect(await afterBoth([earlier], listWith(DORA, EVE))).toEqual([
      [ANN, BOB, CY, DORA, EVE],
      ["rejected", "applied"],
    ]);
  });

  test("is replaced with the suggestions for its new row", async () => {
    const [, statuses] = await afterBoth([listWith(DORA), rename(3, "Dot")], listWith(DORA, EVE));
    expect(statuses).toEqual(["rejected", "rejected", "applied"]);
  });

  test("is replaced by a later one that puts another row in the same place", async () => {
    const [people] = await afterBoth([set(["people", 2], DORA)], set(["people", 2], EVE));
    expect(people).toEqual([ANN, BOB, EVE]);
  });

  test("stays beside a later one that only adds a row", async () => {
    const [people] = await afterBoth([listWith(DORA)], set(["people", 3], EVE));
    expect(people).toEqual([ANN, BOB, CY, DORA, EVE]);
  });
});

test("an empty list that is set for a list with no value changes nothing", async () => {
  const tab = await shared({});
  await tab.deliver("patch", [set("dishes", [])]);
  expect([tab.outcome(), tab.marked]).toEqual([{ "dishes.*": "unchanged" }, {}]);
});

test("an empty list is written to a required list with no value, which could not be submitted otherwise", async () => {
  const tab = await new Tab(form({ dishes: list(object({ dish: text() }), { required: true }) })).open();
  tab.share();
  await tab.deliver("patch", [set("dishes", [])]);
  expect(tab.fields).toEqual({ dishes: [] });
});

test("an Apply that applies nothing leaves the receipt of an Undo as it was", async () => {
  const tab = await shared();
  tab.draft.removeRow("people", 1);
  await tab.deliver("patch", [rename(0, "Anne"), rename(1, "Robert")]);
  await tab.ledger.undo("patch");
  await tab.ledger.apply("patch");
  expect(receiptOf(tab.ledger.find("patch")).status).toBe("undone");
});

test("the first rows of an empty list are applied at once, for nothing in it is hidden yet", async () => {
  const tab = await shared({});
  await tab.deliver("patch", [set("people", [DORA])]);
  expect(tab.fields.people).toEqual([DORA]);
});

test("a receipt does not tell whether a hidden field is filled", async () => {
  const tab = await shared({ people: [seen(ANN), seen(BOB)] });
  await tab.deliver("patch", [remove(["people", 0])]);
  expect(tab.outcome()).toEqual({ "people.*": "not_shared" });
});

test("a row's id is in no snapshot", async () => {
  const tab = await shared();
  expect(tab.share().snapshot.fields).toEqual({ people: [ANN, BOB, CY].map(seen) });
});
