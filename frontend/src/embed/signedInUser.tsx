// One user's AI help on this page: their client, their dock, and a draft for each form. Nothing in it outlives them.

import type { ReactNode } from "react";
import { Registry } from "../bridge/registry";
import type { TokenUser } from "../core/client/bearer";
import { type Client, createClient } from "../core/client/client";
import type { ClientOptions } from "../core/client/http";
import { deliveriesOf } from "../core/delivery/queue";
import { PageDraft } from "../core/hosts/page/pageDraft";
import type { Assistant } from "../core/session/assistant";
import { Assistants } from "../core/session/assistants";
import type { Unsubscribe } from "../core/store";
import type { LoadedForm, Placement } from "./loadForm";
import { Sidebar } from "./Sidebar";
import { isShownAgain, type SentForm, watchSubmits } from "./sentForm";
import { styledRoot } from "./styledRoot";
import { submit } from "./submit";
import { tagControls } from "./tagControls";
import { findWidgets } from "./widgets/findWidgets";

/** A form that has AI help. */
export interface Helped {
  assistant: Assistant;
  draft: PageDraft;
  /** The page has drawn the form again, in the element that its placement now names. */
  followRedraw(): void;
  /** The last submit, if nothing has been edited since. */
  lastSubmit(): SentForm | undefined;
  leave(): void;
}

export class SignedInUser {
  readonly client: Client;
  private readonly assistants: Assistants;
  private readonly drafts = new WeakMap<Assistant, PageDraft>();
  private readonly registry = new Registry();
  /** The forms that are registered with the bridge, by form id. */
  private readonly offers = new Map<string, { assistant: Assistant; withdraw: Unsubscribe }>();
  private agentBar: ReactNode;
  private isClosed = false;
  private readonly host = document.createElement("codraft-dock");
  private readonly root = styledRoot(this.host);

  constructor(
    readonly who: TokenUser,
    options: ClientOptions,
  ) {
    this.client = createClient(options);
    this.assistants = new Assistants(this.client, async () => (await import("./panels")).sessionCode);
    this.draw();
  }

  /** Gives a form a draft and an assistant, until `leave`. */
  help(placement: Placement, { identity, scope, goesOn, manifest, derivedForm }: LoadedForm): Helped {
    const { assistants } = this;
    const draft = new PageDraft({ ...placement, manifest, derivedForm, findWidgets, identity, reloaded: goesOn });
    // An address may hold a sign-in code, so only a scope that the site has named is passed on.
    if (!placement.isScopedByAddress) draft.givenScope = scope;
    const assistant = assistants.assistantOf(draft, identity.draftName, placement.formId);
    const helping = new AbortController();
    const lastSubmit = watchSubmits(placement, draft, scope, helping.signal);
    let untag = tagControls(draft, assistants);
    this.drafts.set(assistant, draft);
    // A page that unloads cannot tell leaving from a reload, so the Stop for leaving is sent on return.
    if (!goesOn) assistant.stop();
    const detach = assistants.attach(assistant);
    const withdraw = manifest.submitPolicy === "agent_allowed" ? this.offer(draft, assistant) : undefined;

    const followRedraw = async () => {
      const sent = lastSubmit();
      untag();
      draft.followRedraw(placement.form);
      untag = tagControls(draft, assistants);
      derivedForm?.watch();
      void (derivedForm?.refresh() ?? findWidgets(draft.form));
      this.draw();
      const wasTaken = sent && !(await isShownAgain(sent, draft.form));
      if (wasTaken && !helping.signal.aborted) draft.beginAnother();
    };
    const leave = () => {
      helping.abort();
      withdraw?.();
      draft.close();
      detach();
      untag();
    };
    return { assistant, draft, followRedraw, lastSubmit, leave };
  }

  close(): void {
    this.isClosed = true;
    this.client.close();
    deliveriesOf(this.client).close();
    this.root.unmount();
    this.host.remove();
  }

  /** Registers a form with the bridge. Of several forms with one id, the last whose dock opened is registered. */
  private offer(draft: PageDraft, assistant: Assistant): Unsubscribe {
    const { formId } = assistant.options;
    const handlers = {
      assistant,
      openHandler: () => draft.form.scrollIntoView({ block: "nearest" }),
      submitHandler: () => submit(draft.form, draft),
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
      <Sidebar assistants={this.assistants} host={this.host} formOf={(one) => this.drafts.get(one)?.form}>
        {this.agentBar}
      </Sidebar>,
    );
  }
}
