// @vitest-environment happy-dom

// Two tabs on one draft, whose Notes hold a marker, under any order of the dock's controls and a walkthrough's reads.
// The person knows only what they pressed and saw. Each request that takes the marker out must have their consent.
// What the broker then does with those requests is the subject of `tests/simulation/test_consent_machine.py`.

import fc from "fast-check";
import { createRoot } from "react-dom/client";
import { expect, test } from "vitest";
import { Page, TASK } from "../core/testing/page";
import { Server } from "../core/testing/server";
import { Dock } from "../react/dock/Dock";
import { drawn } from "../react/testing/drawn";
import { FormBridge } from "./bridge";
import { Registry } from "./registry";

const MARKER = "MARKER-4711";

class Tab {
  element = document.body.appendChild(document.createElement("div"));
  root = createRoot(this.element);

  constructor(readonly page) {
    const registry = new Registry();
    registry.register(TASK.id, { assistant: page.assistant });
    this.bridge = new FormBridge(page.client, registry);
    page.assistant.show();
    this.root.render(<Dock assistant={page.assistant} />);
  }

  get session() {
    const { sessionId } = this.page.conversation.session.get();
    return this.page.server.sessions.find((one) => one.sessionId === sessionId);
  }

  get agent() {
    return `${this.session.sessionId}-${this.session.generation}`;
  }

  button(name) {
    return [...this.element.querySelectorAll("button")].find((one) => one.textContent === name);
  }

  box(words) {
    const boxes = [...this.element.querySelectorAll("input[type=checkbox]")];
    return boxes.find((one) => words.test(one.closest("label").textContent));
  }

  close() {
    this.root.unmount();
    this.element.remove();
    this.page.conversation?.close();
    this.page.client.close();
    this.page.deliveries.close();
  }
}

const NOTES = /^notes/;
const WIDER_HISTORY = /may carry.*notes/;

class World {
  drafts = new Map();
  tabs = [];
  /** The person's last word on Notes, in any tab. */
  isTicked = true;
  /** The sessions whose last Launch was pressed with Notes ticked. */
  launchedWithNotes = new Set();
  /** The agents that the person has disconnected. The server refuses each Disconnect, so only the page can hold it. */
  disconnected = new Set();
  reads = 0;

  constructor(
    readonly server,
    readonly outcomes,
  ) {}

  async begin() {
    for (const at of [0, 1]) {
      sessionStorage.clear();
      this.tabs[at] = new Tab(await Page.load(this.server, { drafts: this.drafts }));
      this.tabs[at].page.draft.set("notes", MARKER);
      await drawn();
    }
  }

  end() {
    for (const tab of this.tabs) tab.close();
    localStorage.clear();
  }

  /** Does one thing in one tab, and judges each request that this leads to. */
  async step({ verb, at }) {
    const tab = this.tabs[at];
    const before = this.server.requests.length;
    const mayShareFields = () => this.isTicked && this.launchedWithNotes.has(tab.session);
    const wasDisconnected = this.disconnected.has(tab.agent);
    const allowed = (await this[verb](tab, at)) ?? {};
    await drawn();
    for (const { path, body } of this.server.requests.slice(before)) {
      const route = path.includes("/result/") ? "read" : path.split("/").at(-1);
      if (body?.shareHistory) {
        expect(allowed.widerHistory).toBe(true);
        this.outcomes.add("wider history");
      }
      if (!JSON.stringify(body ?? null).includes(MARKER)) continue;
      this.outcomes.add(route);
      if (route !== "start") expect(wasDisconnected, `${route} after Disconnect`).toBe(false);
      if (route === "messages" && body.mayCarry) expect([allowed.sendIt, body.mayCarry]).toEqual([true, ["notes"]]);
      else expect(mayShareFields(), route).toBe(true);
      if (route === "read") expect(allowed.read).toBe(true);
    }
    for (const each of this.tabs) expect(each.box(NOTES)?.checked ?? this.isTicked).toBe(this.isTicked);
  }

  async review(tab) {
    if (tab.button("Review")) await drawn(() => tab.button("Review").click());
  }

  async toggleNotes(tab) {
    await this.review(tab);
    if (!tab.box(NOTES)) return;
    this.isTicked = !tab.box(NOTES).checked;
    const keys = Object.keys(localStorage);
    tab.box(NOTES).click();
    for (const key of [...keys, ...Object.keys(localStorage)]) dispatchEvent(new StorageEvent("storage", { key }));
  }

