// @vitest-environment happy-dom

import { createRoot } from "react-dom/client";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { form, list, object, set, text } from "../../core/testing/forms";
import { Tab } from "../../core/testing/tab";
import { drawn } from "../testing/drawn";
import { useStore } from "../useStore";
import { Receipt } from "./Receipt";

const formOf = (row) => form({ people: list(object(row), { label: "People" }) });
const FORM = formOf({ name: text({ label: "Name" }) });
const WITH_SSN = formOf({ name: text({ label: "Name" }), ssn: text({ label: "SSN", disclosure: "opt_in" }) });
const ROBERT = set(["people", 1, "name"], "Robert");

function FirstReceipt({ conversation }) {
  const [entry] = useStore(conversation.ledger.entries);
  return <Receipt conversation={conversation} entry={entry} locked={false} />;
}

async function receiptFor(operation, { manifest = FORM, bob = { name: "Bob" }, halfTyped = [] } = {}) {
  const tab = await new Tab(manifest).open();
  tab.draft.set("people", [{ name: "Ann" }, bob]);
  tab.halfTyped = halfTyped;
  tab.share();
  await tab.deliver("patch", [operation]);
  const conversation = { host: tab.host, manifest, ledger: tab.ledger };
  const element = document.createElement("div");
  const root = createRoot(element);
  onTestFinished(() => root.unmount());
  await drawn(() => root.render(<FirstReceipt conversation={conversation} />));
  const button = (name) => [...element.querySelectorAll("button")].find((one) => one.textContent === name);
  return { tab, element, button };
}

beforeEach(() => {
  vi.useFakeTimers();
  return () => vi.useRealTimers();
});

test("a receipt names the one field of the one row", async () => {
  const { element } = await receiptFor(ROBERT);
  expect(element.querySelector("p").textContent).toBe("Filled in: People 2 › Name");
});

test("a suggestion is named after where its row stands now", async () => {
  const { tab, element } = await receiptFor({ ...ROBERT, suggest: true });
  await drawn(() => tab.draft.removeRow("people", 0));
  expect(element.textContent).toMatch(/^People 1 › Name.*CurrentBobProposedRobert/);
});

test("a suggestion whose row has been removed says so, and cannot be applied", async () => {
  const { tab, element, button } = await receiptFor({ ...ROBERT, suggest: true });
  await drawn(() => tab.draft.removeRow("people", 1));
  expect(element.textContent).toContain("Its row has been removed");
  expect(button("Apply").matches(":disabled, [aria-disabled=true]")).toBe(true);
});

test("Undo names an added row that the person had edited by where it now stands", async () => {
  const names = ["Ann", "Bob", "Cy", "Dora"];
  const { tab, element } = await receiptFor(
    set(
      "people",
      names.map((name) => ({ name })),
    ),
  );
  tab.draft.set(["people", 3, "name"], "Dorothy");
  await drawn(() => tab.ledger.undo("patch"));
  expect(element.textContent).toContain("Left alone, as changed since: People 3");
});

test.each([
  ["", "Cleared: People 2 › NameUndo"],
  ["Bob", "No change needed: People 2 › Name"],
])("a set of Bob's name to %j says what it did", async (value, words) => {
  const { element } = await receiptFor({ ...ROBERT, value });
  expect(element.textContent).toBe(words);
});

test("a suggestion that a later patch repeats is left to that one", async () => {
  const suggested = { ...ROBERT, suggest: true };
  const { tab, element } = await receiptFor(suggested);
  await drawn(() => tab.deliver("again", [suggested]));
  expect(element.textContent).toBe("Suggested again later: People 2 › Name");
});

test("Undo names the row that it restored by where it stands now", async () => {
  const { tab, element } = await receiptFor(ROBERT);
  tab.draft.removeRow("people", 0);
  await drawn(() => tab.ledger.undo("patch"));
  expect(element.textContent).toBe("Restored: People 1 › Name");
  expect(tab.marks.announcement.get()).toEqual([["Restored {fields}.", ["People 1 › Name"]]]);
});

test("a suggestion says which hidden values Apply would delete, as they are typed", async () => {
  const { tab, element } = await receiptFor(set(["people", 1], { name: "Dora" }), { manifest: WITH_SSN });
  expect(element.textContent).toContain("These rows have fields that you did not share");
  expect(element.textContent).not.toContain("Apply deletes");
  await drawn(() => tab.draft.set(["people", 1, "ssn"], "222"));
  expect(element.textContent).toContain("Apply deletes what you did not share: People 2 › SSN");
});

test("a suggestion for a half-typed box says that it is half typed", async () => {
  const { element } = await receiptFor(ROBERT, { bob: {}, halfTyped: ["people.1.name"] });
  expect(element.textContent).toContain("You have not finished typing hereCurrentHalf typed");
});

test("a suggestion that a later whole list replaces says so", async () => {
  const adding = (...names) => ({
    ...set(
      "people",
      ["Ann", "Bob", ...names].map((name) => ({ name })),
    ),
    suggest: true,
  });
  const { tab, element } = await receiptFor(adding("Dora"));
  await drawn(() => tab.deliver("later", [adding("Dora", "Eve")]));
  expect(element.textContent).toBe("Replaced by a later change: People");
});

test("a submit that keeps the AI help takes Undo away", async () => {
  const { tab, element } = await receiptFor(ROBERT);
  await drawn(() => tab.draft.clear({ keepsHelp: true }));
  expect(element.textContent).toBe("Filled in: People 2 › Name");
});
