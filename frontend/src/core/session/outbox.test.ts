// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { MESSAGE_BYTES } from "../generated/wire";
import { Page } from "../testing/page";
import { pass } from "../testing/server";

const texts = (server) => server.session.messages.map(({ text }) => text);

test("a message goes only once its snapshot has been staged under its id", async () => {
  const page = await Page.launched();
  const { server } = page;
  const release = server.hold("snapshots");
  await page.send("Hello");
  expect(server.posted("messages")).toEqual([]);
  await release();
  expect(server.posted("messages")).toEqual([{ messageId: server.posted("snapshots")[0].messageId, text: "Hello" }]);
});

test("a turn leaves the outbox when the session shows it", async () => {
  const page = await Page.launched();
  await page.send("Hello");
  expect([page.state.outbox, page.state.unsent, texts(page.server)]).toEqual([[], "", ["Hello"]]);
});

test("a retry is the same turn, whatever has been typed since", async () => {
  const page = await Page.launched();
  page.server.refuse("messages", "unavailable");
  await page.send("Hello");
  page.draft.set("title", "Later");
  page.server.mend("messages");
  await page.conversation.problem.get().retry();
  const [first, second] = page.server.posted("snapshots");
  expect([second, texts(page.server), page.conversation.problem.get()]).toEqual([first, ["Hello"], null]);
});

test("a later turn does not overtake one that has failed", async () => {
  const page = await Page.launched();
  page.server.refuse("messages", "unavailable");
  await page.send("First");
  await page.send("Second");
  expect(page.server.posted("messages").map(({ text }) => text)).toEqual(["First", "First"]);
});

test("turns that wait are sent after a reload, in order", async () => {
  const page = await Page.launched();
  page.server.refuse("messages", "unavailable");
  await page.send("First");
  await page.send("Second");
  page.server.mend("messages");
  await page.reload();
  expect(texts(page.server)).toEqual(["First", "Second"]);
});

test("a refused message returns to the composer, before what has been typed there since", async () => {
  const page = await Page.launched();
  page.server.refuse("messages", "limit_reached");
  const sent = page.send("Refused");
  page.compose("Typed since");
  await sent;
  expect([page.state.unsent, page.state.outbox]).toEqual(["Refused\n\nTyped since", []]);
});

test("Stop takes back a message whose snapshot is still on its way", async () => {
  const page = await Page.launched();
  const release = page.server.hold("snapshots");
  await page.send("Hello");
  page.assistant.stop();
  await release();
  expect([page.server.posted("messages"), page.state.unsent]).toEqual([[], "Hello"]);
});

test("a message returns to the composer when its agent has gone", async () => {
  const page = await Page.launched();
  page.server.hold("messages");
  await page.send("Hello");
  page.server.change({ phase: "stopped", controlRevision: 2, generation: null });
  await pass();
  expect(page.state.unsent).toBe("Hello");
});

test("leaving Operate pauses a turn, and coming back sends it", async () => {
  const page = await Page.launched();
  const release = page.server.hold("snapshots");
  await page.send("Hello");
  page.assistant.mode.set("arrange");
  await release();
  expect(texts(page.server)).toEqual([]);
  page.assistant.mode.set("operate");
  await pass();
  expect(texts(page.server)).toEqual(["Hello"]);
});

test("nothing is sent before Launch", async () => {
  const page = await Page.opened();
  await page.send("Too early");
  expect([page.server.posted("snapshots"), page.state.unsent]).toEqual([[], "Too early"]);
});

test("a question is answered once, and the composer keeps its text", async () => {
  const page = await Page.launched();
  page.compose("Still unsent");
  page.conversation.outbox.answer("question", "Yes");
  page.conversation.outbox.answer("question", "No");
  await pass();
  expect(page.server.posted("messages")).toMatchObject([{ text: "Yes", in_reply_to: "question" }]);
  expect(page.state.unsent).toBe("Still unsent");
});

test("a message over the limit is neither cut nor sent", async () => {
  const page = await Page.launched();
  const long = "é".repeat(MESSAGE_BYTES / 2 + 1);
  await page.send(long);
  expect([page.server.posted("snapshots"), page.state.unsent]).toEqual([[], long]);
  expect(page.conversation.problem.get().text).toContain("over the limit");
});
