// @vitest-environment happy-dom

import { describe, expect, test } from "vitest";
import { PATCH_OPERATIONS, RENDEZVOUS_SECONDS } from "../core";
import { deliveriesOf } from "../core/delivery/queue";
import { Page } from "../core/testing/page";
import { pass } from "../core/testing/server";
import { Bridged, refusal, SECOND } from "./testing/bridged";

const EXPIRED = { ok: false, code: "request_expired" };

describe("order", () => {
  test("a submit sees the sets before it", async () => {
    const tab = await Bridged.load();
    let submitted: unknown;
    tab.submitHandler.mockImplementation(() => {
      submitted = tab.page.fields.title;
    });
    await tab.send(tab.setting("title", "First"), tab.setting("title", "Second"), tab.action("submit"));
    expect(submitted).toBe("Second");
  });

  test("a read is answered after the receipts of the sets before it", async () => {
    const tab = await Bridged.load();
    const release = tab.server.hold("receipts");
    await tab.send(tab.setting("title", "Report"), tab.action("get_state"));
    expect(tab.answers).toEqual([]);
    await release();
    expect(tab.answers).toEqual([{ ok: true, fields: { title: "Report" } }]);
  });

  test("a slow handler holds up the next action, but not for ever", async () => {
    const tab = await Bridged.load();
    tab.openHandler.mockReturnValue(new Promise(() => {}));
    await tab.send(tab.action("open"), tab.setting("title", "Report"));
    expect(tab.page.fields.title).toBe("");
    await pass(RENDEZVOUS_SECONDS * SECOND);
    expect(tab.page.fields.title).toBe("Report");
  });

  test("each action is an event on the window as it starts", async () => {
    const tab = await Bridged.load();
    const types = ["open", "field_set", "get_state", "cancel", "submit"];
    const heard = [];
    for (const type of types) addEventListener(`dashboard.form.${type}`, () => heard.push(type), { once: true });
    await tab.send(...types.map((type) => (type === "field_set" ? tab.setting("title", "Report") : tab.action(type))));
    expect(heard).toEqual(types);
  });
});

describe("expiry", () => {
  test("a submit that has expired is not started", async () => {
    const tab = await Bridged.load();
    await tab.send(tab.action("submit", { expiresAt: tab.serverTime(-1) }));
    expect(tab.submitHandler).not.toHaveBeenCalled();
    expect(tab.answers).toMatchObject([EXPIRED]);
  });

  test("a submit that expires while it waits behind another action is not started", async () => {
    const tab = await Bridged.load();
    tab.openHandler.mockReturnValue(new Promise((resolve) => setTimeout(resolve, 2 * SECOND)));
    await tab.send(tab.action("open"), tab.action("submit", { expiresAt: tab.serverTime(SECOND) }));
    await pass(2 * SECOND);
    expect(tab.answers).toMatchObject([EXPIRED]);
  });

  test("a read that has expired sends nothing", async () => {
    const tab = await Bridged.load();
    await tab.send(tab.action("get_state", { expiresAt: tab.serverTime(-1) }));
    expect(tab.answers).toEqual([]);
  });

  test.each([
    [-3600, 10, { ok: true }],
    [3600, -1, EXPIRED],
  ])("the server's clock decides, when it is %i s ahead of the page's", async (ahead, secondsLeft, answer) => {
    const tab = await Bridged.load();
    tab.serverAheadMs = ahead * SECOND;
    await tab.send(tab.action("submit", { expiresAt: tab.serverTime(secondsLeft * SECOND) }));
    expect(tab.answers).toMatchObject([answer]);
  });

  test("a frame that reaches a busy page late does not set its clock back", async () => {
    const tab = await Bridged.load();
    await tab.send();
    const submit = tab.action("submit");
    await pass(60 * SECOND);
    tab.serverAheadMs = -60 * SECOND;
    await tab.send(submit);
    expect(tab.answers).toMatchObject([EXPIRED]);
  });
});

