// One user's AI help on this page: their client, their dock, and a draft for each form. Nothing in it outlives them.

import type { ReactNode } from "react";
import { Registry } from "../bridge/registry";
import { type Client, createClient } from "../core/client/client";
import type { ClientOptions } from "../core/client/http";
import { deliveriesOf } from "../core/delivery/queue";
import { hashOf } from "../core/form/canonical";
import type { Path } from "../core/form/paths";
import { slotsOf } from "../core/form/slots";
import type { FormManifest } from "../core/generated/wire";
import { type Holder, PageDraft } from "../core/hosts/page/pageDraft";
import { widgetOf, widgetsChanged } from "../core/hosts/page/widget";
import type { Assistant } from "../core/session/assistant";
import { Assistants } from "../core/session/assistants";
import type { Unsubscribe } from "../core/store";
import { Sidebar } from "./Sidebar";
import { styledRoot } from "./styledRoot";
import { submit } from "./submit";
import { findWidgets } from "./widgets/findWidgets";

/** A form, and where it stands on the page. */
export interface Placement {
  form: HTMLFormElement;
  formId: string;
  holder: Holder;
  /** Tells apart the forms of one id on a page. */
  instance: string;
  /** What the form is about, such as a record's id. */
  scope: string;
  /** The controls that the person has typed in. */
  typedIn: WeakSet<EventTarget>;
  /** The form came with a reload, which is not leaving it and coming back. */
  reloaded: boolean;
}

/** A form that has AI help. */
export interface Helped {
  assistant: Assistant;
  draft: PageDraft;
  leave(): void;
}

export class SignedInUser {
  readonly client: Client;
  private readonly assistants: Assistants;
  private readonly forms = new WeakMap<Assistant, HTMLFormElement>();
  private readonly registry = new Registry();
  /** The forms that are registered with the bridge, by form id. */
  private readonly offers = new Map<string, { assistant: Assistant; withdraw: Unsubscribe }>();
  private agentBar: ReactNode;
  private isClosed = false;
  private readonly host = document.createElement("codraft-dock");
  private readonly root = styledRoot(this.host);

  constructor(
    readonly name: string,
    options: ClientOptions,
  ) {
    this.client = createClient(options);
    this.assistants = new Assistants(this.client);
    this.draw();
  }

  /** Gives a form a draft and an assistant, until `leave`. */
  help({ formId, instance, scope, ...placement }: Placement, manifest: FormManifest): Helped {
    const { assistants } = this;
    const { form, reloaded } = placement;
    // The identity goes into the log, and an address may hold anything, such as a sign-in code. So it is hashed.
    const where = { workspace: "embedded", app: location.host || "file", view: "page" };
    const which = { widgetType: formId, widgetInstance: instance, draftName: "form", scopeKey: hashOf(scope) };
    const draft = new PageDraft({
      ...placement,
      manifest,
      findWidgets,
      identity: { profile: this.name, ...where, ...which },
    });
    const assistant = assistants.assistantOf(draft, which.draftName, formId);
    // Tags each control with its field, by which focus is read and marks are set.
    const tag = (element: Element, path: Path) => {
      const attributes = assistants.controlsOf(draft).attributes(path);
      for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    };
    const tagControls = () => {
      for (const widget of form.querySelectorAll("[data-codraft-field]:not([data-codraft-form])")) {
        const slot = slotsOf(manifest).get(widget.getAttribute("data-codraft-field") ?? "");
        if (slot) tag(widget, slot.path);
      }
      for (const [path, control] of draft.controlsByPath()) {
        tag(control, path);
        tag(widgetOf(control)?.element ?? control, path);
      }
      assistants.paint(draft);
    };
    const changes = new MutationObserver(tagControls);
    changes.observe(form, { subtree: true, childList: true, attributeFilter: ["name", "id"] });
    const stopTagging = widgetsChanged.subscribe((changed) => changed === form && tagControls());
    tagControls();
    // Some routers replace the whole body.
    if (!this.host.isConnected) document.body.append(this.host);
    this.forms.set(assistant, form);
    // A page that unloads cannot tell leaving from a reload, so the Stop for leaving is sent on return.
    if (!reloaded) assistant.stop();
    const detach = assistants.attach(assistant);
    const withdraw = manifest.submitPolicy === "agent_allowed" ? this.offer(form, draft, assistant) : undefined;
    return {
      assistant,
      draft,
      leave() {
        changes.disconnect();
        stopTagging();
        withdraw?.();
        draft.close();
        detach();
        assistants.paint(draft);
        for (const one of form.querySelectorAll("[data-codraft-form]")) one.removeAttribute("data-codraft-form");
      },
    };
  }

  close(): void {
    this.isClosed = true;
    this.client.close();
    deliveriesOf(this.client).close();
    this.root.unmount();
    this.host.remove();
  }

  /** Registers a form with the bridge. Of several forms with one id, the last whose dock opened is registered. */
  private offer(form: HTMLFormElement, draft: PageDraft, assistant: Assistant): Unsubscribe {
    const { formId } = assistant.options;
    const handlers = {
      assistant,
      openHandler: () => form.scrollIntoView({ block: "nearest" }),
      submitHandler: () => submit(form, draft),
    };
    const isOffered = () => this.offers.get(formId)?.assistant === assistant;
    const withdraw = () => {
      this.offers.get(formId)?.withdraw();
      this.offers.delete(formId);
    };
    const claim = () => {
      const anotherKeepsIt = this.offers.has(formId) && !assistant.open.get();
      if (isOffered() || anotherKeepsIt) return;
      withdraw();
      this.offers.set(formId, { assistant, withdraw: this.registry.register(formId, handlers) });
    };
    const stop = assistant.open.subscribe(claim);
    claim();
    this.connectBridge().catch((error) => console.warn("Codraft: the Form Bridge did not load.", error));
    return () => {
      stop();
      if (isOffered()) withdraw();
    };
  }

  private async connectBridge(): Promise<void> {
    const { connectedAgentBar } = await import("./panels");
    if (this.isClosed) return;
    this.agentBar ??= connectedAgentBar(this.client, this.registry);
    this.draw();
  }

  private draw(): void {
    this.root.render(
      <>
        <Sidebar assistants={this.assistants} host={this.host} formOf={(one) => this.forms.get(one)} />
        {this.agentBar}
      </>,
    );
  }
}
