// What one tab keeps about the session of one draft. It is stored, so it outlasts a reload. Every request in flight is
// here with its id, so that a retry is the same request.

import type { Identity, Refusal, SendMessage, StageSnapshot, Start } from "../generated/wire";
import { identityKey } from "../ids";

/** A Launch that the server accepted. */
export interface Consent {
  startRequestId: string;
  generation: number;
  shared: string[];
}

/** A file in the composer. Neither its bytes nor its text are stored. */
export interface AttachedFile {
  /** Names its card, and its bytes in memory. */
  key: string;
  name: string;
  /** Missing until this session has read it. */
  fileId?: string;
  struckLines: number[];
  /** Why it cannot be read. */
  refusal?: { error: string; code?: Refusal["code"] };
}

/** A message that the person has sent, with the shared fields as they stood at that moment. */
export interface Turn {
  generation: number;
  /** The fields that the snapshot and the check of the text went by. The first release did not store them. */
  shared?: string[];
  snapshot: StageSnapshot;
  message: SendMessage;
  /** The message's files, as they would return to the composer. */
  files?: AttachedFile[];
}

export interface LocalState {
  prepareRequestId: string;
  sessionId: string | null;
  /** The epoch of the draft that the session is for. A draft with another epoch has been reset since. */
  epoch: string;
  /** Whether the dock is open. */
  open: boolean;
  /** The last session went while the dock was closed. No other is made until the person opens it. */
  awaitsOpening?: boolean;
  /** The text in the composer. */
  unsent: string;
  /** The files in the composer. */
  files?: AttachedFile[];
  /** The consent boxes that the person has ticked. Unticks are kept with the draft, in `Unticked`. */
  ticks: Record<string, boolean>;
  shareHistory: boolean;
  /** The person has also ticked the history that may carry these unticked fields. */
  widerHistory?: { controlRevision: number; mayCarry: string[] };
  /** The person has picked a model or pressed Launch, whether or not that reached the server. */
  modelChosen?: boolean;
  /** A Launch whose outcome is not known yet. */
  launch: (Start & { sharedFields: string[] }) | null;
  consent: Consent | null;
  /** The turns that the session does not show yet, oldest first. */
  outbox: Turn[];
  /** While the agent is awaited: since when, and after which of its replies. */
  waiting?: { after: string; sinceMs: number };
}

export function localStateKey(identity: Identity, formId: string): string {
  return `codraft:binding:${identityKey(identity)}:${formId}`;
}

export function newLocalState(prepareRequestId: string, epoch: string, unsent = ""): LocalState {
  return {
    prepareRequestId,
    sessionId: null,
    epoch,
    open: true,
    unsent,
    ticks: {},
    shareHistory: true,
    launch: null,
    consent: null,
    outbox: [],
  };
}

/** Puts files before those in the composer. One that is there twice becomes one, with the struck lines of both. */
export function withFiles(state: LocalState, added: AttachedFile[]): LocalState {
  if (added.length === 0) return state;
  const files = new Map<string, AttachedFile>();
  for (const file of [...added, ...(state.files ?? [])]) {
    const id = file.fileId ?? file.key;
    const struckLines = [...new Set([...(files.get(id)?.struckLines ?? []), ...file.struckLines])];
    files.set(id, { ...file, struckLines });
  }
  return { ...state, files: [...files.values()] };
}

/** Takes turns out of the outbox, and puts their text and files back in the composer. An answer to a question was not typed. */
export function withTurnsReturned(state: LocalState, turns = state.outbox): LocalState {
  const typed = turns.filter(({ message }) => !message.in_reply_to).map(({ message }) => message.text);
  const files = turns.flatMap((turn) => turn.files ?? []);
  return {
    ...withFiles(state, files),
    outbox: state.outbox.filter((turn) => !turns.includes(turn)),
    unsent: [...typed, state.unsent].filter(Boolean).join("\n\n"),
  };
}

/** After this nothing is shared or applied until the next Launch. */
export function withoutConsent(state: LocalState): LocalState {
  return { ...withTurnsReturned(state), launch: null, consent: null };
}
