// @vitest-environment happy-dom

import { beforeEach, expect, test, vi } from "vitest";
import { form, text } from "../testing/forms";
import { Page } from "../testing/page";
import { pass } from "../testing/server";
import "./answerLookups";
import { lookupOffers } from "./lookupConsent";
import { lookup, lookups } from "./lookups";

const ACME = { value: "C-1", label: "Acme Ltd" };

beforeEach(() => {
  lookups.set(new Map());
  vi.spyOn(console, "warn").mockImplementation(() => {});
});

async function ask(page, scope = "customers") {
  page.server.change({ lookups: { scopes: [scope], pending: [{ lookupId: "one", scope, query: "acme" }] } });
  await pass();
  await vi.dynamicImportSettled();
  await pass();
}

const answers = ({ server }) => server.posted("lookups").map(({ requestId, lookupId, ...outcome }) => outcome);

/** A launched page whose search has been asked for, and goes on until `finish` is called. */
async function searching(scope = "customers") {
  let resolve = (_found) => {};
  lookup(
    scope,
    () =>
      new Promise((found) => {
        resolve = found;
      }),
  );
  const page = await Page.launched();
  await ask(page, scope);
  const finish = () => {
    resolve([ACME]);
    return pass();
  };
  return { page, finish };
}

test("a search runs once, however often the session changes meanwhile", async () => {
  const search = vi.fn(async () => [ACME]);
  lookup("customers", search);
  const page = await Page.launched();
  await ask(page);
  await ask(page);
  expect(search.mock.calls).toEqual([["acme"]]);
  expect(answers(page)).toEqual([{ results: [ACME] }]);
});

test("only a few values, labels and descriptions leave the page, as text", async () => {
  const odd = [{ value: 7, label: "A\n b\ud800", description: "d".repeat(999), salary: 1 }, null, { label: "None" }];
  lookup("customers", () => [...odd, { value: "x".repeat(241) }, ...Array(50).fill({ value: 0 })]);
  const page = await Page.launched();
  await ask(page);
  const zeros = Array(7).fill({ value: "0", label: "0" });
  expect(answers(page)).toEqual([{ results: [{ value: "7", label: "A b", description: "d".repeat(200) }, ...zeros] }]);
});

test.each([
  ["failed", () => Promise.reject(new Error("SELECT secret"))],
  ["failed", () => JSON.parse("secret")],
  ["unusable", () => ({ rows: [ACME] })],
  ["unusable", () => ["secret"]],
  ["too_slow", () => new Promise(() => {})],
])("a bad search is reported as %s, with none of its words", async (failure, search) => {
  lookup("customers", search);
  const page = await Page.launched();
  await ask(page);
  await pass(8000);
  expect(answers(page)).toEqual([{ failure }]);
});

test.each([
  ["customers", "*lookup.customers"],
  ["title", "title"],
])("an untick during a search of %s keeps its results on the page", async (scope, tickName) => {
  const { page, finish } = await searching(scope);
  page.tick(tickName, false);
  await finish();
  expect(answers(page)).toEqual([{ failure: "unticked" }]);
});

test("an unticked search is not run", async () => {
  const search = vi.fn();
  lookup("title", search);
  const page = await Page.launched();
  page.tick("title", false);
  await ask(page, "title");
  expect([search.mock.calls, answers(page)]).toEqual([[], [{ failure: "unticked" }]]);
});

test("a Stop that the server has not heard of keeps the results on the page", async () => {
  const { page, finish } = await searching();
  page.server.hold("stop");
  page.assistant.stop();
  await finish();
  expect(answers(page)).toEqual([]);
});

test("an answer is sent again after an outage, under the ticks of that moment", async () => {
  const { page, finish } = await searching();
  page.server.refuse("lookups", "unavailable");
  await finish();
  page.server.mend("lookups");
  page.tick("*lookup.customers", false);
  await pass(5000);
  expect(answers(page)).toEqual([{ results: [ACME] }, { failure: "unticked" }]);
});

test("a page that registers its search late, as after a reload, still answers", async () => {
  const page = await Page.launched();
  await ask(page);
  expect(answers(page)).toEqual([]);
  lookup("customers", () => [ACME]);
  await vi.dynamicImportSettled();
  await pass();
  expect(answers(page)).toEqual([{ results: [ACME] }]);
});

test("a scope is offered unless the server has it, and is ticked only while a field that names it is", () => {
  const fields = {
    buyer: text({ lookup: "customers" }),
    room: text({ reference: "rooms" }),
    vault: text({ disclosure: "never" }),
  };
  const manifest = form(fields);
  const offers = (ticked) => lookupOffers(manifest, ["customers", "rooms", "vault", "manuals"], ticked, []);
  const ticks = (ticked) => Object.fromEntries(offers(ticked).map((offer) => [offer.scope, offer.ticked]));
  expect(ticks(["buyer", "room"])).toEqual({ customers: true, vault: false, manuals: true });
  expect(ticks(["room"])).toEqual({ customers: false, vault: false, manuals: true });
});