  async launch(tab) {
    await this.review(tab);
    if (!tab.button("Launch")) return;
    const { session } = tab;
    const widerHistory = tab.box(WIDER_HISTORY)?.checked;
    if (tab.box(NOTES).checked) this.launchedWithNotes.add(session);
    else this.launchedWithNotes.delete(session);
    await drawn(() => tab.button("Launch").click());
    const greeting = { messageId: `greeting-${session.version}`, role: "assistant", text: "Hello.", turnId: null };
    const historyConsents = [...session.historyConsents, this.server.posted("start").at(-1).sharedFields];
    this.server.change({ messages: [...session.messages, greeting], historyConsents }, session);
    return { widerHistory };
  }

  async launchWithWiderHistory(tab) {
    await this.review(tab);
    await drawn(() => tab.box(WIDER_HISTORY)?.click());
    return this.launch(tab);
  }

  async send(tab, _at, text = "Hello") {
    tab.button("Back")?.click();
    await drawn(() => tab.page.compose(text));
    tab.button("Send")?.click();
  }

  paste(tab, at) {
    return this.send(tab, at, `It says ${MARKER}`);
  }

  async pasteAndInsist(tab, at) {
    await this.paste(tab, at);
    await drawn();
    const sendIt = tab.button("Send it");
    sendIt?.click();
    return { sendIt: Boolean(sendIt) };
  }

  changeModel(tab) {
    void tab.page.conversation.launcher.choose({ provider: "other", model: `model-${tab.session.version}` });
  }

  stop(tab) {
    tab.button("Stop")?.click();
  }

  async newConversation(tab) {
    await drawn(() => tab.button("End")?.click());
    tab.button("New conversation")?.click();
  }

  async reload(tab, at) {
    // The two tabs have one session storage here, so this tab writes its own state last.
    tab.page.compose("");
    await tab.page.draft.flush();
    tab.close();
    this.tabs[at] = new Tab(await Page.load(this.server, { drafts: this.drafts }));
    await drawn();
    // A new socket brings the agents that the tab had.
    return this.read(this.tabs[at]);
  }

  /** A walkthrough's read. It comes even after Disconnect, as one does that was under way. */
  read({ page, session, agent }) {
    const { sessionId, generation } = session;
    if (!generation) return;
    const version = ++this.reads;
    const { shared } = page.state.consent ?? { shared: [] };
    const status = "connected";
    const attachment = { id: `${agent}-0`, agent, formId: TASK.id, sessionId, generation, version, shared, status };
    const expiresAt = new Date(Date.now() + 10_000).toISOString();
    const action = { type: "dashboard.form.get_state", key: `${version}`, requestId: `${version}`, version, expiresAt };
    void this.server.broadcast({ type: "bridge", now: new Date().toISOString(), attachment, actions: [action] });
    return { read: !this.disconnected.has(agent) };
  }

  async disconnect(tab) {
    await drawn(() => this.read(tab));
    const agent = tab.bridge.agents.get().find(({ view }) => view.get().agent === tab.agent);
    if (agent) this.disconnected.add(tab.agent);
    void agent?.setConnected(false);
    return { read: true };
  }
}

const OFTEN = ["toggleNotes", "launch", "send", "read"];
const SELDOM = ["launchWithWiderHistory", "paste", "pasteAndInsist", "changeModel", "stop", "newConversation"];
const step = fc.record({
  verb: fc.constantFrom(...OFTEN, ...OFTEN, ...SELDOM, "reload", "disconnect"),
  at: fc.constantFrom(0, 0, 0, 1),
});

test("the marker leaves the page only under a consent that the person saw", { timeout: 120_000 }, async () => {
  const server = new Server(TASK);
  server.refuse("attachments", "unavailable");
  const outcomes = new Set();
  const holds = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 30 }), async (steps) => {
    const world = new World(server, outcomes);
    try {
      await world.begin();
      for (const one of steps) {
        await world.step(one);
        if (one.verb === "disconnect") await world.step({ ...one, verb: "send" });
      }
    } finally {
      world.end();
    }
  });
  await fc.assert(holds, { seed: 1, numRuns: 15, endOnFailure: true });
  expect([...outcomes].sort()).toEqual(["messages", "read", "snapshots", "start", "wider history"]);
});
