// The host of a page that registers `fieldHandlers` and a `getStateHandler` with the Form Bridge.
// A handler's word is not trusted: after each write the page's state is read back.

import { same } from "../form/canonical";
import { shareJson } from "../form/json";
import { jsonText } from "../form/jsonText";
import { type Fields, getAt, nameOf, overlaps, setAt, type Write } from "../form/paths";
import type { Values } from "../form/rows";
import { slotsOf } from "../form/slots";
import { isBlank } from "../form/values";
import type { Field, FormManifest } from "../generated/wire";
import { newId } from "../ids";
import type { Unsubscribe } from "../store";
import { waitAtMost } from "../timeout";
import { halfTypedIn } from "./controls";
import { type Decide, Draft, type DraftEvent, type FormHost, type Reading, type Written } from "./host";
import { RowTracker } from "./rowTracker";

/** Either may be async. */
export interface ValueHandlers {
  /** By field name. The value is in the field's own type, or null to empty it. */
  fieldHandlers?: Record<string, (value: unknown) => unknown>;
  /** Every field's value. Only those that are shared leave the page. */
  getStateHandler?(): Fields | Promise<Fields>;
}

/** How long a page has to render after its handler has returned. It may show the value only then, or take it away. */
const RENDER_MS = 50;
/** A page that has not shown the value is read again this many times, each after `RENDER_MS`. */
const READS_BACK = 10;
/** A handler that takes longer is judged by what the page shows by then. */
const HANDLER_TIMEOUT_MS = 3000;

/** A page's value as a draft holds it. A control gives back text, where the bridge wrote a number or an object. */
function toDraft({ kind }: Field, value: unknown): unknown {
  if (kind === "json") {
    const parsed = shareJson(value);
    if (parsed.withheld && typeof value === "string") return value;
    return jsonText(parsed.value ?? (value || null)) || undefined;
  }
  if (kind === "text" || typeof value !== "string") return value ?? undefined;
  const isNumber = (kind === "integer" || kind === "number") && String(Number(value)) === value;
  return isNumber ? Number(value) : value || undefined;
}

function toHandler({ kind }: Field, held: unknown): unknown {
  if (kind !== "json") return held ?? null;
  return shareJson(held).value ?? (held || null);
}

/** A page may reword a value. It has not taken one that it ignores, or that leaves the field empty. */
function hasTaken(before: unknown, wanted: unknown, held: unknown): boolean {
  if (isBlank(held)) return isBlank(wanted);
  return same(held, wanted) || !same(held, before);
}

export async function stateOf(handlers: ValueHandlers): Promise<Fields> {
  return structuredClone((await handlers.getStateHandler?.()) ?? {});
}

export class HandlerHost extends Draft implements FormHost {
  readonly draft = this;
  readonly identity;
  private readonly rowTracker: RowTracker;
  private reading: Reading = { fields: {}, rows: {}, revision: 0, epoch: newId() };
  /** What the page held before the person could have typed in it. */
  private initial: Promise<Values>;

  constructor(
    private readonly handlers: ValueHandlers,
    private readonly manifest: FormManifest,
    initialState: Promise<Fields>,
  ) {
    super();
    const page = { app: "bridge", view: location.pathname, widgetType: manifest.id, widgetInstance: "", scopeKey: "" };
    this.identity = { profile: "", workspace: "", draftName: "", ...page };
    this.rowTracker = new RowTracker(this.identity);
    this.initial = initialState.then((state) => this.valuesIn(state));
  }

  read = (): Reading => this.reading;

  override subscribe = (listener: (event: DraftEvent) => void): Unsubscribe => {
    const readAgain = () => void this.flush();
    const stop = this.events.subscribe(listener);
    // A click may add or remove a row.
    const types = ["input", "click"];
    for (const type of types) document.addEventListener(type, readAgain);
    return () => {
      stop();
      for (const type of types) document.removeEventListener(type, readAgain);
    };
  };

