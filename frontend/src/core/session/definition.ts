// Tells the server when a derived form has changed. A Launch and each turn wait for that, so that the agent is told of
// the form which the person sees. The new fields' values are not shared by it: that takes a Launch.

import { isTransient } from "../client/http";
import { sessionPath } from "../client/routes";
import type { ChangeDefinition, SessionView } from "../generated/wire";
import { newId } from "../ids";
import { createQueue } from "../store";
import { phrase } from "../words/words";
import { sharedUnits } from "./consent";
import { type ConversationState, liveConsent } from "./conversationState";
import { isOver, newer } from "./follow";

export const NOT_FOLLOWED = {
  text: phrase("This conversation cannot take the form's new fields. End it, and begin another."),
};

export class DefinitionSender {
  private readonly inOrder = createQueue();
  private refusedHash: string | undefined;

  constructor(private readonly conversation: ConversationState) {}

  /** A field that the page has made stricter leaves the running Launch, even if it is ticked. */
  narrowConsent(): void {
    const { conversation } = this;
    const consent = conversation.host.draft.derivedForm && liveConsent(conversation);
    if (!consent) return;
    const shared = sharedUnits(conversation.session.get().sharedFields, consent.shared);
    if (shared.length < consent.shared.length)
      conversation.update((state) => ({ ...state, consent: { ...consent, shared } }));
  }

  /** Looks at the page once more first, since a field may have appeared a moment ago. */
  async catchUp(): Promise<void> {
    await this.conversation.host.draft.derivedForm?.refresh();
    await this.send();
  }

  send = (): Promise<void> =>
    this.inOrder(async () => {
      const { client, host, session, problem } = this.conversation;
      const form = host.draft.derivedForm?.get();
      const { sessionId, formHash } = session.get();
      if (!form || [formHash, this.refusedHash].includes(form.manifest.hash)) return;
      if (isOver(session.get()) || !this.conversation.mayAct()) return;
      const body: ChangeDefinition = { requestId: newId(), definition: form.definition };
      const result = await client.request<SessionView>("POST", sessionPath(sessionId, "definition"), body);
      if (result.ok) return session.set(newer(session.get(), result.value));
      if (isTransient(result) || isOver(session.get()) || !this.conversation.mayAct()) return;
      console.warn(`Codraft: the form's change was refused. ${result.error}`);
      this.refusedHash = form.manifest.hash;
      problem.set(NOT_FOLLOWED);
    });
}
