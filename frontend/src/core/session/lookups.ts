// The site's own searches, which it registers with `Codraft.lookup`. The code that runs one is loaded on first use.

import { createStore } from "../store";
import type { ConversationState } from "./conversationState";
import type { Lookup } from "./lookupResults";

export type { Found, Lookup } from "./lookupResults";

/** By scope. They belong to the page, so each of its forms is offered all of them. */
export const lookups = createStore<ReadonlyMap<string, Lookup>>(new Map());

/** Lets an agent search `scope` through this function, under a Launch that the person makes with it ticked. */
export function lookup(scope: string, search: Lookup): void {
  if (typeof scope !== "string" || typeof search !== "function") throw new TypeError("Use lookup(scope, function).");
  lookups.set(new Map(lookups.get()).set(scope, search));
}

/** If the code cannot be loaded, the next change of the session tries again, and the agent's wait has its own limit. */
export function takeLookups(conversation: ConversationState): void {
  if (!conversation.session.get().lookups?.pending[0]) return;
  import("./answerLookups").then(({ answerLookups }) => answerLookups(conversation, lookups.get()), console.warn);
}
