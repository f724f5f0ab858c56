import { expect, test } from "vitest";
import type { Field } from "../../core";
import { refusal } from "../../core/client/http";
import { referenceSearch, resolveAliases, type SearchReferences } from "./references";

const field = (key: string, more: Partial<Field> = {}) => ({ key, children: [], item: null, ...more }) as Field;
const room = (key: string) => field(key, { reference: "rooms" });
const FIELDS = [field("note"), room("room"), field("days", { item: field("*", { children: [room("where")] }) })];

const search: SearchReferences = async (scope, query) => ({
  ok: true,
  value: { entries: [], name: scope === "rooms" && query === "big" ? "Atrium" : null },
});

test("an alias becomes its entry's name, at any depth, and only in a reference field", async () => {
  const typed = { note: "big", room: "big", days: [{}, { where: "big" }] };
  const value = { note: "big", room: "Atrium", days: [{}, { where: "Atrium" }] };
  expect(await resolveAliases(FIELDS, typed, search)).toEqual({ ok: true, value });
});

test("text that means no entry is left for the submit to refuse", async () => {
  expect(await resolveAliases(FIELDS, { room: "bog" }, search)).toEqual({ ok: true, value: { room: "bog" } });
});

test("an outage stops the submit, so that no retry sends other values", async () => {
  const outage = refusal("unavailable", "Away.");
  expect(await resolveAliases(FIELDS, { room: "big" }, async () => outage)).toBe(outage);
});

test("any other refusal of the search does not stop the submit", async () => {
  const resolved = await resolveAliases(FIELDS, { room: "big" }, async () => refusal("not_found", "No such scope."));
  expect(resolved).toEqual({ ok: true, value: { room: "big" } });
});

test("a blank reference needs no answer from the server", async () => {
  const resolved = await resolveAliases(FIELDS, { room: " " }, async () => refusal("unavailable", "Away."));
  expect(resolved.ok).toBe(true);
});

test("text longer than any name finds nothing, without a request", async () => {
  const client = { request: async () => refusal("unavailable", "Away.") };
  const found = await referenceSearch(client, "booking")("rooms", "a".repeat(241));
  expect(found).toEqual({ ok: true, value: { entries: [], name: null } });
});