describe("reports", () => {
  const storedOutcomes = () => Object.keys(sessionStorage).filter((key) => key.startsWith("codraft:bridge:outcome:"));

  test("an outcome is sent until the server has it, through a reload, and the submit is not run again", async () => {
    const tab = await Bridged.load();
    tab.server.refuse("result", "unavailable");
    await tab.send(tab.action("submit"));
    tab.server.mend("result");
    const reloaded = await tab.reload();
    expect([tab.answers, storedOutcomes()]).toEqual([[{ ok: true }, { ok: true }], []]);
    expect(reloaded.submitHandler).not.toHaveBeenCalled();
  });

  test("an outcome that nothing waits for is dropped", async () => {
    const tab = await Bridged.load();
    tab.server.refuse("result", "not_found");
    await tab.send(tab.action("submit"));
    expect([storedOutcomes(), tab.page.failures]).toEqual([[], []]);
  });

  test("an outcome whose details the server cannot take is sent without them", async () => {
    const tab = await Bridged.load();
    tab.server.refuse("result", "invalid_request");
    tab.submitHandler.mockReturnValue({ ok: false, error: 42 });
    await tab.send(tab.action("submit"));
    expect(tab.answers).toEqual([{ ok: false, error: 42 }, { ok: false }]);
  });

  // This is the key and the value that version 0.1.0 wrote.
  test("an outcome that the first version left in storage is delivered", async () => {
    const page = await Page.load();
    sessionStorage.setItem("codraft:bridge:outcome:old-1", '{"ok":false,"error":"No."}');
    await Bridged.load(page);
    const { path, body } = page.server.requests.at(-1);
    expect([path, body]).toEqual(["/api/dashboard/interact/result/old-1", { ok: false, error: "No." }]);
    expect(storedOutcomes()).toEqual([]);
  });

  test("a set's receipt that meets a full store is kept, shown, and sent again", async () => {
    const tab = await Bridged.load();
    tab.server.refuse("receipts", "store_full");
    await tab.send(tab.setting("title", "Report"));
    expect(tab.page.failures).toEqual(["What became of a change has not been recorded yet."]);
    tab.server.mend("receipts");
    await pass(SECOND);
    const { path, body } = tab.server.requests.at(-1);
    expect([path, body.patchId]).toEqual(["/api/dashboard/interact/attachments/agent-0/receipts", "request-1"]);
    expect(tab.page.failures).toEqual([]);
  });

  test("a set's receipt outlasts a reload", async () => {
    const tab = await Bridged.load();
    tab.server.refuse("receipts", "store_full");
    await tab.send(tab.setting("title", "Report"));
    const [refused] = tab.server.posted("receipts");
    tab.server.mend("receipts");
    const reloaded = await tab.reload();
    tab.server.requests = [];
    await reloaded.send();
    expect(tab.server.posted("receipts")).toEqual([refused]);
  });

  test("a set's receipt outlasts its draft, and a reload after that", async () => {
    const tab = await Bridged.load();
    tab.server.refuse("receipts", "store_full");
    await tab.send(tab.setting("title", "Report"));
    const [refused] = tab.server.posted("receipts");
    await tab.page.draft.clear();
    await pass();
    tab.server.requests = [];
    tab.server.mend("receipts");
    await tab.reload();
    expect(tab.server.posted("receipts")).toEqual([refused]);
  });

  test("a read gives only the shared fields", async () => {
    const tab = await Bridged.load();
    tab.page.draft.set("title", "Shared");
    tab.page.draft.set("notes", "Private");
    await tab.send(tab.action("get_state"));
    expect(tab.answers).toEqual([{ ok: true, fields: { title: "Shared" } }]);
  });

  test("a read's values are sent once and no later, whatever becomes of them", async () => {
    const tab = await Bridged.load();
    tab.server.refuse("result", "unavailable");
    await tab.send(tab.action("get_state"));
    await pass(60 * SECOND);
    expect(tab.answers).toHaveLength(1);
  });
});

describe("while the form cannot take actions", () => {
  test("a set waits for Operate", async () => {
    const tab = await Bridged.load();
    tab.page.assistant.mode.set("preview");
    await tab.send(tab.setting("title", "Waits"));
    expect(tab.page.fields.title).toBe("");
    tab.page.assistant.mode.set("operate");
    await pass();
    expect(tab.page.fields.title).toBe("Waits");
  });

  test("a set that Preview overtakes lands when Preview ends", async () => {
    const tab = await Bridged.load();
    addEventListener("dashboard.form.field_set", () => tab.page.assistant.mode.set("preview"), { once: true });
    await tab.send(tab.setting("title", "Waits"));
    expect(tab.page.fields.title).toBe("");
    tab.page.assistant.mode.set("operate");
    await pass();
    expect(tab.page.fields.title).toBe("Waits");
  });

  test("only so many actions wait", async () => {
    const tab = await Bridged.load();
    tab.page.assistant.mode.set("arrange");
    await tab.send(...Array.from({ length: PATCH_OPERATIONS + 1 }, () => tab.action("open")));
    tab.page.assistant.mode.set("operate");
    await pass();
    expect(tab.openHandler.mock.calls[0][0].request_id).toBe("request-2");
  });

  test.each(["get_state", "submit"])("a %s is refused in Preview", async (type) => {
    const tab = await Bridged.load();
    tab.page.assistant.mode.set("preview");
    await tab.send(tab.action(type));
    expect(tab.answers).toEqual([refusal("previewing")]);
  });

  test("the agent's first action brings the form onto the screen", async () => {
    const tab = await Bridged.load();
    tab.unregister();
    await tab.send(tab.setting("title", "Report"));
    expect(tab.page.fields.title).toBe("Report");
  });

  test("once the person has left the form, only an open brings it back", async () => {
    const tab = await Bridged.load();
    await tab.send();
    tab.unregister();
    await tab.send(tab.setting("title", "Waits"), tab.action("get_state"));
    expect([tab.page.fields.title, tab.answers]).toEqual(["", [refusal("form_open brings it back")]]);
    await tab.send(tab.action("open"));
    expect(tab.page.fields.title).toBe("Waits");
  });
});

