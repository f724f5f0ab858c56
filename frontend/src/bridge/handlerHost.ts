// Makes a page's own handlers into a host, so that a set meets the same reconcile, journal and Undo as a patch.

import type { DraftEvent, DraftSource, Field, Fields, FormManifest, Host, Reading, Write } from "../core";
import { getAt, nameOf, newId, setAt, type Unsubscribe } from "../core";
import { same } from "../core/form/canonical";
import { jsonText, shareJson } from "../core/form/json";
import { slotsOf } from "../core/form/slots";
import { createSignal } from "../core/store";
import type { Handlers } from "./registry";

/** As a draft would hold it. A control gives back text, where the bridge wrote a number or an object. */
function asHeld({ kind }: Field, value: unknown): unknown {
  if (kind === "json") {
    const parsed = shareJson(value);
    return (
      (parsed.withheld && typeof value === "string" ? value : jsonText(parsed.value ?? (value || null))) || undefined
    );
  }
  if (kind === "text" || typeof value !== "string") return value ?? undefined;
  const numeric = (kind === "integer" || kind === "number") && String(Number(value)) === value;
  return numeric ? Number(value) : value || undefined;
}

function asGiven({ kind }: Field, held: unknown): unknown {
  return (kind === "json" ? (shareJson(held).value ?? (held || null)) : held) ?? null;
}

export class HandlerHost implements Host, DraftSource {
  readonly draft = this;
  readonly identity;
  private readonly events = createSignal<DraftEvent>();
  private reading: Reading = { fields: {}, revision: 0, epoch: newId() };

  /** `initial` is what the page held before the person could have typed in it. */
  constructor(
    private readonly handlers: Handlers,
    private readonly manifest: FormManifest,
    private initial: Promise<Fields>,
  ) {
    const page = { app: "bridge", view: location.pathname, widgetType: manifest.id, widgetInstance: "", scopeKey: "" };
    this.identity = { profile: "", workspace: "", draftName: "", ...page };
  }

  read = (): Reading => this.reading;

  subscribe = (listener: (event: DraftEvent) => void): Unsubscribe => {
    const typed = () => void this.flush();
    const stop = this.events.subscribe(listener);
    document.addEventListener("input", typed);
    return () => {
      stop();
      document.removeEventListener("input", typed);
    };
  };

  /** A control is known by its `name`, or by its field's element id. */
  focused(): string[] {
    let active = document.activeElement;
    while (active?.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
    const marks = [
      active?.getAttribute("name"),
      active?.closest("[data-codraft-field]")?.getAttribute("data-codraft-field"),
    ];
    const slots = [...slotsOf(this.manifest).values()];
    return slots.flatMap(({ field }) => (marks.includes(field.name) || field.uiId === active?.id ? field.name : []));
  }

  /** Rejects if the page's handler does. */
  async refresh(): Promise<void> {
    const fields = this.held(await stateOf(this.handlers));
    if (same(fields, this.reading.fields)) return;
    this.reading = { ...this.reading, fields, revision: this.reading.revision + 1 };
    this.events.emit({ type: "change" });
  }

  flush(): Promise<void> {
    return this.refresh().catch(() => {});
  }

  async untouched(): Promise<Fields> {
    return this.held(await this.initial);
  }

  canSet(name: string): boolean {
    const handled = Object.keys(this.handlers.fieldHandlers ?? {});
    return handled.some((slot) => `${slot}.`.startsWith(`${name}.`) || name.startsWith(`${slot}.`));
  }

  async compareAndSet(_id: string, decide: (current: Reading, repeated: boolean) => Write[]): Promise<void> {
    await this.refresh();
    const calls = decide(this.reading, false).map(({ path, value }) => {
      const slot = slotsOf(this.manifest).get(nameOf(path));
      return slot && this.handlers.fieldHandlers?.[slot.field.name]?.(asGiven(slot.field, value));
    });
    await Promise.all(calls);
    await this.flush();
  }

  /** The form has been submitted or cancelled, so what it holds now is another draft. */
  restart(): void {
    this.initial = stateOf(this.handlers).catch(() => ({}));
    this.reading = { ...this.reading, epoch: newId() };
    this.events.emit({ type: "reset" });
  }

  private held(state: Fields): Fields {
    let fields: Fields = {};
    for (const { field, path } of slotsOf(this.manifest).values()) {
      const value = asHeld(field, getAt(state, path) ?? getAt(state, [field.name]));
      if (value !== undefined) fields = setAt(fields, path, structuredClone(value));
    }
    return fields;
  }
}

export async function stateOf(handlers: Handlers): Promise<Fields> {
  return structuredClone((await handlers.getStateHandler?.()) ?? {});
}
