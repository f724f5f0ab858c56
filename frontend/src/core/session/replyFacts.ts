// What the dock says for itself under each reply to a message, whatever the reply claims. It follows from the session
// alone, so it holds after a reload, and gives way when a patch comes after its reply.

import type { FormManifest, MessageView, SessionView, TurnActions } from "../generated/wire";

export interface ReplyFacts {
  /** The agent asked for no change. If it did, the receipt says what became of that. */
  changedNothing: boolean;
  /** Missing where "nothing was submitted" would mislead, because an earlier turn has submitted the form. */
  submit?: TurnActions["submit"];
}

/** A reply is to its own turn, and to any messages since the last reply that have none of their own. */
function turnsByReply(messages: readonly MessageView[]): Map<MessageView, string[]> {
  const replied = new Set(messages.filter(({ role }) => role === "assistant").map(({ turnId }) => turnId));
  const turns = new Map<MessageView, string[]>();
  let passedOver: MessageView[] = [];
  for (const message of messages) {
    if (message.role === "assistant") {
      const earlier = passedOver.filter(({ generation }) => generation === message.generation);
      const own = message.turnId === null ? [] : [message.turnId];
      turns.set(message, [...earlier.map(({ messageId }) => messageId), ...own]);
      passedOver = [];
    } else if (!replied.has(message.messageId)) {
      passedOver.push(message);
    }
  }
  return turns;
}

/** Where the server does not say what a walkthrough did, nothing is known. */
export function factsByReply(session: SessionView, { submitPolicy }: FormManifest): Map<MessageView, ReplyFacts> {
  const facts = new Map<MessageView, ReplyFacts>();
  if (submitPolicy === "agent_allowed" && !session.walkthroughActions) return facts;
  const patched = new Set(session.patches.map(({ turnId }) => turnId));
  const actionsOf = new Map(session.walkthroughActions?.map((actions) => [actions.turnId, actions]));
  let wasSubmitted = false;
  for (const [reply, turns] of turnsByReply(session.messages)) {
    if (turns.length === 0) continue;
    const actions = turns.flatMap((turnId) => actionsOf.get(turnId) ?? []);
    const submits = actions.map(({ submit }) => submit);
    const isChanging = turns.some((turnId) => patched.has(turnId)) || actions.some(({ changes }) => changes);
    let submit: ReplyFacts["submit"] = wasSubmitted ? undefined : "none";
    if (submits.includes("unconfirmed")) submit = "unconfirmed";
    if (submits.includes("confirmed")) submit = "confirmed";
    wasSubmitted ||= submit === "confirmed";
    // A submit may empty the form.
    facts.set(reply, { changedNothing: !isChanging && submits.every((one) => one === "none"), submit });
  }
  return facts;
}
