import { describe, expect, test, vi } from "vitest";
import { form, json, list, object, set, text } from "../testing/forms";
import { Tab } from "../testing/tab";
import { receiptOf } from "./journal";
import { suggestionsIn } from "./repeats";

const box = { kind: "boolean" };
const FORM = form({
  name: text(),
  city: text(),
  home: object({ street: text(), zip: text() }),
  agree: box,
  news: box,
  consents: list({ kind: "choice" }),
  people: list(object({ name: text(), adult: box })),
  params: json(),
});
const unsure = (path, value) => ({ ...set(path, value), suggest: true });

async function holding(fields = {}) {
  const tab = await new Tab(FORM).open();
  for (const [name, value] of Object.entries(fields)) tab.draft.set([name], value);
  tab.share();
  return tab;
}

test("what the agent is unsure of waits for Apply, while the rest of its patch is applied", async () => {
  const tab = await holding();
  await tab.deliver("patch", [set("name", "Ada"), unsure("city", "Leeds")]);
  expect([tab.outcome(), tab.fields]).toEqual([{ name: "applied", city: "unsure" }, { name: "Ada" }]);
  await tab.ledger.apply("patch", "city");
  expect(tab.fields).toEqual({ name: "Ada", city: "Leeds" });
});

test("an unsure object clears none of the fields that it leaves out", async () => {
  const tab = await holding({ home: { zip: "LS1" } });
  await tab.deliver("patch", [unsure("home", { street: "Mill Lane" })]);
  expect(tab.outcome()).toEqual({ "home.street": "unsure", "home.zip": "unsure" });
});

test("a value that the field holds is not suggested", async () => {
  const tab = await holding({ city: "Leeds" });
  await tab.deliver("patch", [unsure("city", "Leeds")]);
  expect(tab.outcome()).toEqual({});
});

test("a right guess at an unshared field looks like a wrong one", async () => {
  const tab = await holding({ city: "Leeds", name: "Ada" });
  tab.ledger.remember("turn", { slots: {}, opened: [] });
  await tab.deliver("patch", [unsure("city", "Leeds"), unsure("name", "Bo")]);
  expect(tab.outcome()).toEqual({ name: "not_shared", city: "not_shared" });
});

describe("a suggestion whose value the person types", () => {
  async function suggested() {
    const tab = await holding();
    await tab.deliver("patch", [unsure("city", "Leeds")]);
    tab.ledger.reported("patch", tab.ledger.find("patch").unreported);
    return tab;
  }

  test("is settled, with no mark and nothing to undo", async () => {
    const tab = await suggested();
    tab.draft.set("city", "Leeds");
    await tab.settled();
    const entry = tab.ledger.find("patch");
    expect([tab.outcome(), tab.marked, receiptOf(entry).status]).toEqual([{ city: "unchanged" }, {}, "applied"]);
    expect(entry.unreported).not.toBeNull();
  });

  test("is not filled in by an Apply that was already under way", async () => {
    const tab = await suggested();
    const applying = tab.ledger.apply("patch");
    tab.draft.set("city", "Leeds");
    await applying;
    expect([tab.outcome(), tab.fields]).toEqual([{ city: "unchanged" }, { city: "Leeds" }]);
  });

  test("in a withheld field is settled, and the agent is told nothing", async () => {
    const tab = await holding();
    await tab.deliver("patch", [set("city", "Leeds")], "a turn that this page never sent");
    tab.ledger.reported("patch", tab.ledger.find("patch").unreported);
    tab.draft.set("city", "Leeds");
    await tab.settled();
    const entry = tab.ledger.find("patch");
    expect([tab.marked, receiptOf(entry).status, entry.unreported]).toEqual([{}, "pending", null]);
  });

  test("was the last one, so a keystroke no longer makes the ledger read the draft", async () => {
    const tab = await suggested();
    tab.draft.set("city", "Leeds");
    await tab.settled();
    tab.draft.set("city", "Leeds, UK");
    const read = vi.spyOn(tab.draft, "read");
    await tab.settled();
    expect(read).not.toHaveBeenCalled();
  });
});

