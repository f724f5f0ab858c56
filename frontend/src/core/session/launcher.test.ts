// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { Page } from "../testing/page";
import { pass } from "../testing/server";
import { liveConsent } from "./conversationState";

const sharedAtEachLaunch = (server) => server.posted("start").map(({ initialSnapshot }) => initialSnapshot.fields);

/** A page whose Launch, with "Frozen" in the title, got no answer. The title has been changed since. */
async function unconfirmed() {
  const page = await Page.opened();
  page.draft.set("title", "Frozen");
  page.server.refuse("start", "unavailable");
  await page.launch();
  page.server.mend("start");
  page.draft.set("title", "Later");
  return page;
}

test("opening the dock makes a session, and sends no value", async () => {
  const page = await Page.load();
  page.draft.set("title", "Private");
  await page.openDock();
  expect(page.server.session.phase).toBe("prepared");
  expect(JSON.stringify(page.server.requests)).not.toContain("Private");
});

test("Launch freezes the fields before its first await", async () => {
  const page = await Page.opened();
  page.draft.set("title", "Frozen");
  const launched = page.launch();
  page.draft.set("title", "Later");
  await launched;
  expect(sharedAtEachLaunch(page.server)).toMatchObject([{ title: "Frozen" }]);
});

test("Launch shares only the ticked fields", async () => {
  const page = await Page.opened();
  page.draft.set("title", "Shared");
  page.draft.set("notes", "Private");
  page.tick("notes", false);
  await page.launch();
  expect(sharedAtEachLaunch(page.server)).toEqual([{ title: "Shared" }]);
});

test("Launch cannot fire twice", async () => {
  const page = await Page.opened();
  await Promise.all([page.launch(), page.launch()]);
  expect(page.server.posted("start")).toHaveLength(1);
});

test("Launch neither sends nor clears the unsent message", async () => {
  const page = await Page.opened();
  page.compose("Not yet");
  await page.launch();
  expect([page.state.unsent, page.server.posted("messages")]).toEqual(["Not yet", []]);
});

test("an unconfirmed Launch is never repeated unless the person asks", async () => {
  const { server } = await (await unconfirmed()).reload();
  await pass(60_000);
  expect(server.posted("start")).toHaveLength(1);
});

test("Retry Launch repeats the frozen request, also after a reload", async () => {
  const { server, conversation } = await (await unconfirmed()).reload();
  await conversation.launcher.retry();
  const [first, second] = server.posted("start");
  expect(second).toEqual(first);
});

test("Launch with current fields is another request", async () => {
  const page = await unconfirmed();
  await page.launch();
  const [first, second] = page.server.posted("start");
  expect(second.requestId).not.toBe(first.requestId);
  expect(second.initialSnapshot.fields.title).toBe("Later");
});

test("a Launch whose answer is lost is confirmed by the socket", async () => {
  const page = await Page.opened();
  page.server.loseAnswers("start");
  await page.launch();
  expect([page.state.launch, liveConsent(page.conversation)?.generation]).toEqual([null, 1]);
});

test("a refused Launch is dropped, with the reason", async () => {
  const page = await Page.opened();
  page.server.refuse("start", "provider_unavailable");
  await page.launch();
  expect([page.state.launch, page.conversation.problem.get()]).toEqual([
    null,
    { text: "Refused as provider_unavailable.", code: "provider_unavailable" },
  ]);
});

test("a Launch that loses to another tab's gives this tab no consent", async () => {
  const page = await Page.opened();
  const release = page.server.hold("start");
  await page.launch();
  page.server.change({ phase: "active", controlRevision: 1, generation: 1 });
  await release();
  expect(liveConsent(page.conversation)).toBeNull();
});

test("nothing is launched outside Operate", async () => {
  const page = await Page.opened();
  page.assistant.mode.set("preview");
  await page.launch();
  expect(page.server.posted("start")).toEqual([]);
});
