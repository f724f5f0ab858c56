// @vitest-environment happy-dom

import { describe, expect, test } from "vitest";
import { set } from "../testing/forms";
import { IDENTITY, Page } from "../testing/page";
import { pass } from "../testing/server";
import { liveConsent } from "./conversationState";

describe("closing the dock", () => {
  test("keeps the agent running", async () => {
    const page = await Page.launched();
    page.assistant.hide();
    await page.server.propose([set("title", "While closed")]);
    expect(page.fields.title).toBe("While closed");
  });

  test("keeps the session and the unsent message", async () => {
    const page = await Page.launched();
    page.compose("Unsent");
    page.assistant.hide();
    await page.openDock();
    expect([page.server.sessions.length, page.state.unsent]).toEqual([1, "Unsent"]);
  });

  test("happens by itself when another form's dock opens", async () => {
    const page = await Page.opened();
    const other = page.assistants.assistantOf(page.draft, "other", "form");
    page.assistants.attach(other);
    other.show();
    expect(page.assistant.open.get()).toBe(false);
    expect(page.assistants.docked.get()).toBe(other);
  });
});

describe("leaving the form", () => {
  test("stops that generation", async () => {
    const page = await Page.launched();
    await page.leave();
    const [start] = page.server.posted("start");
    expect(page.server.posted("stop")).toMatchObject([{ expectedControlRevision: 1, startRequestId: start.requestId }]);
  });

  test("cancels a Launch in flight", async () => {
    const page = await Page.opened();
    const release = page.server.hold("start");
    await page.launch();
    await page.leave();
    await release();
    const [start] = page.server.posted("start");
    expect(page.server.posted("stop")).toMatchObject([{ expectedControlRevision: 0, startRequestId: start.requestId }]);
  });

  test("keeps the session and the unsent message", async () => {
    const page = await Page.launched();
    page.compose("Kept");
    await page.leave();
    await page.enter();
    expect([page.state.sessionId, page.state.unsent]).toEqual(["session-1", "Kept"]);
  });

  test("takes a new Launch on return, even if the Stop has not got through", async () => {
    const page = await Page.launched();
    page.server.refuse("stop", "unavailable");
    await page.leave();
    await page.enter();
    expect(liveConsent(page.conversation)).toBeNull();
  });

  test("is not what an unmount and a mount in one go are, as in StrictMode", async () => {
    const page = await Page.launched();
    page.detach();
    await page.enter();
    expect(page.server.posted("stop")).toEqual([]);
  });

  test("is not what a reload is", async () => {
    const page = await (await Page.launched()).reload();
    expect([page.server.posted("stop"), liveConsent(page.conversation)?.generation]).toEqual([[], 1]);
  });
});

describe("End", () => {
  async function ended() {
    const page = await Page.launched();
    await page.server.propose([set("title", "Report")]);
    page.compose("Still unsent");
    page.assistant.end();
    await pass();
    return page;
  }

  test("keeps the form, and Undo through a reload", async () => {
    const page = await (await ended()).reload();
    expect(page.fields.title).toBe("Report");
    await page.conversation.ledger.undo("patch-1");
    expect(page.fields.title).toBe("");
  });

  test("leaves a session that asks no provider for its models", async () => {
    const page = await ended();
    page.server.requests = [];
    await page.reload();
    expect(page.server.requests.filter(({ path }) => path.endsWith("/execution"))).toEqual([]);
  });

  test("is followed by a new conversation that keeps the unsent message", async () => {
    const page = await ended();
    page.assistant.renew();
    await pass();
    expect([page.conversation.session.get().phase, page.state.unsent]).toEqual(["prepared", "Still unsent"]);
  });
});

describe("resetting the draft", () => {
  test("closes the dock and drops the conversation before it returns", async () => {
    const page = await Page.launched();
    void page.draft.clear();
    expect([page.assistant.open.get(), page.conversation]).toEqual([false, null]);
  });

  test("ends the session, however many tries that takes", async () => {
    const { server, draft } = await Page.launched();
    server.refuse("end", "unavailable");
    await draft.clear();
    await pass(5000);
    server.mend("end");
    await pass(15_000);
    expect(server.session.phase).toBe("ended");
  });

  test("lets no late patch land", async () => {
    const page = await Page.launched();
    page.server.hold("end");
    const proposed = page.server.propose([set("title", "Late")]);
    void page.draft.clear();
    await proposed;
    expect(page.fields.title).toBe("");
  });

  test("ends a session that was still being made", async () => {
    const page = await Page.load();
    const release = page.server.hold("sessions");
    await page.openDock();
    await page.draft.clear();
    await release();
    expect(page.server.session.phase).toBe("ended");
  });

  test("while the form was off the page ends the session on return", async () => {
    const page = await Page.launched();
    await page.leave();
    await page.draft.clear();
    await page.enter();
    expect(page.server.session.phase).toBe("ended");
  });
});

describe("opening the dock", () => {
  test("makes no session until AI help is turned on", async () => {
    const page = await Page.load();
    await page.server.changeSettings({ assistance: false });
    await page.openDock();
    expect(page.server.sessions).toHaveLength(0);
    await page.server.changeSettings({ assistance: true });
    expect(page.server.sessions).toHaveLength(1);
  });

  test("makes one session, though the first answer is lost", async () => {
    const page = await Page.load();
    page.server.loseAnswers("sessions");
    await page.openDock();
    page.server.mend("sessions");
    await page.assistant.problem.get().retry();
    expect([page.server.sessions.length, page.state.sessionId]).toEqual([1, "session-1"]);
  });
});

test.each(Object.keys(IDENTITY))("a draft with another %s has nothing of this one's session", async (part) => {
  const page = await Page.launched();
  page.compose("Mine");
  const other = await page.reload({ identity: { ...IDENTITY, [part]: "another" } });
  await other.openDock();
  expect([page.server.sessions.length, other.state.unsent, other.state.consent]).toEqual([2, "", null]);
});

test("the first version's names for the local state and its storage still work", async () => {
  const { assistant, conversation } = await Page.launched();
  expect(assistant.options.shelf.get(assistant.key).sessionId).toBe("session-1");
  expect(conversation.binding.get().sessionId).toBe("session-1");
});
