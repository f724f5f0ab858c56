// @vitest-environment happy-dom

import { expect, test, vi } from "vitest";
import { set } from "../../core/testing/forms";
import { Page } from "../../core/testing/page";
import { pass } from "../../core/testing/server";
import { drawn } from "../testing/drawn";
import { launchedDock } from "../testing/launchedDock";

test("while the agent is awaited that is said, and the picker and the composer stay usable", async () => {
  const dock = await launchedDock();
  dock.server.change({ awaitingAgent: true });
  await drawn();
  expect(dock.all("[role=status]").map(({ textContent }) => textContent)).toEqual(["Waiting for the assistant"]);
  expect(dock.all("select, textarea").map(({ disabled }) => disabled)).toEqual([false, false]);
  await dock.say("Hello.");
  expect(dock.element.textContent).not.toContain("Waiting");
});

test("a long wait is counted, through a reload too, and can be stopped", async () => {
  const before = await Page.launched();
  before.server.change({ awaitingAgent: true });
  await pass(60_000);
  const dock = await launchedDock(await before.reload());
  await drawn(() => pass(5000));
  expect(dock.element.textContent).toContain("No answer for 1 min 5 s");
  await dock.press("Stop waiting");
  expect(dock.server.session.phase).toBe("stopped");
});

test("Retry waits for a Launch, then sends once under that consent, and leaves the composer alone", async () => {
  const before = await Page.launched();
  await before.send("Make it urgent");
  before.assistant.stop();
  const dock = await launchedDock(await before.reload());
  expect(dock.element.textContent).toContain("Unanswered");
  await dock.press("Retry");
  expect(dock.server.posted("messages")).toHaveLength(1);

  dock.page.draft.set("title", "Since");
  dock.page.compose("Unsent");
  await drawn(() => dock.element.querySelector("[aria-label='Share notes']").click());
  await dock.press("Launch");
  const retry = dock.button("Retry");
  await drawn(() => [retry.click(), retry.click()]);
  expect(dock.server.posted("messages").map(({ text }) => text)).toEqual(["Make it urgent", "Make it urgent"]);
  expect(dock.server.posted("snapshots")[1].fields).toEqual({ title: "Since" });
  expect([dock.button("Retry"), dock.page.state.unsent]).toEqual([undefined, "Unsent"]);
});

test("an unanswered message can be taken into a new conversation", async () => {
  const dock = await launchedDock();
  await dock.page.send("Make it urgent");
  await dock.press("End");
  await dock.press("Keep for a new conversation");
  await dock.press("New conversation");
  expect(dock.page.state.unsent).toBe("Make it urgent");
});

test("a typed yes answers the question before a submit, and a second one is an ordinary message", async () => {
  const dock = await launchedDock();
  const question = { status: "pending", responseType: "boolean", confirmsSubmit: true };
  await dock.say("Shall I submit?", { question });
  await Promise.all([dock.page.send("yes please"), dock.page.send("yes")]);
  const sent = dock.server.posted("messages").map(({ text, in_reply_to }) => [text, in_reply_to]);
  expect(sent).toEqual([
    ["Yes", "Shall I submit?"],
    ["yes", undefined],
  ]);
});

test("a proxy that passes no WebSocket is named", async () => {
  const dock = await launchedDock();
  Object.assign(dock.server, { takesSockets: false, dropsUpgrades: true });
  await dock.server.dropSockets();
  await drawn(() => pass(5000));
  expect(dock.all("[role=alert]")[0].textContent).toMatch(/^A proxy .* WebSockets/);
  expect(dock.element.textContent).not.toContain("Reconnecting");
});

