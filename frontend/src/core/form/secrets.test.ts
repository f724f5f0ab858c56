import { expect, test } from "vitest";
import { form, list, object, remove, text } from "../testing/forms";
import { newDisk, Tab } from "../testing/tab";

const never = text({ disclosure: "never" });
const FORM = form({
  title: text(),
  code: never,
  login: object({ password: text({ rules: { format: "password" } }) }),
  people: list(object({ name: text(), pin: never })),
});
const FILLED = {
  title: "Visit",
  code: "secret-1",
  login: { password: "secret-2" },
  people: [
    { name: "Ann", pin: "secret-3" },
    { name: "Bob", pin: "secret-4" },
  ],
};
const REST = { title: "Visit", login: {}, people: [{ name: "Ann" }, { name: "Bob" }] };

function openTab(disk = newDisk()) {
  const tab = new Tab(FORM, disk);
  tab.draft.keepSecretsInMemory(FORM);
  return tab.open();
}

const allStored = (tab) => JSON.stringify([tab.disk.record, [...tab.session]]);

test("secrets stay in the form, and reach no storage, not even as the page goes", async () => {
  const tab = await openTab();
  const saving = tab.draft.reset(FILLED);
  tab.draft.set(["people", 0, "pin"], "secret-5");
  tab.draft.addRow("people", { name: "Cy", pin: "secret-6" });
  tab.draft.rescue();
  expect(allStored(tab)).toContain("Cy");
  expect(allStored(tab)).not.toContain("secret");
  await saving;
  expect(tab.disk.record.fields).toEqual({ ...REST, people: [...REST.people, { name: "Cy" }] });
  expect(tab.fields.code).toBe("secret-1");
});

test("a secret stays with its row while another tab saves, and goes when that tab clears the draft", async () => {
  const tab = await openTab();
  await tab.draft.reset(FILLED);
  const other = await openTab(tab.disk);
  other.draft.removeRow("people", 0);
  await other.draft.flush();
  await tab.draft.flush();
  expect(tab.fields).toEqual({ ...FILLED, people: [FILLED.people[1]] });
  await other.draft.clear();
  await tab.draft.flush();
  expect(tab.fields).toEqual({});
});

test("a draft that was stored with its secrets opens whole, and is stored again without them", async () => {
  const record = { fields: FILLED, extras: { batch: "lines" }, epoch: "", landed: [], revision: 3 };
  const tab = await openTab({ ...newDisk(), record });
  expect([tab.fields, tab.disk.record]).toEqual([FILLED, { ...record, fields: REST }]);
});

test("Undo brings a removed row back with its secret, which the stored journal does not hold", async () => {
  const tab = await openTab();
  await tab.draft.reset(FILLED);
  await tab.open();
  tab.share();
  await tab.deliver("patch", [remove(["people", 1])]);
  await tab.ledger.apply("patch");
  expect(tab.fields.people).toHaveLength(1);
  expect(allStored(tab)).not.toContain("secret");
  await tab.ledger.undo("patch");
  expect(tab.fields).toEqual(FILLED);
});
