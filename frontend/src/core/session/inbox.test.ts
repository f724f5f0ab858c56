// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { set } from "../testing/forms";
import { IDENTITY, Page } from "../testing/page";
import { pass } from "../testing/server";

const PATCH = [set("title", "Report")];
const outcome = ({ fields, server }) => [fields.title, server.posted("receipts").map(({ status }) => status)];

test("a patch is applied once, however often the socket brings it", async () => {
  const page = await Page.launched();
  page.server.hold("receipts");
  await page.server.propose(PATCH);
  page.draft.set("title", "");
  page.server.change({});
  await pass();
  expect(outcome(page)).toEqual(["", ["applied"]]);
});

test("a patch that already has a receipt is not applied by a tab that has no journal of it", async () => {
  const page = await Page.launched();
  await page.server.propose(PATCH, { receipt: { status: "applied" } });
  expect(outcome(page)).toEqual(["", []]);
});

test.each([
  ["sessionId", { sessionId: "another" }],
  ["formId", { formId: "another" }],
  ["formVersion", { formVersion: 2 }],
  ...Object.keys(IDENTITY).map((part) => [part, { identity: { ...IDENTITY, [part]: "another" } }]),
])("a patch that is bound to another %s is refused", async (_, binding) => {
  const page = await Page.launched();
  await page.server.propose(PATCH, binding);
  expect(outcome(page)).toEqual(["", ["rejected"]]);
});

test.each([{ baseRevision: 99 }, { baseHash: "another" }, { turnId: "another" }])(
  "a patch against a snapshot that this tab did not share is only a suggestion: %o",
  async (binding) => {
    const page = await Page.launched();
    await page.server.propose(PATCH, binding);
    expect(outcome(page)).toEqual(["", ["pending"]]);
  },
);

test("a patch that comes after the person's Stop is only a suggestion, before the server has heard", async () => {
  const page = await Page.launched();
  page.server.hold("stop");
  page.assistant.stop();
  await page.server.propose(PATCH);
  expect(outcome(page)).toEqual(["", ["pending"]]);
});

test("a patch first seen after its agent has gone is only a suggestion", async () => {
  const page = await Page.launched();
  page.server.sendsChanges = false;
  await page.server.propose(PATCH);
  page.server.sendsChanges = true;
  page.server.change({ phase: "stopped", controlRevision: 2, generation: null });
  await pass();
  expect(outcome(page)).toEqual(["", ["pending"]]);
});

test("a patch is applied though its agent exits straight after it", async () => {
  const page = await Page.launched();
  const proposed = page.server.propose(PATCH);
  page.server.change({ phase: "stopped", controlRevision: 2, generation: null });
  await proposed;
  expect(outcome(page)).toEqual(["Report", ["applied"]]);
});

test.each([{ readOnly: true }, { restoreFence: true }, { assistance: false }])(
  "a patch waits while the settings say %o",
  async (held) => {
    const page = await Page.launched();
    const usual = { ...page.server.settings };
    await page.server.changeSettings(held);
    await page.server.propose(PATCH);
    expect(outcome(page)).toEqual(["", []]);
    await page.server.changeSettings(usual);
    expect(outcome(page)).toEqual(["Report", ["applied"]]);
  },
);
