import { describe, expect, test } from "vitest";
import { form, set, text } from "../testing/forms";
import { Tab } from "../testing/tab";
import { receiptOf } from "./journal";

const FORM = form({ title: text(), summary: text() });
const BOTH = [set("title", "T"), set("summary", "S")];

async function shared() {
  const tab = await new Tab(FORM).open();
  tab.share();
  return tab;
}

const status = (tab, id = "patch") => tab.ledger.find(id) && receiptOf(tab.ledger.find(id)).status;

test("all of a patch lands in one revision, which its receipt names", async () => {
  const tab = await shared();
  await tab.deliver("patch", BOTH);
  expect(tab.disk.record).toMatchObject({ revision: 1, fields: { title: "T", summary: "S" } });
  expect(receiptOf(tab.ledger.find("patch"))).toEqual({
    status: "applied",
    appliedFields: ["title", "summary"],
    pendingFields: [],
    draftRevision: 1,
  });
});

test.each([
  ["before the journal has it, it is applied when it comes again", 0, "applied", { title: "T", summary: "S" }],
  ["before the draft has it, it becomes a suggestion", 1, "pending", {}],
  ["before it is marked done, it is found in the fields", 2, "applied", { title: "T", summary: "S" }],
])("when a tab dies %s", async (_, writesLeft, expected, fields) => {
  const dying = await shared();
  dying.writesLeft = writesLeft;
  await dying.deliver("patch", BOTH);
  const tab = await dying.reload();
  await tab.deliver("patch", BOTH);
  expect([status(tab), tab.fields]).toEqual([expected, fields]);
});

test("a later patch of the turn may replace an earlier one's value, and Undo unwinds them in turn", async () => {
  const tab = await shared();
  await tab.deliver("first", [set("title", "One")]);
  await tab.deliver("second", [set("title", "Two")]);
  await tab.ledger.undo("first");
  expect(tab.fields).toEqual({ title: "Two" });
  await tab.ledger.undo("second");
  await tab.ledger.undo("first");
  expect(tab.fields).toEqual({});
});

test("Undo leaves a focused field alone, and says so", async () => {
  const tab = await shared();
  await tab.deliver("patch", BOTH);
  tab.focus = ["summary"];
  await tab.ledger.undo("patch");
  expect(tab.fields).toEqual({ summary: "S" });
  expect(tab.ledger.find("patch").changes[1]).toMatchObject({ state: "applied", obstacle: "focused" });
});

test.each([
  ["changed", (tab) => tab.draft.set("title", "Mine")],
  ["focused", (tab) => tab.focus.push("title")],
])("an Undo that restores nothing, as the field is %s, leaves the receipt as it was", async (_, getInTheWay) => {
  const tab = await shared();
  await tab.deliver("patch", [set("title", "T")]);
  tab.ledger.reported("patch", tab.ledger.find("patch").unreported);
  const receipt = receiptOf(tab.ledger.find("patch"));
  getInTheWay(tab);
  await tab.ledger.undo("patch");
  expect([receiptOf(tab.ledger.find("patch")), tab.ledger.find("patch").unreported]).toEqual([receipt, null]);
});

test("after a submit that keeps the AI help, no earlier change reaches the empty form", async () => {
  const tab = await new Tab(FORM).open();
  tab.draft.set("title", "Old");
  tab.share();
  await tab.deliver("patch", [set("title", ""), { ...set("summary", "S"), suggest: true }]);
  await tab.draft.reset({ title: "" }, { keepsHelp: true });
  await tab.ledger.undo("patch");
  await tab.ledger.applyAll();
  expect([tab.fields, status(tab)]).toEqual([{ title: "" }, "partial"]);
});

test("a highlight goes when another tab undoes its value", async () => {
  const tab = await shared();
  await tab.deliver("patch", BOTH);
  const other = await new Tab(FORM, tab.disk, tab.session).open();
  await other.ledger.undo("patch");
  await tab.draft.flush();
  expect(tab.marked).toEqual({});
});

test("a patch on a base that this page never froze is only suggested, and an unbound one is refused", async () => {
  const tab = await shared();
  await tab.deliver("forged", BOTH, "another turn");
  await tab.deliver("unbound", null);
  expect([status(tab, "forged"), status(tab, "unbound"), tab.fields]).toEqual(["pending", "rejected", {}]);
});

test("the journal is bounded, but keeps what still waits", async () => {
  const tab = await shared();
  await tab.deliver("waiting", BOTH, "another turn");
  for (let count = 0; count < 100; count++) {
    await tab.deliver(`patch-${count}`, [set("title", `${count}`)]);
    for (const { id, unreported } of tab.ledger.entries.get()) if (unreported) tab.ledger.reported(id, unreported);
  }
  expect([tab.ledger.entries.get().length, status(tab, "waiting")]).toEqual([65, "pending"]);
});

describe("of two messages sent before either is answered", () => {
  async function bothSent() {
    const tab = await shared();
    tab.share("next turn");
    return tab;
  }

  test("the second answer replaces the first one's value, and Undo unwinds them in turn", async () => {
    const tab = await bothSent();
    await tab.deliver("first", [set("title", "First")]);
    await tab.deliver("second", [set("title", "Second")], "next turn");
    expect([tab.outcome("second"), tab.fields]).toEqual([{ title: "applied" }, { title: "Second" }]);
    await tab.ledger.undo("second");
    expect(tab.fields).toEqual({ title: "First" });
  });

  test("the second answer does not replace what the person has typed over the first", async () => {
    const tab = await bothSent();
    await tab.deliver("first", [set("title", "First")]);
    tab.draft.set("title", "Mine");
    await tab.deliver("second", [set("title", "Second")], "next turn");
    expect(tab.outcome("second")).toEqual({ title: "edited" });
  });

  test("the second answer does not replace a suggestion that the person has applied", async () => {
    const tab = await bothSent();
    await tab.deliver("first", [{ ...set("title", "First"), suggest: true }]);
    await tab.ledger.apply("first");
    await tab.deliver("second", [set("title", "Second")], "next turn");
    expect(tab.outcome("second")).toEqual({ title: "edited" });
  });
});

describe("a value that is there already", () => {
  test("is not suggested by a duplicate of the tab that applied it, and both send the same receipt", async () => {
    const tab = await shared();
    const duplicate = await new Tab(FORM, tab.disk, new Map(tab.session)).open();
    await tab.deliver("patch", BOTH);
    await duplicate.deliver("patch", BOTH);
    expect([duplicate.outcome(), duplicate.marked]).toEqual([{ title: "unchanged", summary: "unchanged" }, {}]);
    expect(receiptOf(duplicate.ledger.find("patch"))).toMatchObject({ appliedFields: ["title", "summary"] });
  });

  test("includes empty text for a field that has no value", async () => {
    const tab = await shared();
    await tab.deliver("patch", [set("title", "")]);
    expect([tab.outcome(), tab.marked]).toEqual([{ title: "unchanged" }, {}]);
  });

  test("in a withheld field is not suggested, and gets the receipt of a wrong guess", async () => {
    const tab = await shared();
    tab.draft.set("title", "T");
    tab.ledger.remember("turn", { slots: {}, opened: [] });
    await tab.deliver("right", [set("title", "T")]);
    expect(tab.marked).toEqual({});
    await tab.deliver("wrong", [set("title", "U")]);
    expect(receiptOf(tab.ledger.find("right"))).toEqual(receiptOf(tab.ledger.find("wrong")));
  });
});