test("a sign-in that the server refuses is not called a lost connection, and nothing is said to be shared", async () => {
  const dock = await launchedDock();
  await drawn(() => dock.server.change({ awaitingAgent: true }));
  dock.server.takesSockets = false;
  dock.server.refuse("me", "unauthorized");
  await dock.server.dropSockets();
  await drawn(() => pass(5000));
  expect(dock.all("[role=alert]")[0].textContent).toBe("This site could not sign you in to AI help.");
  expect(dock.element.textContent).not.toMatch(/Reconnecting|Sharing|aiting/);
  dock.server.takesSockets = true;
  await drawn(() => pass(10_000));
  expect(dock.element.textContent).toContain("Sharing 2 fields");
  expect(dock.all("[role=alert]")).toEqual([]);
});

test("an agent's lists and bold are drawn, and its HTML, images and links stay text", async () => {
  const dock = await launchedDock();
  await dock.say('<img src="data:,"> ![a](data:,) [b](javascript:alert(1)) **bold**\n- one\n- two');
  expect(dock.all("[role=log] li, [role=log] strong").map((one) => one.textContent)).toEqual(["bold", "one", "two"]);
  expect(dock.all("[role=log] img, [role=log] a")).toEqual([]);
});

test.each([
  ["Enter sends", {}, 1],
  ["Shift and Enter does not send", { shiftKey: true }, 0],
  ["Enter that confirms an IME candidate does not send", { isComposing: true }, 0],
  ["Safari's Enter that confirms an IME candidate does not send", { keyCode: 229 }, 0],
])("%s", async (_, key, sent) => {
  const dock = await launchedDock();
  dock.page.compose("にほん");
  await dock.pressEnter(key);
  expect(dock.server.posted("messages")).toHaveLength(sent);
});

test("a question's choices answer it, and go once it is answered", async () => {
  const dock = await launchedDock();
  const question = { status: "pending", responseType: "choice", choices: ["Soon", "Later"] };
  await dock.say("How urgent?", { question });
  await dock.press("Later");
  expect(dock.server.posted("messages")).toMatchObject([{ text: "Later", in_reply_to: "How urgent?" }]);
  await dock.say("How urgent?", { question: { ...question, status: "answered" } });
  expect(dock.button("Soon")).toBeUndefined();
});

test("Copy gives each speaker and message, and no receipt", async () => {
  const dock = await launchedDock();
  const writeText = vi.spyOn(navigator.clipboard, "writeText").mockResolvedValue();
  await dock.page.send("A report");
  await dock.server.propose([set("title", "Report")]);
  await dock.say("Done.");
  await dock.press("Copy");
  expect(writeText).toHaveBeenCalledWith("You: A report\nAssistant: Done.");
});

test("a Stop that has failed is shown, and Try again sends it", async () => {
  const dock = await launchedDock();
  dock.server.refuse("stop", "forbidden");
  await dock.press("Stop");
  expect(dock.all("[role=alert] p")[0].textContent).toBe(
    "The assistant has not been stopped yet. Refused as forbidden.",
  );
  dock.server.mend("stop");
  await dock.press("Try again");
  expect([dock.server.session.phase, dock.all("[role=alert]")]).toEqual(["stopped", []]);
});

test("Launch waits until an earlier Stop has been answered", async () => {
  const dock = await launchedDock();
  const release = dock.server.hold("stop");
  await dock.press("Stop");
  await dock.press("Launch");
  expect(dock.server.posted("start")).toHaveLength(1);
  await release();
  await drawn();
  await dock.press("Launch");
  expect(dock.server.posted("start")).toHaveLength(2);
});

test("receipts that fail alike share one notice", async () => {
  const dock = await launchedDock();
  dock.server.refuse("receipts", "store_full");
  await dock.server.propose([set("title", "Report")]);
  await dock.server.propose([set("notes", "Notes")]);
  await drawn();
  expect(dock.all("[role=alert]")).toHaveLength(1);
});

test("an unconfirmed Launch offers its retry, and a new consent beside it", async () => {
  const dock = await launchedDock();
  await dock.press("Stop");
  dock.server.refuse("start", "unavailable");
  await dock.press("Launch");
  dock.page.draft.set("title", "Later");
  await dock.press("Retry Launch");
  await dock.press("Launch with current fields");
  const titles = dock.server.posted("start").map(({ initialSnapshot }) => initialSnapshot.fields.title ?? "");
  expect(titles.slice(1)).toEqual(["", "", "Later"]);
});

