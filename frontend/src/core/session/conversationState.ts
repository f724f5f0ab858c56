// What the parts of one conversation share. Once it is closed, a late answer can change nothing through it.

import type { Client } from "../client/client";
import type { Result } from "../client/http";
import type { Disclosure } from "../form/disclose";
import type { FormManifest, SessionView } from "../generated/wire";
import type { FormHost } from "../hosts/host";
import type { Ledger } from "../patches/ledger";
import type { Store, WritableStore } from "../store";
import { merge, SESSIONS } from "./follow";
import type { Consent, LocalState } from "./localState";

export interface Problem {
  text: string;
  retry?: () => void;
}

export interface ConversationState {
  readonly client: Client;
  readonly host: FormHost;
  readonly manifest: FormManifest;
  readonly session: WritableStore<SessionView>;
  readonly localState: Store<LocalState>;
  readonly ledger: Ledger;
  readonly problem: WritableStore<Problem | null>;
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
  return session.get().phase === "active" && consent?.generation === session.get().generation ? consent : null;
}

export function baseKey(generation: number, turnId: string | null, revision: number, hash: string): string {
  return JSON.stringify([generation, turnId, revision, hash]);
}

export function rememberBase(
  conversation: ConversationState,
  generation: number,
  turnId: string | null,
  { snapshot, base }: Disclosure,
) {
  conversation.ledger.remember(baseKey(generation, turnId, snapshot.draftRevision, snapshot.hash), base);
}

const OUT_OF_DATE = ["stale_revision", "execution_mismatch", "session_ended", "session_expired", "restart_required"];

export function pathOf(conversation: ConversationState, ...route: string[]): string {
  return [SESSIONS, conversation.session.get().sessionId, ...route].join("/");
}

/** A command that changes who is in control. Its answer is taken in at once, ahead of the socket. */
export async function control(conversation: ConversationState, method: "POST" | "PATCH", route: string, body: unknown) {
  const result = await conversation.client.request<SessionView>(method, pathOf(conversation, route), body);
  const stale = !result.ok && OUT_OF_DATE.includes(result.code);
  const view = stale ? await conversation.client.request<SessionView>("GET", pathOf(conversation)) : result;
  if (view.ok) conversation.session.set(merge(conversation.session.get(), view.value));
  return result;
}

/** A command whose effect the socket will bring. */
export function post(conversation: ConversationState, route: string, body: unknown): Promise<Result<unknown>> {
  return conversation.client.request("POST", pathOf(conversation, route), body, { Prefer: "return=minimal" });
}