  focused(): string[] {
    let active = document.activeElement;
    while (active?.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
    return this.fieldsOf([active, ...halfTypedIn(document)]);
  }

  halfTyped(): string[] {
    return this.fieldsOf(halfTypedIn(document));
  }

  /** A control is known by its `name`, its `data-codraft-field`, or its field's element id. */
  private fieldsOf(inUse: (Element | null)[]): string[] {
    const names = inUse.flatMap((control) => [
      control?.getAttribute("name"),
      control?.closest("[data-codraft-field]")?.getAttribute("data-codraft-field"),
    ]);
    const fields = [...slotsOf(this.manifest).values()].map(({ field }) => field);
    const isInUse = ({ name, uiId }: Field) =>
      names.some((other) => other && overlaps(other, name)) || inUse.some((control) => control?.id === uiId);
    return fields.filter(isInUse).map(({ name }) => name);
  }

  override async refresh(): Promise<void> {
    await this.initial;
    const { fields, rows } = this.valuesIn(await stateOf(this.handlers));
    if (same(fields, this.reading.fields) && rows === this.reading.rows) return;
    this.reading = { ...this.reading, fields, rows, revision: this.reading.revision + 1 };
    this.events.emit({ type: "change" });
  }

  async flush(): Promise<void> {
    await this.tryRefresh();
  }

  override async untouched(): Promise<Reading> {
    return { ...this.reading, ...(await this.initial) };
  }

  override offers(name: string): boolean {
    return Object.keys(this.handlers.fieldHandlers ?? {}).some((handled) => overlaps(handled, name));
  }

  async write(_id: string, decide: Decide): Promise<Written[]> {
    const isReadable = await this.tryRefresh();
    const writes = decide(this.reading, false);
    // A page that cannot be read may hold the person's typing, so nothing is written to it.
    if (!isReadable) return writes.map((write) => ({ write, taken: false, held: this.held(write) }));
    return Promise.all(writes.map((write) => this.put(write)));
  }

  override formEnded(): void {
    const state = stateOf(this.handlers).catch(() => ({}));
    this.initial = state.then((given) => this.valuesIn(given));
    this.reading = { ...this.reading, epoch: newId() };
    this.events.emit({ type: "reset" });
  }

  private async put(write: Write): Promise<Written> {
    const before = this.held(write);
    const outcome = await this.callHandler(write);
    // Without a state to read back, the handler's return is all that can be known.
    const isReadable = this.handlers.getStateHandler !== undefined && (await this.tryRefresh());
    const returned = outcome === "returned";
    if (!isReadable) return { write, taken: returned, held: returned ? write.value : before };

    const isTaken = () => outcome !== "failed" && hasTaken(before, write.value, this.held(write));
    for (let reads = 0; outcome !== "failed" && reads < READS_BACK; reads++) {
      const wasShown = isTaken();
      await new Promise((resolve) => setTimeout(resolve, RENDER_MS));
      await this.flush();
      if (wasShown && isTaken()) break;
    }
    // If the person has entered the field meanwhile, what it holds may be their typing. That is not the agent's to undo.
    const isTyping = this.focused().includes(nameOf(write.path));
    if (isTaken()) {
      const held = isTyping ? write.value : this.held(write);
      this.rowTracker.noteWritten(write, held);
      if (write.rows) await this.flush();
      return { write, taken: true, held };
    }
    if (!isTyping && !same(before, this.held(write))) {
      await this.callHandler({ ...write, value: before });
      await this.flush();
    }
    return { write, taken: false, held: this.held(write) };
  }

  /** An exception may quote a private field, so only the console gets it. */
  private async callHandler({ path, value }: Write): Promise<"returned" | "still_running" | "failed"> {
    const field = slotsOf(this.manifest).get(nameOf(path))?.field;
    const handler = field && this.handlers.fieldHandlers?.[field.name];
    if (!handler) return "failed";
    try {
      const running = handler.call(this.handlers.fieldHandlers, structuredClone(toHandler(field, value)));
      const returning = Promise.resolve(running).then(() => "returned" as const);
      return (await waitAtMost(HANDLER_TIMEOUT_MS, returning)) ?? "still_running";
    } catch (error) {
      console.error(error);
      return "failed";
    }
  }

  private tryRefresh(): Promise<boolean> {
    return this.refresh().then(
      () => true,
      () => false,
    );
  }

  private held({ path }: Write): unknown {
    return getAt(this.reading.fields, path);
  }

  /** A page may give a nested field under its dotted name. */
  private valuesIn(state: Fields): Values {
    let fields: Fields = {};
    for (const { field, path } of slotsOf(this.manifest).values()) {
      const value = toDraft(field, getAt(state, path) ?? getAt(state, [field.name]));
      if (value !== undefined) fields = setAt(fields, path, value);
    }
    return { fields, rows: this.rowTracker.follow(fields) };
  }
}
