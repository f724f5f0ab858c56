// All that the core needs from whoever holds a form's values: a `DraftHandle`, a plain DOM form, a form library.

import type { Fields, Write } from "./form/paths";
import type { Identity } from "./generated/wire";
import type { Unsubscribe } from "./store";

/** `json` fields are held as text. A field with no value may be missing. */
export interface Reading {
  fields: Fields;
  /** Rises with every change. */
  revision: number;
  /** Changes when the draft is cleared or reset, and so becomes another draft. */
  epoch: string;
}

/** `edit` is the person's own change to one field; `change` is any other. */
export type DraftEvent = { type: "edit"; name: string } | { type: "change" } | { type: "reset" };

export interface DraftSource {
  readonly identity: Identity;
  read(): Reading;
  /** Saves what is queued, and takes in what other tabs have saved. Never rejects. */
  flush(): Promise<void>;
  /**
   * Calls `decide` once, on the freshest values, and lands its writes in one revision with nothing in between.
   * Resolves once they are saved. `repeated` says that a write with this `id` has landed already, perhaps from
   * another tab; a source that keeps no such record passes false. It calls `declined` for each write that its form
   * would not take, such as a choice that a select does not offer.
   */
  compareAndSet(
    id: string,
    decide: (current: Reading, repeated: boolean) => Write[],
    declined: (write: Write) => void,
  ): Promise<void>;
  subscribe(listener: (event: DraftEvent) => void): Unsubscribe;
}

export interface Host {
  draft: DraftSource;
  /** The names (see `nameOf`) of the fields that are focused or in IME composition. */
  focused(): string[];
}

/** Only `operate` sends turns and applies patches. */
export type Mode = "operate" | "arrange" | "preview";
