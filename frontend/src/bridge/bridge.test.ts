// @vitest-environment happy-dom

import { describe, expect, onTestFinished, test, vi } from "vitest";
import { PATCH_OPERATIONS, RENDEZVOUS_SECONDS } from "../core";
import { set } from "../core/testing/forms";
import { Page, TASK } from "../core/testing/page";
import { pass } from "../core/testing/server";
import { FormBridge } from "./bridge";
import { Registry } from "./registry";

const SECOND = 1000;
const ATTACHMENT = { id: "agent-0", agent: "agent", formId: TASK.id, sessionId: null, generation: 1 };
const EXPIRED = { ok: false, code: "request_expired" };
const refusal = (words) => ({ ok: false, error: expect.stringContaining(words) });

/** A page whose form is on the bridge, and an agent at the other end of its socket. */
class Bridged {
  version = 0;
  /** How far the server's clock is ahead of the page's. */
  serverAheadMs = 0;
  submitHandler = vi.fn();
  openHandler = vi.fn();
  show = vi.fn(() => {
    this.register();
    return true;
  });

  static async load(page?: Page) {
    const bridged = new Bridged(page ?? (await Page.load()));
    await pass();
    return bridged;
  }

  constructor(page) {
    Object.assign(this, { page, server: page.server, registry: new Registry() });
    this.register();
    this.bridge = new FormBridge(page.client, this.registry, this.show);
  }

  register() {
    const { page, submitHandler, openHandler } = this;
    this.unregister = this.registry.register(TASK.id, { assistant: page.assistant, submitHandler, openHandler });
  }

  action(type, more = {}) {
    const version = ++this.version;
    const awaited = type === "submit" || type === "get_state";
    const expiresAt = awaited ? this.serverTime(10 * SECOND) : null;
    const ids = { key: `key-${version}`, requestId: `request-${version}`, version };
    return { type: `dashboard.form.${type}`, ...ids, turnId: null, base: null, expiresAt, ...more };
  }

  setting(name, value) {
    return this.action("field_set", { operation: set(name, value) });
  }

  /** Sends these actions to the page in one frame. */
  send(...actions) {
    const attachment = { ...ATTACHMENT, version: this.version, shared: ["title"], status: "connected" };
    return this.server.broadcast({ type: "bridge", now: this.serverTime(), attachment, actions });
  }

  serverTime(laterMs = 0) {
    return new Date(Date.now() + this.serverAheadMs + laterMs).toISOString();
  }

  get answers() {
    return this.server.posted("result");
  }

  get agent() {
    return this.bridge.agents.get()[0];
  }

  /** How this page has asked the server for the agent's actions. */
  get offer() {
    return this.server.sockets
      .at(-1)
      .sent.findLast(({ type, following }) => type === "tab" && following[ATTACHMENT.id] >= 0);
  }

  async reload() {
    dispatchEvent(new Event("pagehide"));
    return Object.assign(await Bridged.load(await this.page.reload()), { version: this.version });
  }
}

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

