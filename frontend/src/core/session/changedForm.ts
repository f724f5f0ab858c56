// A declared form may be edited on the server while a page has it open. The page finds out when a snapshot is refused.

import { formPath } from "../client/routes";
import type { FormView } from "../generated/wire";
import { phrase } from "../words/words";
import type { ConversationState } from "./conversationState";
import { NOT_FOLLOWED } from "./definition";

const FORM_CHANGED = {
  text: phrase("This form has just been changed, so nothing was sent. Review what is shared, and try again."),
  outlastsReconnect: true,
};

/** If a change of the form is why a snapshot was refused, says that in place of the server's list of fields. */
export async function explainByChangedForm(conversation: ConversationState, reconnect: () => void): Promise<void> {
  const { client, host, manifest, problem, session } = conversation;
  const refused = problem.get();
  if (refused?.code !== "invalid_snapshot" || host.draft.derivedForm) return;
  const latest = await client.request<FormView>("GET", formPath(manifest.id));
  if (!latest.ok || problem.get() !== refused || !conversation.mayAct()) return;
  if (latest.value.manifest.hash !== manifest.hash) {
    problem.set(FORM_CHANGED);
    reconnect();
  } else if (session.get().formHash !== manifest.hash) {
    problem.set(NOT_FOLLOWED);
  }
}
