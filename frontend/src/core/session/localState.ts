// What ties one tab's draft to one session, kept through reloads. All that is in flight is here, under its own id,
// so that a retry is the same request.

import type { SendMessage, StageSnapshot, Start } from "../generated/wire";

/** A Launch that the server accepted. */
export interface Consent {
  startRequestId: string;
  generation: number;
  shared: string[];
}

export interface Turn {
  generation: number;
  snapshot: StageSnapshot;
  message: SendMessage;
}

export interface LocalState {
  prepareRequestId: string;
  sessionId: string | null;
  /** The draft's epoch. Under another, this binding is void. */
  epoch: string;
  open: boolean;
  unsent: string;
  /** Where the person has departed from the form's default ticks. */
  ticks: Record<string, boolean>;
  shareHistory: boolean;
  /** The person has picked a model or pressed Launch, whether or not that reached the server. */
  modelChosen?: boolean;
  /** A Launch whose outcome is not known yet. */
  launch: (Start & { sharedFields: string[] }) | null;
  consent: Consent | null;
  outbox: Turn[];
}

export function newLocalState(prepareRequestId: string, epoch: string, unsent = ""): LocalState {
  const nothingYet = { sessionId: null, launch: null, consent: null, outbox: [], ticks: {} };
  return { ...nothingYet, prepareRequestId, epoch, unsent, open: true, shareHistory: true };
}

/** Puts turns that will never be delivered back in the composer. */
export function withTurnsReturned(localState: LocalState, turns = localState.outbox): LocalState {
  const typed = turns.flatMap(({ message }) => (message.in_reply_to ? [] : message.text));
  return {
    ...localState,
    outbox: localState.outbox.filter((turn) => !turns.includes(turn)),
    unsent: [...typed, localState.unsent].filter(Boolean).join("\n\n"),
  };
}

/** After this nothing is shared or applied until the next Launch. */
export function withoutConsent(localState: LocalState): LocalState {
  return { ...withTurnsReturned(localState), launch: null, consent: null };
}
