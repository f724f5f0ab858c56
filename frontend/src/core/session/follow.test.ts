// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { set } from "../testing/forms";
import { Page } from "../testing/page";
import { pass } from "../testing/server";

const follows = (server) => server.sockets.at(-1).sent.filter(({ type }) => type === "follow");

function refuseFollow(server, code) {
  return server.broadcast({ type: "refused", sessionId: "session-1", refusal: { code, error: "No." } });
}

test("a new socket asks for the whole session, and catches up", async () => {
  const { server, conversation } = await Page.launched();
  await server.dropSockets();
  server.change({ messages: [{ messageId: "missed" }] });
  await pass(250);
  expect(follows(server)).toEqual([{ type: "follow", sessionId: "session-1", version: 0 }]);
  expect(conversation.session.get().messages).toEqual([{ messageId: "missed" }]);
});

test.each([
  ["behind", -1],
  ["level with", 0],
  ["ahead of", 3],
])("a server that was restored from a backup is believed, though it is %s the tab", async (_, ahead) => {
  const page = await Page.launched();
  const { server } = page;
  await page.send("Backed up");
  const backup = structuredClone(server.session);
  await page.send("Lost");
  await server.propose([set("title", "Lost")]);
  const version = server.session.version + ahead;
  await server.dropSockets();
  server.sessions = [{ ...backup, phase: "stopped", generation: null, controlRevision: 2, version }];
  await pass(250);
  expect(page.conversation.session.get()).toEqual(server.session);
  expect(page.conversation.problem.get().text).toContain("restored from a backup");
});

test("a frame that skips a version is not taken, and what was missed is asked for", async () => {
  const { server, conversation } = await Page.launched();
  const { version } = server.session;
  await server.broadcast({ type: "session", since: version + 1, session: { ...server.session, version: version + 2 } });
  expect([conversation.session.get().version, follows(server).at(-1).version]).toEqual([version, version]);
});

test("another session's frame changes nothing", async () => {
  const { server, conversation } = await Page.launched();
  const other = { ...server.session, sessionId: "another", phase: "ended", version: 99 };
  await server.broadcast({ type: "session", since: 0, session: other });
  expect(conversation.session.get().phase).toBe("active");
});

test("leaving the form unfollows its session", async () => {
  const page = await Page.opened();
  await page.leave();
  expect(page.server.sockets[0].sent.at(-1)).toEqual({ type: "unfollow", sessionId: "session-1" });
});

test("a refusal to follow is shown, and Try again follows again", async () => {
  const { server, conversation } = await Page.opened();
  await refuseFollow(server, "unavailable");
  expect(conversation.problem.get().text).toBe("This conversation is not being kept up to date. No.");
  conversation.problem.get().retry();
  expect([follows(server).length, conversation.problem.get()]).toEqual([2, null]);
});

test("the socket's word alone does not end a session", async () => {
  const page = await Page.launched();
  await refuseFollow(page.server, "session_not_found");
  expect(page.state.sessionId).toBe("session-1");
});

test("an open dock whose session is gone gets a new one, and keeps the unsent message", async () => {
  const page = await Page.launched();
  page.compose("Kept");
  page.server.sessions = [];
  await refuseFollow(page.server, "session_not_found");
  expect([page.conversation.session.get().phase, page.state.unsent]).toEqual(["prepared", "Kept"]);
});
