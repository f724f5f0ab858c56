// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { set } from "../testing/forms";
import { Page } from "../testing/page";
import { pass } from "../testing/server";

const statuses = (server) => server.posted("receipts").map(({ status }) => status);

test("an unacknowledged receipt is sent again after a reload, and the patch is not applied again", async () => {
  const page = await Page.launched();
  const { server } = page;
  server.refuse("receipts", "unavailable");
  await server.propose([set("title", "Once")]);
  // Back to the value that the agent saw, where a second application would succeed.
  page.draft.set("title", "");
  server.mend("receipts");
  const reloaded = await page.reload();
  const [first, second] = server.posted("receipts");
  expect([second, reloaded.fields.title]).toEqual([first, ""]);
});

test("a receipt that meets a full store is shown, and is recorded once there is room", async () => {
  const page = await Page.launched();
  const { server } = page;
  server.refuse("receipts", "store_full");
  await server.propose([set("title", "Report")]);
  expect(page.failures).toEqual(["What became of a change has not been recorded yet."]);
  server.mend("receipts");
  await pass(1000);
  expect([server.session.patches[0].receipt.status, page.failures]).toEqual(["applied", []]);
});

test("a receipt that the server has is not sent again after a reload", async () => {
  const page = await Page.launched();
  await page.server.propose([set("title", "Report")]);
  await page.reload();
  expect(statuses(page.server)).toEqual(["applied"]);
});

test("the receipt of an Undo waits for that of the patch", async () => {
  const { server, conversation } = await Page.launched();
  const release = server.hold("receipts");
  await server.propose([set("title", "Report")]);
  await conversation.ledger.undo("patch-1");
  await pass();
  expect(statuses(server)).toEqual(["applied"]);
  await release();
  expect(statuses(server)).toEqual(["applied", "undone"]);
});

test("a receipt is still delivered after a reset has deleted its journal", async () => {
  const { server, draft } = await Page.launched();
  server.refuse("receipts", "unavailable");
  await server.propose([set("title", "Report")]);
  await draft.clear();
  server.mend("receipts");
  await pass(1000);
  expect(server.session.patches[0].receipt.status).toBe("applied");
});

test("an Undo is recorded also while AI help is turned off", async () => {
  const { server, conversation } = await Page.launched();
  await server.propose([set("title", "Report")]);
  await server.changeSettings({ assistance: false });
  await conversation.ledger.undo("patch-1");
  await pass();
  expect(statuses(server)).toEqual(["applied", "undone"]);
});

test.each(["not_found", "session_not_found", "limit_reached"])("a receipt is dropped after %s", async (code) => {
  const page = await Page.launched();
  page.server.refuse("receipts", code);
  await page.server.propose([set("title", "Report")]);
  await page.reload();
  expect([statuses(page.server), page.failures]).toEqual([["applied"], []]);
});
