// @vitest-environment happy-dom
// What `host.ts` asks of a host, asked of each one. A new host joins `HOSTS`, and must pass it all.

import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { disclose } from "../form/disclose";
import { idsOf } from "../form/rows";
import { slotsOf } from "../form/slots";
import { receiptOf } from "../patches/journal";
import { Ledger } from "../patches/ledger";
import { set } from "../testing/forms";
import { FORM, HOSTS, PEOPLE, REFUSING, REWORDING } from "../testing/hosts";
import { tabStorage } from "../webStorage";
import { HandlerHost } from "./handlerHost";

const [ANN, BOB, CY] = PEOPLE;

/** A host whose fields, but for the SSNs, have been shown to an agent. */
async function open(kind) {
  const host = await HOSTS[kind]();
  const { draft } = host;
  const listener = vi.fn();
  onTestFinished(draft.subscribe(listener));
  const options = { manifest: FORM, storage: tabStorage, key: "journal", mayWrite: () => true };
  const ledger = new Ledger({ host: { draft, focused: () => [] }, ...options });
  ledger.remember("turn", disclose(FORM, draft.read(), [...slotsOf(FORM).keys()]).base);
  return {
    ...{ ...host, ledger, listener },
    write: (path, value) => draft.write("write", () => [{ path, value }]),
    async deliver(...operations) {
      await ledger.receive({ id: "patch", operations, baseKey: "turn" });
      return ledger.find("patch");
    },
  };
}

beforeEach(() => sessionStorage.clear());

describe.each(Object.keys(HOSTS))("%s", (kind) => {
  test("reads as the same object until something changes", async () => {
    const { draft } = await open(kind);
    const reading = draft.read();
    await draft.flush();
    expect(draft.read()).toBe(reading);
  });

  test("tells of the person's typing, in a later revision", async () => {
    const { draft, type, listener } = await open(kind);
    const { revision } = draft.read();
    type(["name"], "Ada");
    await vi.waitFor(() => expect(listener).toHaveBeenCalled());
    expect(draft.read().fields.name).toBe("Ada");
    expect(draft.read().revision).toBeGreaterThan(revision);
  });

  test("has a write decided once, on the freshest values", async () => {
    const { draft, type } = await open(kind);
    const decide = vi.fn(() => []);
    type(["name"], "Ada");
    await draft.write("write", decide);
    expect(decide.mock.calls.map(([{ fields }]) => fields.name)).toEqual(["Ada"]);
  });

  test("shows a write, and returns what the field holds in its own type", async () => {
    const { draft, write, shown } = await open(kind);
    expect(await write(["count"], 8)).toMatchObject([{ taken: true, held: 8 }]);
    expect([String(shown(["count"])), draft.read().fields.count]).toEqual(["8", 8]);
  });

  test("keeps a row's id while the row is edited and the one above is removed", async () => {
    const { draft, type, removeRow } = await open(kind);
    const ids = idsOf(draft.read(), ["people"]);
    type(["people", 1, "name"], "Robert");
    await draft.flush();
    removeRow(0);
    await draft.flush();
    expect(idsOf(draft.read(), ["people"])).toEqual(ids.slice(1));
  });

  test("takes a patch, and Undo", async () => {
    const { deliver, ledger, shown } = await open(kind);
    await deliver(set("name", "Ada"));
    expect(shown(["name"])).toBe("Ada");
    await ledger.undo("patch");
    expect(shown(["name"]) ?? "").toBe("");
  });

  test("keeps the person's typing from a patch", async () => {
    const { deliver, type, shown } = await open(kind);
    type(["name"], "Mine");
    const entry = await deliver(set("name", "Ada"));
    expect([receiptOf(entry).status, shown(["name"])]).toEqual(["pending", "Mine"]);
  });

  test("takes a patch in the row that the agent meant, though it has moved", async () => {
    const { deliver, removeRow, draft } = await open(kind);
    removeRow(0);
    await deliver(set(["people", 1, "name"], "Robert"));
    expect(draft.read().fields.people).toEqual([{ ...BOB, name: "Robert" }, CY]);
  });

  test("undoes one row after the person has typed in another", async () => {
    const { deliver, type, ledger, draft } = await open(kind);
    await deliver(set(["people", 1, "name"], "Robert"));
    type(["people", 0, "name"], "Anne");
    await ledger.undo("patch");
    expect(draft.read().fields.people).toEqual([{ ...ANN, name: "Anne" }, BOB, CY]);
  });

  test("moves hidden values with their rows, on Apply and on Undo", async () => {
    const { deliver, ledger, draft } = await open(kind);
    await deliver(set("people", [{ name: "Cy" }, { name: "Dora" }, { name: "Ann" }]));
    await ledger.apply("patch");
    expect(draft.read().fields.people).toEqual([CY, { name: "Dora" }, ANN]);
    await ledger.undo("patch");
    expect(draft.read().fields.people).toEqual(PEOPLE);
  });
});

describe.each(REWORDING)("%s, on rewording a value,", (kind) => {
  test("returns its own spelling", async () => {
    const { write } = await open(kind);
    expect(await write(["code"], "ab1")).toMatchObject([{ taken: true, held: "AB1" }]);
  });

  test("has that spelling in the receipt, and undoes it", async () => {
    const { deliver, ledger, shown } = await open(kind);
    expect((await deliver(set("code", "ab1"))).changes).toMatchObject([{ state: "applied", after: "AB1" }]);
    await ledger.undo("patch");
    expect(shown(["code"]) ?? "").toBe("");
  });
});

describe.each(REFUSING)("%s, on refusing a value,", (kind) => {
  test("returns the old one", async () => {
    const { write } = await open(kind);
    expect(await write(["locked"], "other")).toMatchObject([{ taken: false, held: "fixed" }]);
  });

  test("has it suggested, while the rest of the patch is applied", async () => {
    const { deliver } = await open(kind);
    const entry = await deliver(set("name", "Ada"), set("locked", "other"));
    expect(receiptOf(entry)).toMatchObject({ appliedFields: ["name"], pendingFields: ["locked"] });
  });
});

test("a field handler that throws halfway has not taken its value, and what it wrote is put back", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const state = { name: "Ann" };
  const name = (value) => {
    state.name = value;
    if (value === "Ada") throw new Error("Broken");
  };
  const handlers = { fieldHandlers: { name }, getStateHandler: () => state };
  const draft = new HandlerHost(handlers, FORM, Promise.resolve({}));
  const written = await draft.write("write", () => [{ path: ["name"], value: "Ada" }]);
  expect([written, state]).toMatchObject([[{ taken: false, held: "Ann" }], { name: "Ann" }]);
});

test.each([
  ["shows its value late", (state) => void setTimeout(() => Object.assign(state, { name: "Ada" }), 400), true],
  ["shows its value and takes it away", (state) => showBriefly(state), false],
  ["never returns", () => new Promise(() => {}), false],
])("a field handler that %s is judged by what the page comes to hold", async (_, handle, taken) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const state = { name: "Ann" };
  const handlers = { fieldHandlers: { name: () => handle(state) }, getStateHandler: () => state };
  const draft = new HandlerHost(handlers, FORM, Promise.resolve({}));
  const written = draft.write("write", () => [{ path: ["name"], value: "Ada" }]);
  await vi.runAllTimersAsync();
  expect(await written).toMatchObject([{ taken, held: state.name }]);
});

function showBriefly(state) {
  state.name = "Ada";
  setTimeout(() => Object.assign(state, { name: "Ann" }), 30);
}
