// @vitest-environment happy-dom

import { createRoot } from "react-dom/client";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { form, list, object, set, text } from "../../core/testing/forms";
import { Tab } from "../../core/testing/tab";
import { drawn } from "../testing/drawn";
import { useStore } from "../useStore";
import { Receipt } from "./Receipt";

const FORM = form({ people: list(object({ name: text({ label: "Name" }) }), { label: "People" }) });
const ROBERT = set(["people", 1, "name"], "Robert");

function FirstReceipt({ conversation }) {
  const [entry] = useStore(conversation.ledger.entries);
  return <Receipt conversation={conversation} entry={entry} locked={false} />;
}

async function receiptFor(operation) {
  const tab = await new Tab(FORM).open();
  tab.draft.set("people", [{ name: "Ann" }, { name: "Bob" }]);
  tab.share();
  await tab.deliver("patch", [operation]);
  const conversation = { host: { draft: tab.draft }, manifest: FORM, ledger: tab.ledger };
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

test("Undo names an added row that it left because the person had edited it", async () => {
  const names = ["Ann", "Bob", "Cy", "Dora"];
  const { tab, element } = await receiptFor(
    set(
      "people",
      names.map((name) => ({ name })),
    ),
  );
  tab.draft.set(["people", 3, "name"], "Dorothy");
  await drawn(() => tab.ledger.undo("patch"));
  expect(element.textContent).toContain("Left alone, as changed since: People 4");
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