describe("a submit", () => {
  test("runs once, however often the socket brings it", async () => {
    const tab = await Bridged.load();
    const submit = tab.action("submit");
    await tab.send(submit);
    await tab.server.dropSockets();
    await pass(SECOND);
    await tab.send(submit);
    expect(tab.submitHandler).toHaveBeenCalledOnce();
  });

  test("is not run on a form that only the person may submit", async () => {
    const tab = await Bridged.load();
    tab.server.manifest = { ...TASK, submitPolicy: "user_only" };
    await tab.send(tab.action("submit"));
    expect(tab.submitHandler).not.toHaveBeenCalled();
  });

  test("passes on the form's own refusal", async () => {
    const tab = await Bridged.load();
    const refused = { ok: false, error: "No.", errors_by_field: { title: "Required." }, suggestions: ["Report"] };
    tab.submitHandler.mockReturnValue({ ...refused, private: "Not for the agent" });
    await tab.send(tab.action("submit"));
    expect(tab.answers).toEqual([refused]);
  });

  test("keeps the text of an exception from the agent", async () => {
    const tab = await Bridged.load();
    vi.spyOn(console, "error").mockImplementationOnce(() => {});
    tab.submitHandler.mockRejectedValue(new Error("hunter2"));
    await tab.send(tab.action("submit"));
    expect(tab.answers).toEqual([
      { ok: false, error: "The page's own code failed. Ask the person whether the form was submitted." },
    ]);
  });

  test("that ends after its deadline still reports its outcome", async () => {
    const tab = await Bridged.load();
    tab.submitHandler.mockReturnValue(new Promise((resolve) => setTimeout(resolve, 60 * SECOND)));
    await tab.send(tab.action("submit"));
    await pass(60 * SECOND);
    expect(tab.answers).toEqual([{ ok: true }]);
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

  test("is taken back, with the reason, if the server refuses it", async () => {
    const tab = await Bridged.load();
    await tab.send();
    tab.server.refuse("attachments", "unavailable");
    await tab.agent.setConnected(false);
    expect(tab.agent.view.get().status).toBe("connected");
    expect(tab.agent.problem.get()).toBe("That did not take effect. Refused as unavailable.");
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

describe("a submit, for the person's sake,", () => {
  const CHANGED = refusal("has changed since it was last read");

  test.each(["title", "notes"])("is refused if they have changed %s since the agent's read", async (name) => {
    const tab = await Bridged.load();
    await tab.send(tab.action("get_state"));
    tab.page.draft.set(name, "Half a thou");
    await tab.send(tab.action("submit"));
    expect([tab.answers.at(-1), tab.agent.refusedSubmit.get()]).toEqual([CHANGED, "changed"]);
    expect(tab.submitHandler).not.toHaveBeenCalled();
    await tab.send(tab.action("get_state"), tab.action("submit"));
    expect([tab.answers.at(-1), tab.agent.refusedSubmit.get()]).toEqual([{ ok: true }, null]);
  });

  test("is refused if the agent has never read what they typed, whatever it has set since", async () => {
    const tab = await Bridged.load();
    tab.page.draft.set("notes", "Mine");
    await tab.send(tab.setting("title", "Report"), tab.action("submit"));
    expect(tab.answers).toEqual([CHANGED]);
  });

  test("is refused if they have undone the agent's set", async () => {
    const tab = await Bridged.load();
    await tab.send(tab.setting("title", "Report"));
    await tab.agent.form.get().ledger.get().undo("key-1");
    await tab.send(tab.action("submit"));
    expect(tab.answers).toEqual([CHANGED]);
  });

  test("is refused while they are typing, even just after a read, and not while their caret only rests", async () => {
    const tab = await Bridged.load();
    const box = document.body.appendChild(document.createElement("input"));
    onTestFinished(() => box.remove());
    const attributes = tab.page.assistants.controlsOf(tab.page.draft).attributes("title");
    for (const [name, value] of Object.entries(attributes)) box.setAttribute(name, value);
    box.focus();
    box.dispatchEvent(new InputEvent("input", { bubbles: true }));
    await tab.send(tab.action("get_state"), tab.action("submit"));
    expect([tab.answers.at(-1), tab.agent.refusedSubmit.get()]).toEqual([refusal("is typing"), "typing"]);
    box.blur();
    box.focus();
    await tab.send(tab.action("submit"));
    expect(tab.answers.at(-1)).toEqual({ ok: true });
  });

  test("needs no read after the agent's own sets and cancel, or after a reload", async () => {
    const tab = await Bridged.load();
    await tab.send(tab.setting("title", "First"), tab.action("cancel"), tab.setting("title", "Second"));
    const reloaded = await tab.reload();
    await reloaded.send(reloaded.action("submit"));
    expect(tab.answers).toEqual([{ ok: true }]);
  });
});

describe("after a reload", () => {
  test("a set that was waiting lands once, and nothing that had been dealt with runs again", async () => {
    const tab = await Bridged.load();
    await tab.send(tab.action("open"));
    tab.page.assistant.mode.set("preview");
    const actions = [tab.setting("title", "Waits"), tab.action("submit")];
    await tab.send(...actions);
    const reloaded = await tab.reload();
    expect(reloaded.offer.following).toEqual({ [ATTACHMENT.id]: 1 });
    await reloaded.send(...actions);
    expect(reloaded.page.fields.title).toBe("Waits");
    expect(reloaded.submitHandler).not.toHaveBeenCalled();
    expect((await reloaded.reload()).offer.following).toEqual({ [ATTACHMENT.id]: 3 });
  });

  test("the tab has its id still, which a duplicate or another address does not get", async () => {
    const tab = await Bridged.load();
    await tab.send();
    const first = tab.server.sockets[0].sent.find(({ type }) => type === "tab").tab;
    const reloaded = await tab.reload();
    expect(reloaded.offer.tab).toBe(first);
    const duplicate = await Bridged.load(await Page.load(tab.server));
    expect(duplicate.offer.tab).not.toBe(first);
    dispatchEvent(new Event("pagehide"));
    location.hash = "#/another-record";
    onTestFinished(() => history.replaceState(null, "", "/"));
    const last = duplicate.offer.tab;
    expect((await Bridged.load(await Page.load(tab.server))).offer.tab).not.toBe(last);
  });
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

test("another tab shows an agent whose changes are in the draft, with their Undo", async () => {
  const tab = await Bridged.load();
  await tab.send(tab.setting("title", "Report"));
  sessionStorage.clear();
  const other = await Bridged.load(await Page.load(tab.server, { drafts: tab.page.drafts }));
  expect(other.offer.following).toEqual({ [ATTACHMENT.id]: 0 });
  await other.send();
  await other.agent.form.get().ledger.get().undo("key-1");
  expect(other.page.fields.title).toBe("");
});
