// Every assistant of a page. Only one dock is open at a time.

import type { Client } from "../client/client";
import { Cleanup } from "../delivery/cleanup";
import { sendKeptReceipts } from "../delivery/keptReceipts";
import { deliveriesOf } from "../delivery/queue";
import { Controls } from "../hosts/controls";
import { asDraft, type DraftSource } from "../hosts/draftSource";
import { userKey } from "../ids";
import { Marks } from "../patches/marks";
import { createStore, type Unsubscribe, unsubscribeAll } from "../store";
import { browserStorage, tabStorage } from "../webStorage";
import { Assistant } from "./assistant";
import type { LoadSessionCode } from "./sessionCode";

/** What belongs to one draft. It may have several assistants, one for each form that it is filled in as. */
interface DraftHelp {
  controls: Controls;
  marks: Marks;
  assistants: Map<string, Assistant>;
}

export class Assistants {
  /** The assistants whose forms are on the page. */
  readonly attached = createStore<Assistant[]>([]);
  /** The assistant whose dock is showing. */
  readonly docked = createStore<Assistant | null>(null);
  /** The Stops and Ends of each user who has had a form on the page. */
  readonly cleanups = createStore<Cleanup[]>([]);
  private readonly byDraft = new WeakMap<DraftSource, DraftHelp>();
  private readonly byUser = new Map<string, Cleanup>();

  constructor(
    readonly client: Client,
    private readonly loadCode: LoadSessionCode,
  ) {}

  controlsOf(draft: DraftSource): Controls {
    return this.helpOf(draft).controls;
  }

  /** The assistant of this form on this draft, which is made on first use. */
  assistantOf(draft: DraftSource, draftName: string, formId: string): Assistant {
    const { client, loadCode } = this;
    const { controls, marks, assistants } = this.helpOf(draft);
    const key = JSON.stringify([draftName, formId]);
    const known = assistants.get(key);
    if (known) return known;
    const identity = { ...draft.identity, draftName };
    const cleanup = this.cleanupOf(userKey(identity));
    const host = {
      draft: asDraft(draft),
      focused: () => controls.focused(),
      halfTyped: () => controls.halfTyped(),
      isInForm: controls.isInForm,
    };
    const assistant = new Assistant({ client, host, cleanup, storage: tabStorage, marks, formId, identity, loadCode });
    assistants.set(key, assistant);
    return assistant;
  }

  /** The assistant's form is on the page. The function returned says that it has gone. */
  attach(assistant: Assistant): Unsubscribe {
    const { host, cleanup } = assistant.options;
    const controls = this.controlsOf(host.draft);
    this.attached.set([...this.attached.get(), assistant]);
    if (!this.cleanups.get().includes(cleanup)) {
      this.cleanups.set([...this.cleanups.get(), cleanup]);
      void cleanup.retry();
      sendKeptReceipts(deliveriesOf(this.client));
    }
    const unsubscribe = unsubscribeAll(
      assistant.attach(),
      assistant.open.subscribe(() => this.updateDocked(assistant)),
      assistant.marks.marks.subscribe(() => this.paint(host.draft)),
      controls.watchComposition(),
      host.draft.subscribe((event) => event.type === "reset" && controls.emptyHalfTyped()),
    );
    this.updateDocked(assistant);
    return () => {
      unsubscribe();
      this.attached.set(this.attached.get().filter((one) => one !== assistant));
      if (this.docked.get() === assistant) this.docked.set(null);
    };
  }

  /** Brings the marks on a draft's controls up to date. */
  paint(draft: DraftSource): void {
    const { controls, marks } = this.helpOf(draft);
    controls.paint(marks);
  }

  /** Closes every other dock when this assistant's has opened. */
  private updateDocked(assistant: Assistant): void {
    const others = this.attached.get().filter((other) => other !== assistant);
    if (assistant.open.get()) for (const other of others) other.hide();
    this.docked.set(this.attached.get().find((one) => one.open.get()) ?? null);
  }

  private cleanupOf(user: string): Cleanup {
    const cleanup = this.byUser.get(user) ?? new Cleanup(deliveriesOf(this.client), browserStorage, user);
    this.byUser.set(user, cleanup);
    return cleanup;
  }

  private helpOf(source: DraftSource): DraftHelp {
    const draft = asDraft(source);
    const known = this.byDraft.get(draft);
    if (known) return known;
    const controls = new Controls();
    const help = { controls, marks: new Marks(controls.shownOn), assistants: new Map() };
    this.byDraft.set(draft, help);
    return help;
  }
}
