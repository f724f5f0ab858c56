// The one interface between the core and whoever holds a form's values. No caller asks which host it has: what differs
// between hosts is a method of `Draft`. `conformance.test.ts` holds every host to the rules that are stated here.

import { same } from "../form/canonical";
import { jsonText } from "../form/jsonText";
import { getAt, setAt, type Write } from "../form/paths";
import type { Values } from "../form/rows";
import { slotsOf } from "../form/slots";
import type { FormManifest, Identity, Snapshot } from "../generated/wire";
import { createSignal, type Store, type Unsubscribe } from "../store";
import { type JsonStorage, tabStorage } from "../webStorage";

/**
 * A form's values at one moment. `json` fields are held as text. A field with no value may be missing.
 * Every `Draft` gives `rows`. A program's own `DraftSource` need not.
 */
export interface Reading extends Values {
  /** Rises with every change. */
  revision: number;
  /** Changes when the draft is cleared or reset, and so becomes another draft. */
  epoch: string;
}

/** `edit` is the person's own change to one field; `change` is any other. */
export type DraftEvent = { type: "edit"; name: string } | { type: "change" } | { type: "reset" };

/**
 * Chooses what to write, given the freshest values. `repeated` says that a write with the same id has landed already,
 * perhaps from another tab. A host that keeps no such record passes false.
 */
export type Decide = (current: Reading, repeated: boolean) => Write[];

/** What became of one write. */
export interface Written {
  write: Write;
  /** False if the form refused the value. The field then holds what it held before. */
  taken: boolean;
  /** What the field holds now. A control may spell the value in its own way, as an input mask does. */
  held: unknown;
}

/** A form that was derived from a page's controls. It gains fields as the page shows them, and never loses one. */
export interface DerivedForm extends Store<{ definition: Record<string, unknown>; manifest: FormManifest }> {
  /** Takes in what the page has changed so far. Never rejects. */
  refresh(): Promise<void>;
}

export abstract class Draft {
  abstract readonly identity: Identity;
  /** The site's own name for the record, where `identity` holds only a hash of it. A paired agent is told it. */
  givenScope: string | undefined;
  /** Where its journals are kept, so that they last as long as it does. */
  readonly journalStorage: JsonStorage = tabStorage;
  /** Tells of a submit that has emptied the form, but has not begun another draft because its AI help goes on. */
  readonly emptiedBySubmit = createSignal();
  /** Tells that the browser is sending the form. The draft goes on if the site answers with that form again. */
  readonly sent = createSignal();
  /** Missing where the server has the form. */
  readonly derivedForm: DerivedForm | undefined = undefined;
  protected readonly events = createSignal<DraftEvent>();

  /** The same object until something changes. */
  abstract read(): Reading;

  /** Saves what is queued, and takes in what has changed elsewhere. Never rejects. */
  abstract flush(): Promise<void>;

  /**
   * Calls `decide` once, and starts its writes before the person can type again. Resolves when each field has been
   * read back and saved, which may take a slow control some time. Never rejects because of the page's own code.
   * A host that waits for its page stops waiting, and enters nothing more, once `isWanted` is false.
   */
  abstract write(id: string, decide: Decide, isWanted?: () => boolean): Promise<Written[]>;

  subscribe = (listener: (event: DraftEvent) => void): Unsubscribe => this.events.subscribe(listener);

  /** Like `flush`, but rejects if the values cannot be read, so that old ones are never given out as current. */
  refresh(): Promise<void> {
    return this.flush();
  }

  /** False for a field that the page does not offer to agents at all. */
  offers(_name: string): boolean {
    return true;
  }

  /** False for a slot whose controls the page has taken away, as a wizard does with another step's. */
  isOnPage(_name: string): boolean {
    return true;
  }

  /** What the page shows at these fields beside their values: options and errors. */
  shownAt(_shared: readonly string[]): Snapshot["page"] {
    return undefined;
  }

  /** The form without anything that the person may have typed. */
  async untouched(manifest: FormManifest): Promise<Reading> {
    const reading = this.read();
    let { fields } = reading;
    for (const { field, path } of slotsOf(manifest).values()) {
      const held = getAt(fields, path);
      const byDefault = field.kind === "json" ? jsonText(field.empty) : field.empty;
      const isEmpty = [byDefault, "", null, []].some((empty) => same(held, empty));
      if (!isEmpty) fields = setAt(fields, path, undefined);
    }
    return { ...reading, fields };
  }

  /** The form as its page gave it. Unlike `untouched`, this has the values of a record that is being edited. */
  asLoaded(manifest: FormManifest): Promise<Values> {
    return this.untouched(manifest);
  }

  /** From now on the form's `never` fields and passwords are not stored. Only a host that reads them has any to keep. */
  keepSecretsInMemory(_manifest: FormManifest): void {}

  /** The page's own submit or cancel has run. A host that cannot see this for itself begins another draft. */
  formEnded(): void {}

  /** `write`, in the shape of the package's `DraftSource`. */
  async compareAndSet(id: string, decide: Decide, declined?: (write: Write) => void): Promise<void> {
    for (const { write, taken } of await this.write(id, decide)) {
      if (!taken) declined?.(write);
    }
  }
}

export interface FormHost {
  draft: Draft;
  /** The names (see `nameOf`) of the fields that are focused, in IME composition or half typed. */
  focused(): string[];
  /** Those of them that are half typed. */
  halfTyped?(): string[];
  /** Whether an element is one of the form's controls, or in the `<form>` that holds them. */
  isInForm?(element: Element): boolean;
}

/** Only `operate` sends turns and applies patches. */
export type Mode = "operate" | "arrange" | "preview";
