// Answers an agent's searches of the site's data. Consent is checked before the site's function runs, and again before
// each sending of what it found.

import { isTransient, MINIMAL_ANSWER } from "../client/http";
import { sessionPath } from "../client/routes";
import type { AnswerLookup, LookupView } from "../generated/wire";
import { newId } from "../ids";
import { isDisconnected, sharedNow } from "./consent";
import { type ConversationState, liveConsent } from "./conversationState";
import { lookupOffers } from "./lookupConsent";
import { type Lookup, type Outcome, runLookup } from "./lookupResults";

/** The agent waits only a few seconds, so an answer is sent again soon and not often. */
const PAUSES_MS = [0, 250, 750, 1500, 3000];
const UNTICKED: Outcome = { failure: "unticked" };

const begunByConversation = new WeakMap<ConversationState, Set<string>>();

function isAwaited(conversation: ConversationState, { lookupId }: LookupView): boolean {
  if (!conversation.mayAct() || !liveConsent(conversation) || isDisconnected(conversation)) return false;
  return conversation.session.get().lookups?.pending.some((one) => one.lookupId === lookupId) ?? false;
}

function isTicked(conversation: ConversationState, scope: string): boolean {
  const { manifest, unticked } = conversation;
  return lookupOffers(manifest, [scope], sharedNow(conversation), unticked.get()).some(({ ticked }) => ticked);
}

async function answer(conversation: ConversationState, request: LookupView, search: Lookup): Promise<void> {
  const { lookupId, scope, query } = request;
  let outcome = isTicked(conversation, scope) ? await runLookup(scope, search, query) : UNTICKED;
  for (const pause of PAUSES_MS) {
    if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
    if (!isAwaited(conversation, request)) return;
    if (!isTicked(conversation, scope)) outcome = UNTICKED;
    // The first answer to a look-up wins, so each sending may have an id of its own.
    const body: AnswerLookup = { requestId: newId(), lookupId, ...outcome };
    const path = sessionPath(conversation.session.get().sessionId, "lookups");
    if (!isTransient(await conversation.client.request("POST", path, body, MINIMAL_ANSWER))) return;
  }
}

/** A tab that lacks a scope's function stays silent: another tab may have it, and this one may be about to. */
export function answerLookups(conversation: ConversationState, searches: ReadonlyMap<string, Lookup>): void {
  const begun = begunByConversation.get(conversation) ?? new Set();
  begunByConversation.set(conversation, begun);
  for (const request of conversation.session.get().lookups?.pending ?? []) {
    const search = searches.get(request.scope);
    if (!search || begun.has(request.lookupId) || !isAwaited(conversation, request)) continue;
    begun.add(request.lookupId);
    void answer(conversation, request, search);
  }
}
