// @vitest-environment happy-dom

import { createRoot } from "react-dom/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { arrange, latestInView } from "../../core/session/transcript";
import { set } from "../../core/testing/forms";
import { Page } from "../../core/testing/page";
import { pass } from "../../core/testing/server";
import { drawn } from "../testing/drawn";
import { Dock } from "./Dock";

vi.mock("../../core/session/transcript", { spy: true });

/** A dock whose person has sent a message, and awaits the reply. */
async function awaitingDock() {
  const page = await Page.launched();
  const { server } = page;
  await page.send("Please help.");
  server.change({ awaitingAgent: true, walkthroughActions: [] });
  const element = document.body.appendChild(document.createElement("div"));
  const root = createRoot(element);
  onTestFinished(async () => {
    // A paint that is still awaited when this test's clock goes would hold up the next test's dock.
    await drawn(() => root.unmount());
    element.remove();
  });
  await drawn(() => root.render(<Dock assistant={page.assistant} />));
  const { sessionId, version, messages } = server.session;
  const ids = { generation: 1, turnId: messages[0].messageId };
  const frame = { type: "partial", sessionId, ...ids, replyId: "r1", field: null, version, awaited: true };
  return {
    ...{ page, server, element },
    text: () => element.querySelector(".codraft-scroller").textContent,
    write: (text, more = {}) => drawn(() => server.broadcast({ ...frame, text, ...more })),
    finish(text) {
      const message = { ...ids, messageId: "r1", role: "assistant", text, version: server.session.version + 1 };
      return drawn(() => server.change({ messages: [...messages, message], awaitingAgent: false }));
    },
  };
}

test("a reply is shown as it is written, unheard, and its stored message takes the same place", async () => {
  const dock = await awaitingDock();
  expect(dock.server.sockets[0].sent.map(({ type }) => type)).toEqual(["partials", "follow"]);
  await dock.write("I have <b>set");
  const bubble = dock.element.querySelector("[data-partial]");
  const line = bubble.parentElement;
  expect([bubble.textContent, bubble.getAttribute("aria-hidden")]).toEqual(["I have <b>set", "true"]);
  await drawn(() => dock.server.propose([set("title", "Report")]));
  const receipt = line.querySelector(".codraft-receipt");

  await dock.finish("I have set the title.");
  await dock.write("I have set the");
  expect(line.textContent).toBe("Assistant: I have set the title.Filled in: titleUndoNothing was submitted.");
  expect([line.isConnected, receipt.isConnected, bubble.isConnected]).toEqual([true, true, false]);
  expect(dock.element.querySelector("[data-partial]")).toBeNull();
});

test("a chunk renders neither the transcript nor its order", async () => {
  const dock = await awaitingDock();
  await dock.write("One");
  expect(latestInView).toHaveBeenCalled();
  vi.clearAllMocks();
  await dock.write("One, two", { field: ["notes"] });
  expect(dock.text()).toContain("One, two");
  expect([arrange.mock.calls, latestInView.mock.calls]).toEqual([[], []]);
});

test("the dock counts the time on each field, and without one the time on the reply", async () => {
  const dock = await awaitingDock();
  await dock.write("", { field: ["title"] });
  for (let second = 0; second < 12; second++) await drawn(() => pass(900));
  await dock.write("", { field: ["title"] });
  expect(dock.text()).toContain("Working on title, 12 s");
  expect(dock.element.querySelector("[role=status]").textContent).not.toContain("Working");
  await dock.write("", { field: ["notes"] });
  expect(dock.text()).toContain("Working on notes, 0 s");
  await dock.write("Done", { field: ["Submitted!"] });
  expect(dock.text()).toMatch(/DoneWorking, \d+ s$/);
  await dock.write("Done");
  expect(dock.text()).toMatch(/DoneWorking, 12 s$/);
});

const ENDINGS = {
  "a Stop that the server has yet to answer": ({ page, server }) => [server.hold("stop"), page.assistant.stop()],
  "the end of the generation": ({ server }) => server.change({ phase: "stopped", generation: null }),
  "an opt-out": ({ server }) => server.changeSettings({ assistance: false }),
  Disconnect: ({ page }) => page.conversation.disconnectedHere.set(1),
  "a turn that ends with no reply": ({ server }) => server.change({ awaitingAgent: false }),
};

test.each(Object.entries(ENDINGS))("half a reply goes at %s, and no more of it is shown", async (_, ending) => {
  const dock = await awaitingDock();
  await dock.write("Half");
  expect(dock.text()).toContain("Half");
  await drawn(() => ending(dock));
  expect(dock.text()).not.toMatch(/Half|Working/);
  await dock.write("Half a reply");
  expect(dock.text()).not.toMatch(/Half|Working/);
});

test.each([
  ["is taken back", (dock) => dock.write("")],
  ["loses its socket", (dock) => drawn(() => dock.server.dropSockets())],
  ["has not grown for two minutes", () => drawn(() => pass(120_000))],
])("half a reply that %s gives way to the wait", async (_, happen) => {
  const dock = await awaitingDock();
  await dock.write("Half");
  await happen(dock);
  expect(dock.text()).toMatch(/Please help\.(Still waiting|Waiting) for the assistant/);
});

test("the dock corrects a reply that claims too much, and itself when a patch comes after all", async () => {
  const dock = await awaitingDock();
  await dock.finish("Your submission is now in the system.");
  expect(dock.text()).toMatch(/system\.Nothing was changed\. Nothing was submitted\.$/);
  await drawn(() => dock.server.propose([set("title", "Report")]));
  expect(dock.text()).toMatch(/system\.Filled in: titleUndoNothing was submitted\.$/);
});
