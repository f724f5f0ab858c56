import { useMemo, useSyncExternalStore } from "react";
import type { Assistant, Conversation } from "../../core";
import { isDisconnected, sharedUnits, tickedUnits } from "../../core/session/consent";
import { liveConsent } from "../../core/session/conversationState";
import { isOver } from "../../core/session/follow";
import { lookupOffers } from "../../core/session/lookupConsent";
import { lookups } from "../../core/session/lookups";
import { isPreparing, isSameModel, whyUnavailable } from "../../core/session/models";
import { phrase } from "../../core/words/words";
import { useSelection, useStore } from "../useStore";
import { useWords } from "../useWords";
import { afterPaint } from "./afterPaint";

const PAUSED = {
  arrange: phrase("AI help is paused while you arrange this view."),
  preview: phrase("AI help is paused in Preview."),
  readOnly: phrase("AI help is paused: Codraft is in read-only mode."),
  off: phrase("AI help is paused: it has been turned off in Settings."),
  fence: phrase("AI help is paused until an operator has checked the server's data."),
};

export type Status = ReturnType<typeof useStatus>;

/** Where a conversation stands, derived in one place. It does not change as the person types. */
export function useStatus(assistant: Assistant, conversation: Conversation) {
  const t = useWords();
  const { localState, launcher, host } = conversation;
  const manifest = useSyncExternalStore(host.draft.subscribe, () => conversation.manifest);
  const session = useStore(afterPaint(conversation.session));
  // Read beside the session, so that a stored message takes its placeholder's place within one render.
  const placeholder = useSelection(conversation.replyInProgress, (reply) => reply?.placeholder);
  const working = useSelection(conversation.replyInProgress, Boolean);
  const settings = useStore(conversation.client.settings);
  const offline = useStore(conversation.client.connection) === "lost";
  const signedOut = useStore(conversation.client.isSignInRefused) && offline;
  const mode = useStore(assistant.mode);
  const models = useStore(conversation.models);
  const launching = useStore(launcher.launching);
  const ticks = useSelection(localState, (now) => now.ticks);
  const unticked = useStore(conversation.unticked);
  const ticked = useMemo(() => tickedUnits(manifest, ticks, unticked), [manifest, ticks, unticked]);
  const searches = useStore(lookups);
  const frozenLaunch = useSelection(localState, (now) => now.launch);
  const consent = useSelection(localState, () => liveConsent(conversation));
  const disconnected = useSelection(conversation.disconnectedHere, () => isDisconnected(conversation));
  const choosing = useStore(launcher.choosing);
  const stopOrEndPending = useSelection(assistant.options.cleanup.outstanding, (intents) =>
    intents.some(({ sessionId }) => sessionId === session.sessionId),
  );

  let paused: string | undefined;
  if (mode !== "operate") paused = PAUSED[mode];
  else if (settings?.readOnly) paused = PAUSED.readOnly;
  else if (settings?.restoreFence) paused = PAUSED.fence;
  else if (settings?.assistance === false) paused = PAUSED.off;

  const option = models.find((one) => isSameModel(one, session.execution));
  const hasModelNotice = option && (isPreparing(option) || conversation.modelList.hasFailed(option));
  const cannotLaunch = !conversation.mayAct() || stopOrEndPending || choosing !== null;
  return {
    session,
    /** The agent has said that it is at work on a reply. Once that has text, `placeholder` stands for it. */
    working,
    placeholder,
    models,
    choosing,
    launching,
    paused,
    /** The fields that the running agent is given; null when none runs. */
    sharing: useMemo(() => consent && sharedUnits(consent.shared, ticked), [consent, ticked]),
    ticked,
    lookups: useMemo(
      () => lookupOffers(manifest, searches.keys(), ticked, unticked),
      [manifest, searches, ticked, unticked],
    ),
    recipient: option ? t.relayed(option.label) : `${session.execution.model} (${session.execution.provider})`,
    /** Why the recipient cannot be launched, unless `ModelNotices` says so. */
    unavailable: hasModelNotice ? null : whyUnavailable(models, session.execution),
    over: isOver(session),
    /** A Launch went out, and what became of it is not known. */
    launchUnconfirmed: frozenLaunch !== null && !launching,
    disconnected,
    offline,
    /** The server refuses this page's sign-in, so the page can send nothing and hears nothing. */
    signedOut,
    cannotLaunch,
    /** No turn can go just now. */
    cannotSend: cannotLaunch || disconnected,
    /** Apply and Undo are not allowed just now. */
    locked: !conversation.mayEdit(),
  };
}
