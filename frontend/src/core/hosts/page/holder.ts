import type { Slot } from "../../form/slots";
import type { Unsubscribe } from "../../store";
import type { Matched } from "./match";

/** Whoever has the values: the controls themselves, or a form library. It is never asked about a secret slot. */
export interface Holder {
  /** The values are in the controls. So a field of a row can be read and written alone, as if it were a slot. */
  isControls?: boolean;
  get(slot: Slot, matched: Matched | undefined): unknown;
  /** False if the form did not take all of it. Whatever it returns, the value is read back. */
  set(slot: Slot, matched: Matched | undefined, value: unknown): boolean;
  /** Whether a form library knows the slot to have been edited. */
  isEdited?(slot: Slot): boolean;
  /** What the page's markup gives a slot, if it shows something else. */
  inMarkup?(slot: Slot, matched: Matched | undefined): { value: unknown } | undefined;
  /** Empties every edited value that a form library holds, secret or undeclared too, for the next user of the page. */
  wipe?(): void;
  /** For changes that come with no `input` event. `wasEdited` tells which slots were edited. */
  subscribe?(listener: (wasEdited: (slot: Slot) => boolean) => void): Unsubscribe;
}
