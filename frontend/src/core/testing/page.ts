// A loaded page with one form and its AI help: the real client, draft and assistant, against the stand-in server.

import { createClient } from "../client/client";
import { deliveriesOf } from "../delivery/queue";
import { heldFilesOf } from "../files/heldFiles";
import { DraftHandle } from "../hosts/stored/handle";
import { BundledAssistants as Assistants } from "../session/bundledAssistants";
import { tick, tickedNow } from "../session/consent";
import { tabStorage } from "../webStorage";
import { form, text } from "./forms";
import { pass, Server } from "./server";

export const TASK = form({ title: text(), notes: text() }, { submitPolicy: "agent_allowed", title: "Task" });
export const IDENTITY = {
  ...{ profile: "ann", workspace: "home", app: "codraft", view: "tasks" },
  ...{ widgetType: "task", widgetInstance: "one", draftName: "task", scopeKey: "new" },
};

export class Page {
  constructor(server, { drafts = new Map(), identity = IDENTITY } = {}) {
    Object.assign(this, { server, drafts, identity });
    const swap = async (key, replace) => {
      const record = replace(structuredClone(drafts.get(key)));
      if (record) drafts.set(key, structuredClone(record));
    };
    this.client = createClient();
    this.deliveries = deliveriesOf(this.client);
    this.draft = new DraftHandle(identity, { title: "", notes: "" }, { swap, watch: () => {} }, tabStorage);
    this.assistants = new Assistants(this.client);
    this.assistant = this.assistants.assistantOf(this.draft, identity.draftName, TASK.id);
  }

  /** With the form on it, and the dock as it was left. */
  static async load(server = new Server(TASK), options = {}) {
    const page = new Page(server, options);
    await page.enter();
    return page;
  }

  /** With the dock open. */
  static async opened() {
    const page = await Page.load();
    await page.openDock();
    return page;
  }

  /** With the agent running. */
  static async launched() {
    const page = await Page.opened();
    await page.launch();
    return page;
  }

  get conversation() {
    return this.assistant.conversation.get();
  }

  get state() {
    return this.conversation.localState.get();
  }

  get fields() {
    return this.draft.read().fields;
  }

  /** What the person is being told about deliveries that have failed. */
  get failures() {
    return this.deliveries.pending.get().flatMap(({ delivery, error }) => (error ? delivery.failureText : []));
  }

  enter() {
    this.detach = this.assistants.attach(this.assistant);
    return pass();
  }

  leave() {
    this.detach();
    return pass();
  }

  openDock() {
    this.assistant.show();
    return pass();
  }

  launch() {
    void this.conversation.launcher.launch();
    return pass();
  }

  get ticked() {
    return tickedNow(this.conversation);
  }

  tick(name, on = true) {
    tick(this.conversation, [name], on);
  }

  compose(unsent) {
    this.conversation.update((state) => ({ ...state, unsent }));
  }

  /** Takes files, or the text of each by its name. */
  attach(files) {
    const given = Array.isArray(files) ? files : Object.entries(files).map(([name, text]) => new File([text], name));
    heldFilesOf(this.assistant.options.host).offer(given.map((file) => ({ file })));
    return pass();
  }

  get cards() {
    return this.conversation.files.cards.get();
  }

  /** The state of each file in the composer, by its name. For one that has failed, the cause. */
  get fileStates() {
    return this.cards.map(
      ({ file, state }) => `${file.name}: ${state.is}${state.cause ? `, ${state.cause.error}` : ""}`,
    );
  }

  send(text) {
    this.compose(text);
    this.conversation.outbox.send();
    return pass();
  }

  /** This page does nothing more, and another loads in its place with the same storage. */
  async reload(options = {}) {
    await this.draft.flush();
    this.conversation?.close();
    this.client.close();
    this.deliveries.close();
    return Page.load(this.server, { drafts: this.drafts, identity: this.identity, ...options });
  }
}
