// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { form, text } from "../testing/forms";
import { IDENTITY, Page } from "../testing/page";
import { pass } from "../testing/server";
import { historyOffer, restoreUsualTicks, shareHistoryNow } from "./consent";

const BOTH = ["title", "notes"];

async function withNotesUnticked() {
  const page = await Page.opened();
  page.tick("notes", false);
  page.draft.set("notes", "Private");
  return page;
}

/** Another tab has no part of this one's session storage. */
async function secondTab(page, options = { drafts: page.drafts }) {
  await page.draft.flush();
  sessionStorage.clear();
  const second = await Page.load(page.server, options);
  await second.openDock();
  return second;
}

function tellOtherTabs() {
  for (const key of Object.keys(localStorage)) dispatchEvent(new StorageEvent("storage", { key }));
}

test("a field that is unticked while launched is in no later turn, until it is ticked again", async () => {
  const page = await Page.launched();
  page.draft.set("notes", "Private");
  page.tick("notes", false);
  await page.send("One");
  page.tick("notes");
  await page.send("Two");
  expect(page.server.posted("snapshots").map(({ fields, unticked }) => [fields.notes, unticked])).toEqual([
    [undefined, ["notes"]],
    ["Private", undefined],
  ]);
});

test("a field that was unticked at Launch is not shared by a tick alone", async () => {
  const page = await withNotesUnticked();
  await page.launch();
  page.tick("notes");
  await page.send("One");
  expect(page.server.posted("snapshots")[0].fields).toEqual({ title: "" });
});

test("a turn that has not gone yet returns to the composer after an untick", async () => {
  const page = await Page.launched();
  page.server.refuse("snapshots", "unavailable");
  await page.send("Hello");
  page.server.mend("snapshots");
  page.tick("notes", false);
  await page.conversation.outbox.drain();
  expect([page.state.unsent, page.server.posted("snapshots").length]).toEqual(["Hello", 1]);
  expect(page.conversation.problem.get().text).toContain("unticked");
});

test.each([
  ["a field", (page) => page.tick("notes", false)],
  ["the history", (page) => page.conversation.update((state) => ({ ...state, shareHistory: false }))],
])("an unconfirmed Launch is not sent again once %s has been unticked", async (_, untick) => {
  const page = await Page.opened();
  page.server.refuse("start", "unavailable");
  await page.launch();
  untick(page);
  await page.conversation.launcher.retry();
  expect(page.server.posted("start")).toHaveLength(1);
});

test("an untick outlasts End, a new conversation and a reload", async () => {
  const page = await withNotesUnticked();
  page.assistant.end();
  page.assistant.renew();
  await pass();
  expect((await page.reload()).ticked).toEqual(["title"]);
});

test("an untick holds in a second tab, and at once in one that is launched", async () => {
  const page = await Page.launched();
  (await secondTab(page)).tick("notes", false);
  await page.send("Hello");
  expect(page.server.posted("snapshots")[0].fields).toEqual({ title: "" });
});

test("an untick is not another user's", async () => {
  const other = await secondTab(await withNotesUnticked(), { identity: { ...IDENTITY, profile: "bob" } });
  expect(other.ticked).toEqual(BOTH);
});

test("the next draft has the usual ticks, and values that were stored come back with their unticks", async () => {
  const page = await withNotesUnticked();
  const { unticked } = page.assistant;
  unticked.keepFor("proposal");
  await page.draft.clear();
  expect(unticked.get()).toEqual([]);
  await page.draft.reset({ notes: "Private" });
  unticked.restoreFor("proposal");
  expect(unticked.get()).toEqual(["notes"]);
});

test("a form that is sent and keeps its values keeps its unticks", async () => {
  const page = await withNotesUnticked();
  await page.draft.reset(page.fields);
  expect(page.assistant.unticked.get()).toEqual(["notes"]);
});

test("where each tab has a draft of its own, emptying one leaves the other's unticks", async () => {
  const page = await withNotesUnticked();
  const second = await secondTab(page, {});
  await second.draft.reset({ notes: "Also private" });
  second.assistant.unticked.set(["notes"]);
  tellOtherTabs();
  await page.draft.clear();
  expect(second.assistant.unticked.get()).toEqual(["notes"]);
});

