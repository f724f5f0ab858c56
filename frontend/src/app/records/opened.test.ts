import { expect, test } from "vitest";
import { DraftHandle } from "../../core";
import { form, json, list, object, text } from "../../core/testing/forms";
import { IDENTITY } from "../../core/testing/page";
import { toSubmit } from "../forms/values";
import { mayLackSecrets, openCopy, restoreSecrets } from "./opened";

const secret = text({ disclosure: "never" });
const FAMILY = form({ pin: secret, extra: json(), people: list(object({ name: text(), ssn: secret })) });
const [ANN, BOB] = [
  { name: "Ann", ssn: "1" },
  { name: "Bob", ssn: "2" },
];
const RECORD = { id: "one", version: 1, timeZone: null, values: { pin: "0000", extra: "1", people: [ANN, BOB] } };

/** Opens the record, removes its first row, and gives the draft as the next load of the page has it. */
async function reloaded() {
  let saved: unknown;
  const repository = {
    swap: async (_, replace) => {
      saved = structuredClone(replace(saved) ?? saved);
    },
    watch: () => {},
  };
  const load = () => new DraftHandle(IDENTITY, {}, repository, { get: () => undefined, set: () => {} });
  const first = load();
  first.keepSecretsInMemory(FAMILY);
  openCopy(first, FAMILY, RECORD);
  first.removeRow("people", 0);
  await first.flush();
  expect([mayLackSecrets(first), JSON.stringify(saved).includes("0000")]).toEqual([false, false]);
  const second = load();
  await second.flush();
  return second;
}

function restore(draft, record) {
  const client = { request: async () => ({ ok: true, value: record }) };
  return restoreSecrets(client, FAMILY, draft, () => true);
}

test("after a reload each secret returns to its own row, and the copy submits as the record was", async () => {
  const draft = await reloaded();
  expect(mayLackSecrets(draft)).toBe(true);
  await restore(draft, RECORD);
  expect(toSubmit(FAMILY.fields, draft.read().fields)).toEqual({ ...RECORD.values, people: [BOB] });
  expect(mayLackSecrets(draft)).toBe(false);
});

test("what was typed meanwhile stays, and rows that may have moved get no secret", async () => {
  const draft = await reloaded();
  draft.set("pin", "typed");
  await restore(draft, { ...RECORD, version: 2, values: { pin: "0000", people: [BOB, ANN] } });
  expect([draft.get("pin"), draft.get("people")]).toEqual(["typed", [{ name: "Bob" }]]);
});
