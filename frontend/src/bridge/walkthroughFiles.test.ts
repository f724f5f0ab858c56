// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { set } from "../core/testing/forms";
import { Page } from "../core/testing/page";
import { launchedDock } from "../react/testing/launchedDock";
import { ATTACHMENT, Bridged } from "./testing/bridged";

/** The dock after a file, a reload, the set, and another reload. */
async function afterSet(operation, spoil = () => {}) {
  const page = await Page.launched();
  await page.attach({ "bill.pdf": "Bill\fItem\tPrice\nTea\t4.00\nPrivate\nTotal\t4.00" });
  page.conversation.files.strike(page.cards[0].file.key, [4]);
  await page.send("");
  const bridged = await Bridged.load(await page.reload());
  const { server } = bridged;
  const { sessionId, messages } = server.session;
  const actions = [bridged.action("field_set", { operation, turnId: messages[0].messageId })];
  const attachment = { ...ATTACHMENT, sessionId, version: 1, shared: ["title"], status: "connected" };
  spoil(server);
  await server.broadcast({ type: "bridge", now: bridged.serverTime(), attachment, actions });
  const dock = await launchedDock((await bridged.reload()).page);
  return { ...dock, texts: (selector) => dock.all(selector).map(({ textContent }) => textContent.trim()) };
}

const QUOTED = { ...set("title", "Drink"), source: { quote: "tea", fileId: "file-1", page: 2 } };

test("a set's Source shows its file, page and rows after a reload, though no quote was stored", async () => {
  const dock = await afterSet(QUOTED);
  await dock.press("Source");
  expect(dock.texts("figcaption, mark")).toEqual(["bill.pdf, page 2", "Tea"]);
  expect(dock.texts("figure .codraft-line")).toEqual(["Item Price", "Tea 4.00", "Total 4.00"]);
  expect(JSON.stringify([{ ...sessionStorage }, { ...localStorage }])).not.toMatch(/tea/i);
});

test("a set whose file cannot be fetched lands all the same, and keeps the file and page", async () => {
  const dock = await afterSet(QUOTED, (server) => server.refuse("files", "unavailable"));
  await dock.press("Source");
  expect(dock.page.fields.title).toBe("Drink");
  expect(dock.texts("figcaption, blockquote")).toEqual(["bill.pdf, page 2", "Its text is not available just now."]);
});

test("a set that has no source says that it came with no quote", async () => {
  const dock = await afterSet({ ...set("title", "Drink"), suggest: true });
  expect(dock.texts(".codraft-suggestion-title span")).toEqual(["It came with no quote"]);
});
