// The page half of the Form Bridge: the forms that are registered here, the agents that have come, and an
// `AttachedForm` for each pair. Every action that it runs is in the log already.

import type { AttachmentView, Client, DraftEvent, Fields, FormManifest, FormView, Unsubscribe } from "../core";
import { createStore, RENDEZVOUS_SECONDS } from "../core";
import { formPath } from "../core/client/routes";
import { HandlerHost, stateOf } from "../core/hosts/handlerHost";
import type { FormHost } from "../core/hosts/host";
import { unsubscribeAll } from "../core/store";
import { waitAtMost } from "../core/timeout";
import { Agent } from "./agent";
import { AttachedForm } from "./attachedForm";
import type { Handlers, Registry } from "./registry";
import { Reports } from "./reports";
import { Tab } from "./tab";
import { Typing } from "./typing";

export class FormBridge {
  readonly agents = createStore<Agent[]>([]);
  /** The forms' titles, by form id. */
  readonly titles = createStore<Record<string, string>>({});
  private readonly tab: Tab;
  private readonly reports: Reports;
  private readonly typing = new Typing();
  private readonly manifests = new Map<string, FormManifest>();
  /** What each form of handlers held when it was registered, before the person could have typed. */
  private readonly initial = new WeakMap<Handlers, Promise<Fields>>();
  private readonly hosts = new WeakMap<Handlers, HandlerHost>();
  private readonly unwatch = new WeakMap<AttachedForm, Unsubscribe>();

  /**
   * `show` puts any form on the page, which then registers it, or returns false if the page cannot be left just now.
   * Without it, only registered forms are offered.
   */
  constructor(
    readonly client: Client,
    private readonly registry: Registry,
    private readonly show?: (formId: string) => boolean,
  ) {
    this.reports = new Reports(client);
    const offered = () => (show ? null : [...registry.forms.get().keys()]);
    this.tab = new Tab(client, offered, ({ attachment, actions }) => {
      if (attachment) this.agentOf(attachment).take(attachment, actions);
    });
    registry.forms.subscribe(() => this.formsChanged());
    client.settings.subscribe(() => this.resume());
    // A server that has restarted may have another version of a form.
    client.onOpen(() => this.manifests.clear());
    client.onOpen(() => {
      for (const agent of this.agents.get()) agent.expectNews();
    });
    this.formsChanged();
  }

  private formsChanged(): void {
    const forms = this.registry.forms.get();
    for (const handlers of forms.values()) {
      if (handlers.assistant || this.initial.has(handlers)) continue;
      const fields = stateOf(handlers).catch(() => ({}));
      this.initial.set(handlers, fields);
    }
    for (const agent of this.agents.get()) {
      const registered = forms.get(agent.view.get().formId);
      if (agent.form.get()?.options.handlers !== registered) this.clearForm(agent);
    }
    if (!this.show) this.tab.offer();
    this.resume();
  }

  private resume(): void {
    for (const agent of this.agents.get()) agent.resume();
  }

  private agentOf(view: AttachmentView): Agent {
    const known = this.agents.get().find((agent) => agent.view.get().agent === view.agent);
    if (known) return known;
    const { client, tab, reports, typing, findForm } = this;
    const agent = new Agent(view, { client, tab, reports, typing, findForm });
    // A walkthrough that is over is kept until the next one on its form begins.
    const replaced = this.agents.get().filter((other) => {
      const { status, sessionId, formId } = other.view.get();
      return view.sessionId && sessionId && status === "over" && formId === view.formId;
    });
    for (const other of replaced) this.clearForm(other);
    const kept = this.agents.get().filter((other) => !replaced.includes(other));
    this.agents.set([...kept, agent]);
    agent.resume();
    return agent;
  }

  private findForm = async (agent: Agent, bring: boolean): Promise<AttachedForm | null> => {
    const { formId } = agent.view.get();
    if (agent.form.get()) return agent.form.get();
    const [manifest] = await Promise.all([this.manifestOf(formId), bring && this.bring(formId)]);
    const handlers = this.registry.forms.get().get(formId);
    if (!manifest || !handlers) return null;
    await handlers.assistant?.options.host.draft.flush();
    // React may have unmounted the form and mounted it again meanwhile.
    if (handlers !== this.registry.forms.get().get(formId)) return this.findForm(agent, false);
    const isReadOnly = () => this.client.settings.get()?.readOnly ?? false;
    const host = this.hostOf(handlers, manifest);
    const form = new AttachedForm({ view: agent.view, handlers, manifest, host, reports: this.reports, isReadOnly });
    const onReset = ({ type }: DraftEvent) => type === "reset" && agent.refusedSubmit.set(null);
    const watches = [form.ledger.subscribe(agent.resume), host.draft.subscribe(onReset)];
    if (handlers.assistant) watches.push(handlers.assistant.mode.subscribe(agent.resume));
    this.unwatch.set(form, unsubscribeAll(...watches));
    agent.form.set(form);
    return form;
  };

  private clearForm(agent: Agent): void {
    const form = agent.form.get();
    if (!form) return;
    this.unwatch.get(form)?.();
    form.close();
    agent.form.set(null);
  }

  private hostOf(handlers: Handlers, manifest: FormManifest): FormHost {
    if (handlers.assistant) return handlers.assistant.options.host;
    const initial = this.initial.get(handlers) ?? Promise.resolve({});
    const host = this.hosts.get(handlers) ?? new HandlerHost(handlers, manifest, initial);
    this.hosts.set(handlers, host);
    return host;
  }

  /** Has the page show a form, and waits until that has registered. */
  private async bring(formId: string): Promise<void> {
    const { forms } = this.registry;
    if (!this.show || forms.get().has(formId)) return;
    let stop: Unsubscribe = () => {};
    const registered = new Promise<void>((resolve) => {
      stop = forms.subscribe(() => forms.get().has(formId) && resolve());
    });
    if (this.show(formId)) await waitAtMost(RENDEZVOUS_SECONDS * 1000, registered);
    stop();
  }

  private async manifestOf(formId: string): Promise<FormManifest | undefined> {
    if (!this.manifests.has(formId)) {
      const result = await this.client.request<FormView>("GET", formPath(formId));
      if (!result.ok) return undefined;
      this.manifests.set(formId, result.value.manifest);
      this.titles.set({ ...this.titles.get(), [formId]: result.value.manifest.title });
    }
    return this.manifests.get(formId);
  }
}
