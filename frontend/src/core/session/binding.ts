// What ties one tab's draft to one session, kept through reloads. All that is in flight is here, under its own id,
// so that a retry is the same request.

import type { SendMessage, SessionView, StageSnapshot, Start } from "../generated/wire";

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

export interface Binding {
  prepareRequestId: string;
  sessionId: string | null;
  /** The draft's epoch. Under another, this binding is void. */
  epoch: string;
  open: boolean;
  unsent: string;
  /** Where the person has departed from the form's default ticks. */
  ticks: Record<string, boolean>;
  shareHistory: boolean;
  /**
   * The control revision at which the session is known to have had no Launch and no choice of model: 0 if absent, and
   * null once it has had either. Only at that revision may the dock select the preferred model.
   */
  untouchedRevision?: number | null;
  /** A Launch whose outcome is not known yet. */
  launch: (Start & { sharedFields: string[] }) | null;
  consent: Consent | null;
  outbox: Turn[];
}

export function newBinding(prepareRequestId: string, epoch: string, unsent = ""): Binding {
  const nothingYet = { sessionId: null, launch: null, consent: null, outbox: [], ticks: {} };
  return { ...nothingYet, prepareRequestId, epoch, unsent, open: true, shareHistory: true };
}

/** Puts turns that will never be delivered back in the composer. */
export function withTurnsReturned(binding: Binding, turns = binding.outbox): Binding {
  const typed = turns.flatMap(({ message }) => (message.in_reply_to ? [] : message.text));
  return {
    ...binding,
    outbox: binding.outbox.filter((turn) => !turns.includes(turn)),
    unsent: [...typed, binding.unsent].filter(Boolean).join("\n\n"),
  };
}

/** Leaving the form stops even a session that was never launched. That raises its revision, and chooses nothing. */
export function withStopCounted(binding: Binding, stoppedRevision: number): Binding {
  const { untouchedRevision = 0 } = binding;
  return untouchedRevision === stoppedRevision ? { ...binding, untouchedRevision: stoppedRevision + 1 } : binding;
}

/** Another tab on the same session can only have moved its revision on, or left it in another phase. */
export function isUntouched({ untouchedRevision = 0, launch }: Binding, session: SessionView): boolean {
  const phase = untouchedRevision === 0 ? "prepared" : "stopped";
  return !launch && session.controlRevision === untouchedRevision && session.phase === phase;
}

/** After this nothing is shared or applied until the next Launch. */
export function withoutConsent(binding: Binding): Binding {
  return { ...withTurnsReturned(binding), launch: null, consent: null };
}