test("a receipt is drawn with its turn, and moves to the reply once that arrives", async () => {
  const dock = await launchedDock();
  const besideUndo = () => dock.button("Undo").closest(".codraft-turn").textContent;
  await dock.page.send("A report");
  await drawn(() => dock.server.propose([set("title", "Report")]));
  expect(besideUndo()).toContain("A report");
  await dock.say("Done.", { turnId: dock.server.session.messages[0].messageId });
  expect(besideUndo()).toContain("Done.");
});

test("a change of model keeps the transcript and the unsent message, and asks for a new Launch", async () => {
  const dock = await launchedDock();
  await dock.say("Hello.");
  await drawn(() => dock.page.compose("Unsent"));
  await drawn(() => dock.server.change({ phase: "prepared", controlRevision: 2, generation: null }));
  expect([dock.button("Send"), dock.button("Launch").textContent]).toEqual([undefined, "Launch"]);
  expect([dock.all("[role=log]")[0].textContent, dock.all("textarea")[0].value]).toEqual([
    "Assistant: Hello.",
    "Unsent",
  ]);
});

test("an ended conversation says so, and offers a new one", async () => {
  const dock = await launchedDock();
  await dock.press("End");
  expect(dock.element.textContent).toContain("This conversation has ended.");
  await dock.press("New conversation");
  expect([dock.server.sessions.length, dock.button("Launch").textContent]).toEqual([2, "Launch"]);
});

test("Launch reads Launching… until it is answered", async () => {
  const dock = await launchedDock();
  await dock.press("Stop");
  dock.server.hold("start");
  await dock.press("Launch");
  expect(dock.button("Launching…").getAttribute("aria-disabled")).toBe("true");
});

test("the dock says that the assistant is disconnected for just as long as it is", async () => {
  const dock = await launchedDock();
  await drawn(() => dock.server.change({ disconnected: true, awaitingAgent: true }));
  dock.page.compose("Hello");
  await dock.pressEnter();
  expect(dock.element.textContent).toMatch(/The assistant is disconnected.*Sharing nothing/);
  expect(dock.element.textContent).not.toContain("Waiting");
  expect([dock.page.state.unsent, dock.server.posted("snapshots")]).toEqual(["Hello", []]);
  await drawn(() => dock.server.change({ disconnected: false }));
  expect(dock.element.textContent).toContain("Sharing 2 fields");
  expect(dock.element.textContent).not.toContain("disconnected");
});

test("a disconnected assistant can be launched afresh", async () => {
  const dock = await launchedDock();
  await drawn(() => dock.server.change({ disconnected: true }));
  await dock.press("Review");
  await dock.press("Launch");
  expect(dock.server.posted("start")).toHaveLength(2);
});

test("with one model on offer there is no picker, and the recipient is still named", async () => {
  const dock = await launchedDock();
  const [rules, mine] = dock.server.options;
  const offer = (...options) => {
    dock.server.options = options;
    return drawn(dock.page.conversation.loadModels);
  };
  await offer(rules);
  expect(dock.all("select")).toEqual([]);
  expect(dock.all(".codraft-recipient")[0].textContent).toBe("Model The rules model");

  await offer(mine);
  expect(dock.all("option").map(({ textContent }) => textContent)).toEqual(["rules (offline)", "The mine model"]);
});

test.each([
  [undefined, "your user name, and which record"],
  ["claims", "your user name, which site you are on, and which record"],
])("the consent says all that a paired agent is told of a user of site %s", async (site, words) => {
  const dock = await launchedDock(await Page.opened());
  expect(dock.element.textContent).not.toContain("It is also told");
  dock.server.change({ site, execution: { provider: "paired", model: "mine" } });
  await drawn();
  expect(dock.element.textContent).toContain(words);
});
