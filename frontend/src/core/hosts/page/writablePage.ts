// What the script's `PageWriter` and the lazy part in `write/` know of each other.

import type { Write } from "../../form/paths";
import type { Slot } from "../../form/slots";
import type { Reading } from "../host";
import type { Holder } from "./holder";
import type { Matched } from "./match";

/** The form, as far as a write needs it. */
export interface WritablePage {
  form: HTMLFormElement;
  holder: Holder;
  /** Aborted when the draft closes. */
  signal: AbortSignal;
  slots(): Map<string, Slot>;
  match(): Matched;
  read(): Reading;
  findWidgets?(form: HTMLFormElement): Promise<void>;
}

export interface WriteRequest {
  /** Called once, just before the first field is written. */
  decide(): Write[];
  /** Once this is false, no more is waited for or entered. */
  isWanted?(): boolean;
  /** The page is loading or has just been changed, so a field that is not ready is waited for in any case. */
  isPageChanging?: boolean;
  /** The slot now shows this. It is told again if the page rewords the value, or if that is put back. */
  onWritten?(slot: Slot, write: Write, shown: unknown): void;
}

export interface Writer {
  page: WritablePage;
  /** A control is being changed at this very moment. */
  isSetting: boolean;
  shown(slot: Slot): unknown;
  /** Runs something that changes the page. An error in the page's own code gives `undefined`. */
  asOwn<T>(change: () => T): T | undefined;
}