test("an untick that the first release stored with the tab moves to the draft", async () => {
  const page = await Page.opened();
  page.conversation.update((state) => ({ ...state, ticks: { notes: false } }));
  const reloaded = await page.reload();
  expect(reloaded.assistant.unticked.get()).toEqual(["notes"]);
  restoreUsualTicks(reloaded.conversation);
  expect(reloaded.ticked).toEqual(BOTH);
});

test("history is offered in parts, by what each may carry", () => {
  const manifest = form({ title: text(), notes: text(), code: text({ disclosure: "never" }) });
  const offer = (...consents) => historyOffer(manifest, consents, ["title"]);
  expect(offer(["title"])).toEqual({ covered: true, mayCarry: [], barred: false });
  expect(offer(BOTH)).toEqual({ covered: false, mayCarry: ["notes"], barred: false });
  expect(offer([], [...BOTH, "code"])).toEqual({ covered: true, mayCarry: [], barred: true });
});

test.each([
  ["another field is unticked", (page) => page.tick("title", false)],
  ["the model is changed", (page) => page.server.change({ controlRevision: 1 })],
])("the tick for wider history lapses when %s", async (_, change) => {
  const page = await withNotesUnticked();
  page.server.change({ historyConsents: [BOTH] });
  await pass();
  expect(shareHistoryNow(page.conversation)).toBeUndefined();
  page.conversation.update((state) => ({ ...state, widerHistory: { controlRevision: 0, mayCarry: ["notes"] } }));
  expect(shareHistoryNow(page.conversation)).toBe(true);
  change(page);
  await pass();
  expect(shareHistoryNow(page.conversation)).toBeUndefined();
});

test("a message with a withheld value waits, and goes with the field's name once the person says so", async () => {
  const page = await withNotesUnticked();
  await page.launch();
  const { outbox } = page.conversation;
  await page.send("It is private");
  await page.send("It is private");
  expect(page.server.posted("snapshots")).toEqual([]);
  outbox.send(outbox.findings.get());
  await pass();
  expect(page.server.posted("messages")).toMatchObject([{ text: "It is private", mayCarry: ["notes"] }]);
  expect(outbox.findings.get()).toEqual([]);
});

test("the question about a withheld value goes when its field is ticked again", async () => {
  const page = await Page.launched();
  page.draft.set("notes", "Private");
  page.tick("notes", false);
  await page.send("It is private");
  expect(page.conversation.outbox.findings.get()).toHaveLength(1);
  page.tick("notes");
  expect(page.conversation.outbox.findings.get()).toEqual([]);
});

test("removing a withheld value leaves the rest of the message for the person to send", async () => {
  const page = await withNotesUnticked();
  await page.launch();
  await page.send("  It is private, you know");
  page.conversation.outbox.removeFindings();
  expect([page.state.unsent, page.conversation.outbox.findings.get()]).toEqual(["  It is , you know", []]);
  expect(page.server.posted("messages")).toEqual([]);
});

test("a turn that has not gone yet returns to the composer after Disconnect", async () => {
  const page = await Page.launched();
  page.server.refuse("snapshots", "unavailable");
  await page.send("Hello");
  page.server.mend("snapshots");
  page.conversation.disconnectedHere.set(page.server.session.generation);
  await page.conversation.outbox.drain();
  expect([page.state.unsent, page.server.posted("snapshots").length]).toEqual(["Hello", 1]);
});

test.each(["disconnected", "assistance_off", "read_only", "restore_fence"])(
  "a message that is refused as %s is explained in words that outlast the pause",
  async (code) => {
    const page = await Page.launched();
    page.server.refuse("snapshots", code);
    await page.send("Hello");
    expect(page.conversation.problem.get().text).toMatch(/^Your message was not sent\. .* was .* at the time\.$/);
  },
);

test("a retried message that holds a withheld value is asked about, as a typed one is", async () => {
  const page = await withNotesUnticked();
  await page.launch();
  const { outbox } = page.conversation;
  page.compose("Unsent");
  outbox.retry("It is private");
  outbox.retry("It is private");
  await pass();
  expect([page.state.unsent, page.server.posted("messages")]).toEqual(["It is private\n\nUnsent", []]);
  expect(outbox.findings.get()).toMatchObject([{ name: "notes" }]);
});
