import { expect, vi } from "vitest";
import { set } from "../../core/testing/forms";
import { Page, TASK } from "../../core/testing/page";
import { pass } from "../../core/testing/server";
import { FormBridge } from "../bridge";
import { Registry } from "../registry";

export const SECOND = 1000;
export const ATTACHMENT = { id: "agent-0", agent: "agent", formId: TASK.id, sessionId: null, generation: 1 };
export const refusal = (words) => ({ ok: false, error: expect.stringContaining(words) });

/** A page whose form is on the bridge, and an agent at the other end of its socket. */
export class Bridged {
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
    const recipient = { provider: "paired", model: "desk" };
    const attachment = { ...ATTACHMENT, recipient, version: this.version, shared: ["title"], status: "connected" };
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
