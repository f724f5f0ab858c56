import { expect, test, vi } from "vitest";
import { form } from "../../testing/forms";
import { Tab } from "../../testing/tab";

const FORM = form({});

async function saved(fields) {
  const tab = await new Tab(FORM).open();
  await tab.draft.reset(fields);
  tab.events = [];
  tab.draft.subscribe(({ type }) => tab.events.push(type));
  return tab;
}

test("what is typed while the draft loads, or as the page goes, is kept", async () => {
  const early = new Tab(FORM, (await saved({ a: "stored" })).disk);
  early.draft.set("b", "early");
  await early.open();
  early.draft.set("c", "late");
  early.draft.rescue();
  expect((await early.reload()).fields).toEqual({ a: "stored", b: "early", c: "late" });
});

test("a reset is told at once, and stored as one replacement", async () => {
  const tab = await saved({ a: 1 });
  tab.draft.setExtra("batch", "lines");
  tab.disk.onCommit = vi.fn();
  const done = tab.draft.reset({ b: 2 });
  expect(tab.events).toEqual(["change", "reset"]);
  await done;
  expect(tab.disk.onCommit).toHaveBeenCalledOnce();
  expect([tab.disk.record.fields, tab.disk.record.extras]).toEqual([{ b: 2 }, {}]);
});

test("a reset for a revision that another tab has passed revokes nothing", async () => {
  const tab = await saved({ a: 1 });
  const other = await new Tab(FORM, tab.disk).open();
  other.draft.set("b", 2);
  await other.draft.flush();
  expect(await tab.draft.clear({ ifRevision: tab.draft.read().revision })).toBe(false);
  expect([tab.fields, tab.events]).toEqual([{ a: 1, b: 2 }, ["change"]]);
  expect(await tab.draft.clear({ ifRevision: tab.draft.read().revision })).toBe(true);
});

test("a failed save leaves the old record, says so, and is made good later", async () => {
  const tab = await saved({ a: 1 });
  tab.disk.failing = true;
  await tab.draft.reset({ b: 2 });
  expect([tab.fields, tab.disk.record.fields, tab.draft.status.get()]).toEqual([{ b: 2 }, { a: 1 }, "unsaved"]);
  tab.disk.failing = false;
  await tab.draft.flush();
  expect([tab.disk.record.fields, tab.draft.status.get()]).toEqual([{ b: 2 }, "saved"]);
});

test("nothing done in Preview reaches the draft", async () => {
  const tab = await saved({ a: 1 });
  const original = tab.draft.read();
  tab.draft.preview(true);
  await tab.draft.clear();
  tab.draft.set("a", 2);
  await tab.draft.flush();
  expect(tab.fields).toEqual({ a: 2 });
  tab.draft.preview(false);
  expect([tab.draft.read(), tab.disk.record]).toEqual([original, original]);
  expect(tab.events).not.toContain("reset");
});

test("a keystroke wakes its own field only", async () => {
  const { draft } = await saved({});
  const [own, other] = [vi.fn(), vi.fn()];
  draft.watch("a", own);
  draft.watch("b", other);
  draft.set("a", "x");
  expect([own.mock.calls.length, other.mock.calls.length]).toEqual([1, 0]);
});