test("Apply all ticks no checkbox, wherever it is", async () => {
  const tab = await holding({ news: true });
  await tab.deliver("patch", [
    unsure("name", "Ada"),
    unsure("agree", true),
    unsure("news", false),
    unsure("consents", ["terms"]),
    unsure("people", [{ name: "Bo", adult: true }]),
    unsure("params", true),
  ]);
  await tab.deliver("items", [unsure(["people", 0, "adult"], true), unsure(["consents", 0], "terms")]);
  await tab.ledger.applyAll();
  expect(tab.fields).toEqual({ name: "Ada", news: false, params: "true" });
  await tab.ledger.apply("patch", "agree");
  expect(tab.fields.agree).toBe(true);
});

test("a journal from before sources and unsure values opens whole", async () => {
  const tab = await holding({ name: "Ada" });
  const change = (name, value) => ({ name, label: name, path: [name], steps: [{ ...set([], value), slot: name }] });
  const changes = [
    { ...change("name", "Ada"), state: "applied", after: "Ada" },
    { ...change("city", "Leeds"), state: "pending", obstacle: "focused" },
  ];
  const entry = { id: "old", baseKey: "turn", opened: [], changes, refused: false, undone: false, unreported: null };
  tab.session.set("journal", JSON.stringify({ entries: [entry], bases: [] }));
  await tab.open();
  expect(tab.ledger.entries.get()).toEqual([entry]);
  await tab.ledger.undo("old");
  await tab.ledger.applyAll();
  expect(tab.fields).toEqual({ city: "Leeds" });
});

describe.each([
  ["a field", unsure("city", "Leeds"), { city: "Leeds" }],
  ["a new row", unsure("people", [{ name: "Bo" }]), { people: [{ name: "Bo" }] }],
])("%s that is suggested twice", (_, operation, applied) => {
  async function suggestedTwice() {
    const tab = await holding();
    await tab.deliver("first", [operation]);
    tab.share("next turn");
    await tab.deliver("second", [operation], "next turn");
    return tab;
  }
  const statuses = (tab) => tab.ledger.entries.get().map((entry) => receiptOf(entry).status);

  test("is shown once, by the later patch", async () => {
    const { ledger } = await suggestedTwice();
    expect(suggestionsIn(ledger.entries.get())).toEqual(ledger.find("second").changes);
  });

  test("is applied once, which settles both", async () => {
    const tab = await suggestedTwice();
    await tab.ledger.applyAll();
    expect([tab.fields, statuses(tab)]).toEqual([applied, ["applied", "applied"]]);
  });

  test("is dismissed once, which settles both", async () => {
    const tab = await suggestedTwice();
    await tab.ledger.dismiss("second");
    expect([tab.marked, statuses(tab)]).toEqual([{}, ["rejected", "rejected"]]);
  });
});

describe("an answer to a message that was sent before the one before was answered", () => {
  async function answered(fields, first, second) {
    const tab = await holding(fields);
    tab.share("next turn");
    await tab.deliver("first", [first]);
    await tab.deliver("patch", [second], "next turn");
    return tab;
  }

  test("replaces that answer's value in a row", async () => {
    const name = ["people", 0, "name"];
    const tab = await answered({ people: [{ name: "Bo" }] }, set(name, "First"), set(name, "Second"));
    expect(tab.fields).toEqual({ people: [{ name: "Second" }] });
  });

  test("only suggests rows for a list that the other has rearranged, and does not blame the person", async () => {
    const tab = await answered({}, set("people", [{ name: "Ann" }]), set("people", [{ name: "Bo" }]));
    expect(tab.outcome()).toEqual({ "people.*": "overtaken" });
  });

  test("keeps the other's part of an object", async () => {
    const tab = await answered({}, set("home", { zip: "LS1" }), set("home", { street: "Mill Lane" }));
    expect(tab.fields).toEqual({ home: { zip: "LS1", street: "Mill Lane" } });
  });
});
