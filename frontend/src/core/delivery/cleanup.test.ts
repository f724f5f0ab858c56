// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { embeddedWorkspace } from "../ids";
import { IDENTITY, Page } from "../testing/page";
import { pass } from "../testing/server";

const storedIntents = () => Object.keys(localStorage).filter((key) => key.startsWith("codraft:cleanup:"));

/** A page whose Stop has been refused with this code. */
async function stopRefusedAs(code) {
  const page = await Page.launched();
  page.server.refuse("stop", code);
  page.assistant.stop();
  await pass();
  page.server.mend("stop");
  return page;
}

test("a Stop is stored before it is sent, and until it is answered", async () => {
  const { server, assistant } = await Page.launched();
  assistant.stop();
  expect([storedIntents().length, server.posted("stop").length]).toEqual([1, 0]);
  await pass();
  expect([storedIntents().length, server.session.phase]).toEqual([0, "stopped"]);
});

test("session_not_found is the end of a Stop", async () => {
  const page = await stopRefusedAs("session_not_found");
  expect([storedIntents(), page.failures]).toEqual([[], []]);
});

test.each(["not_found", "forbidden", "unavailable"])("a Stop that meets %s stays on show", async (code) => {
  const page = await stopRefusedAs(code);
  expect(page.failures).toEqual(["The assistant has not been stopped yet."]);
  expect(page.assistant.options.cleanup.outstanding.get()).toMatchObject([{ error: `Refused as ${code}.` }]);
});

test("the next page sends the same Stop", async () => {
  const { server } = await (await stopRefusedAs("unavailable")).reload();
  const [first, second] = server.posted("stop");
  expect([second, server.session.phase]).toEqual([first, "stopped"]);
});

test.each([
  ["another user", { profile: "bob" }],
  ["a namesake of another site", { workspace: embeddedWorkspace("shop") }],
])("the page of %s does not send it", async (_, other) => {
  const page = await stopRefusedAs("unavailable");
  const { server } = await page.reload({ identity: { ...IDENTITY, ...other } });
  expect([server.posted("stop").length, storedIntents().length]).toEqual([1, 1]);
});

test("the session is updated from the answer, with no word from the socket", async () => {
  const { server, assistant, conversation } = await Page.launched();
  server.sendsChanges = false;
  assistant.end();
  await pass();
  expect(conversation.session.get().phase).toBe("ended");
});

// These are the key and the values that version 0.1.0 wrote.
test.each([
  ["stop", '{"requestId":"r1","expectedControlRevision":1,"startRequestId":"r0"}', "stopped"],
  ["end", '{"requestId":"r1"}', "ended"],
])("a %s that the first version left in storage is delivered", async (action, body, phase) => {
  const page = await Page.launched();
  localStorage.setItem('codraft:cleanup:"ann":r1', `{"action":"${action}","sessionId":"session-1","body":${body}}`);
  const { server } = await page.reload();
  expect([server.posted(action), server.session.phase, storedIntents()]).toEqual([[JSON.parse(body)], phase, []]);
});
