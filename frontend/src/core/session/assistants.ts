// Every assistant of a page. Only one dock is open at a time.

import type { Client } from "../client/client";
import { Controls } from "../hosts/controls";
import { asDraft, type DraftSource } from "../hosts/draftSource";
import { Marks } from "../patches/marks";
import { createStore, type Unsubscribe } from "../store";
import { browserStorage, tabStorage } from "../webStorage";
import { Assistant } from "./assistant";
import { Cleanup } from "./cleanup";

interface Family {
  controls: Controls;
  marks: Marks;
  members: Map<string, Assistant>;
}

export class Assistants {
  /** Those whose forms are on the page. */
  readonly attached = createStore<Assistant[]>([]);
  /** The one whose dock is showing. */
  readonly docked = createStore<Assistant | null>(null);
  /** One for each profile that has been attached. */
  readonly cleanups = createStore<Cleanup[]>([]);
  private readonly families = new WeakMap<DraftSource, Family>();
  private readonly byProfile = new Map<string, Cleanup>();

  constructor(private readonly client: Client) {}

  controlsOf(draft: DraftSource): Controls {
    return this.familyOf(draft).controls;
  }

  /** The same one each time. */
  assistantOf(draft: DraftSource, draftName: string, formId: string): Assistant {
    const { client } = this;
    const { controls, marks, members } = this.familyOf(draft);
    const key = JSON.stringify([draftName, formId]);
    const known = members.get(key);
    if (known) return known;
    const identity = { ...draft.identity, draftName };
    const cleanup = this.byProfile.get(identity.profile) ?? new Cleanup(client, browserStorage, identity.profile);
    const host = { draft: asDraft(draft), focused: () => controls.focused() };
    const assistant = new Assistant({ client, host, cleanup, storage: tabStorage, marks, formId, identity });
    this.byProfile.set(identity.profile, cleanup);
    members.set(key, assistant);
    return assistant;
  }

  attach(assistant: Assistant): Unsubscribe {
    const { host, cleanup } = assistant.options;
    const controls = this.controlsOf(host.draft);
    const dock = () => {
      if (assistant.open.get()) for (const other of this.attached.get()) if (other !== assistant) other.hide();
      this.docked.set(this.attached.get().find((one) => one.open.get()) ?? null);
    };
    this.attached.set([...this.attached.get(), assistant]);
    if (!this.cleanups.get().includes(cleanup)) this.cleanups.set([...this.cleanups.get(), cleanup]);
    const stops = [
      assistant.attach(),
      assistant.open.subscribe(dock),
      assistant.marks.marks.subscribe(() => this.paint(host.draft)),
      controls.watchComposition(),
    ];
    dock();
    return () => {
      for (const stop of stops) stop();
      this.attached.set(this.attached.get().filter((one) => one !== assistant));
      if (this.docked.get() === assistant) this.docked.set(null);
    };
  }

  /** Brings the marks on a draft's controls up to date. */
  paint(draft: DraftSource): void {
    const { controls, marks } = this.familyOf(draft);
    controls.paint(marks);
  }

  private familyOf(source: DraftSource): Family {
    const draft = asDraft(source);
    const family = this.families.get(draft) ?? { controls: new Controls(), marks: new Marks(), members: new Map() };
    this.families.set(draft, family);
    return family;
  }
}
