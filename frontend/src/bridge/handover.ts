// What one load of a page leaves to the next in the same tab, so that a set which it had not carried out still lands.
// It is stored as the page unloads and taken as the next one starts. A duplicated tab finds none, so only one acts.

import { fingerprint } from "../core/form/canonical";
import { tabStorage } from "../core/webStorage";

const KEY = "codraft:bridge:handover";

/** An action, by its attachment and its version there. */
export type ActionRef = [attachment: string, version: number];

export interface Handover {
  tab: string;
  /** The version that the tab had of each attachment. */
  seen: [attachment: string, version: number][];
  /** The sets, opens and cancels that it had been given and had not finished. */
  unfinished: ActionRef[];
}

/** Another address may show another record in the same form, which an agent's set was not meant for. */
const address = () => fingerprint(location.href);

export function takeHandover(): Handover | undefined {
  const stored = tabStorage.get<Handover & { address: string }>(KEY);
  tabStorage.set(KEY, undefined);
  return stored?.address === address() ? stored : undefined;
}

export function leaveHandoverOnUnload(handover: () => Handover): void {
  addEventListener("pagehide", ({ persisted }) => {
    // A page that goes into the back/forward cache comes back with all that it had.
    if (!persisted) tabStorage.set(KEY, { ...handover(), address: address() });
  });
}
