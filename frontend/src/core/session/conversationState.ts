// What the launcher, the outbox, the inbox and the model list of one conversation share. Once the conversation is
// closed, a late answer can change nothing through it.

import type { Client } from "../client/client";
import type { Disclosure } from "../form/disclose";
import type { FormManifest, Refusal, SessionView } from "../generated/wire";
import type { FormHost } from "../hosts/host";
import type { Ledger } from "../patches/ledger";
import type { Store, WritableStore } from "../store";
import type { Consent, LocalState } from "./localState";
import type { Unticked } from "./unticked";

/** A failure to show in the dock. */
export interface Problem {
  /** Whole sentences, in English. The dock translates those that it knows. */
  text: string;
  /** Of the refusal whose words end the text. */
  code?: Refusal["code"];
  retry?: () => void;
  /** It is shown again when the assistant opens the same session anew. */
  outlastsReconnect?: boolean;
}

export interface ConversationState {
  readonly client: Client;
  readonly host: FormHost;
  readonly manifest: FormManifest;
  readonly session: WritableStore<SessionView>;
  readonly localState: Store<LocalState>;
  readonly unticked: Unticked;
  /** The generation that this tab's agent bar shows as disconnected. The server may not have heard yet. */
  readonly disconnectedHere: Store<number | null>;
  readonly ledger: Ledger;
  readonly problem: WritableStore<Problem | null>;
  /** Resolves once the server has been told of any change to a derived form. */
  sendDefinition(): Promise<void>;
  update(change: (localState: LocalState) => LocalState): void;
  /** False outside Operate, under read-only mode or opt-out, and for ever once closed. */
  mayAct(): boolean;
}

/** The consent under which the agent is running now, if it is. */
export function liveConsent({
  localState,
  session,
}: Pick<ConversationState, "localState" | "session">): Consent | null {
  const { consent } = localState.get();
  const { phase, generation } = session.get();
  return phase === "active" && consent?.generation === generation ? consent : null;
}

/** Whether a generation had been sent a file before this version of the session, or by now. */
export function wasGivenFile({ session, localState }: ConversationState, generation: number, version?: number) {
  const earlier = session.get().messages.filter((message) => version === undefined || message.version < version);
  // A walkthrough's set may overtake the news of its own turn.
  const sending = version === undefined ? localState.get().outbox : [];
  return [...earlier, ...sending].some((turn) => turn.generation === generation && Boolean(turn.files?.length));
}

/** Names the snapshot that a patch was made against. */
export function baseKey(generation: number, turnId: string | null, revision: number, hash: string): string {
  return JSON.stringify([generation, turnId, revision, hash]);
}

/** Has the ledger remember what the agent is about to see, so that it can tell which fields change afterwards. */
export function rememberBase(
  conversation: ConversationState,
  generation: number,
  turnId: string | null,
  { snapshot, base }: Disclosure,
) {
  conversation.ledger.remember(baseKey(generation, turnId, snapshot.draftRevision, snapshot.hash), base);
}