test("an agent may overwrite the person's typing only once it has read it", async () => {
  const tab = await Bridged.load();
  tab.page.draft.set("title", "Mine");
  await tab.send(tab.setting("title", "Unread"));
  expect(tab.page.fields.title).toBe("Mine");
  const read = tab.action("get_state");
  await tab.send(read, { ...tab.setting("title", "Read first"), base: read.key });
  expect(tab.page.fields.title).toBe("Read first");
});

test("a cancel takes back the agent's changes, and not the person's", async () => {
  const tab = await Bridged.load();
  tab.page.draft.set("notes", "Mine");
  await tab.send(tab.setting("title", "Theirs"), tab.action("cancel"));
  expect(tab.page.fields).toEqual({ title: "", notes: "Mine" });
  expect(tab.server.posted("receipts").at(-1).status).toBe("undone");
});

test("an open that the page held back does not open the form later", async () => {
  const tab = await Bridged.load();
  tab.unregister();
  tab.show.mockReturnValue(false);
  await tab.send(tab.action("open"));
  tab.register();
  await pass();
  expect(tab.openHandler).not.toHaveBeenCalled();
});

describe("Disconnect", () => {
  test("a submit handler that is still at work can see it", async () => {
    const tab = await Bridged.load();
    tab.submitHandler.mockReturnValue({ ok: false });
    await tab.send(tab.action("submit"));
    const [{ isStillAllowed }] = tab.submitHandler.mock.lastCall;
    expect(isStillAllowed()).toBe(true);
    await tab.agent.setConnected(false);
    expect(isStillAllowed()).toBe(false);
  });

  test("stops a read that is under way, before the server has heard", async () => {
    const tab = await Bridged.load();
    const release = tab.server.hold("attachments");
    await tab.send(tab.setting("title", "Report"), tab.action("get_state"));
    void tab.agent.setConnected(false);
    await release();
    expect(tab.answers).toEqual([refusal("has stopped you")]);
  });

  test("holds while the server cannot be told, through a reload too, and is sent again", async () => {
    const first = await Bridged.load();
    await first.send();
    first.server.refuse("attachments", "unavailable");
    await first.agent.setConnected(false);
    const tab = await first.reload();
    await tab.send(tab.action("get_state"));
    expect(tab.answers).toEqual([refusal("has stopped you")]);
    const { pending, retry } = deliveriesOf(tab.page.client);
    expect(pending.get()).toMatchObject([{ delivery: { body: { connected: false } } }]);
    tab.server.mend("attachments");
    await retry();
    expect(pending.get()).toEqual([]);
  });

  test("lasts until the server has taken Allow again", async () => {
    const tab = await Bridged.load();
    await tab.send();
    await tab.agent.setConnected(false);
    const release = tab.server.hold("attachments");
    void tab.agent.setConnected(true);
    expect(tab.agent.view.get().status).toBe("disconnected");
    await release();
    expect(tab.agent.view.get().status).toBe("connected");
  });
});

describe("a field that is unticked in the dock", () => {
  async function withTitleUnticked() {
    const bridged = await Bridged.load(await Page.opened());
    bridged.page.draft.set("title", "Private");
    bridged.page.tick("title", false);
    return bridged;
  }

  test("is in no read", async () => {
    const bridged = await withTitleUnticked();
    await bridged.send(bridged.action("get_state"));
    expect(bridged.answers).toEqual([{ ok: true, fields: {} }]);
  });

  test("is only named when a submit is refused", async () => {
    const bridged = await withTitleUnticked();
    const errors_by_field = { title: "Private is taken.", notes: "Fill this in." };
    bridged.submitHandler.mockReturnValue({ ok: false, error: "Private", errors_by_field, suggestions: ["Private 2"] });
    await bridged.send(bridged.action("get_state"), bridged.action("submit"));
    expect(bridged.answers[1].errors_by_field).toEqual({ title: expect.any(String), notes: "Fill this in." });
    expect(JSON.stringify(bridged.answers)).not.toContain("Private");
  });
});
