// Launch is the consent. It freezes the ticked fields before any await, for the recipient on display and no other.

import type { Result } from "../client/http";
import { sessionPath } from "../client/routes";
import { disclose } from "../form/disclose";
import type { Execution, ModelOption, SelectExecution, SessionView, Start } from "../generated/wire";
import { newId } from "../ids";
import { createQueue, createStore } from "../store";
import { phrase } from "../words/words";
import { shareHistoryNow, stillTicked, tickedNow } from "./consent";
import { type ConversationState, rememberBase } from "./conversationState";
import { newer } from "./follow";
import { isSameModel, readyPreferred } from "./models";

/** The refusals which say that this tab's view of the session is behind the server's. */
const OUT_OF_DATE = ["stale_revision", "execution_mismatch", "session_ended", "session_expired", "restart_required"];

const UNTICKED_SINCE = {
  text: phrase("That Launch shares something that you have unticked since, so it was not sent again."),
};

function isWider(shareHistory: Start["shareHistory"], than: Start["shareHistory"]): boolean {
  const narrowestFirst = [false, null, true];
  return narrowestFirst.indexOf(shareHistory ?? null) > narrowestFirst.indexOf(than ?? null);
}

export class Launcher {
  readonly launching = createStore(false);
  /** The recipient that has been picked, until the server agrees. */
  readonly choosing = createStore<Execution | null>(null);
  private readonly inOrder = createQueue();

  constructor(private readonly conversation: ConversationState) {}

  /**
   * With `shown`, the recipient on display, nothing is launched if the session has just been given another.
   * `lookups` are the look-up scopes that the person sees ticked.
   */
  launch(shown?: Execution, lookups?: string[]): Promise<void> {
    const { conversation } = this;
    if (!this.isIdle()) return Promise.resolve();
    const { controlRevision, execution } = conversation.session.get();
    if (shown && !isSameModel(shown, execution)) return Promise.resolve();
    const sharedFields = tickedNow(conversation);
    const disclosure = disclose(conversation.manifest, conversation.host.draft.read(), sharedFields);
    const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
    rememberBase(conversation, controlRevision + 1, null, disclosure);
    const launch = {
      requestId: newId(),
      expectedControlRevision: controlRevision,
      ...execution,
      initialSnapshot: { ...disclosure.snapshot, messageId: null, page: conversation.host.draft.shownAt(sharedFields) },
      sharedFields,
      shareHistory: shareHistoryNow(conversation),
      lookups,
      scope: scopeToTell(execution, conversation.host.draft.givenScope),
      timeZone,
      locale: navigator.language,
    };
    conversation.update((state) => ({ ...state, launch, modelChosen: true }));
    return this.retry();
  }

  /** Sends the frozen Launch, exactly as it was. */
  async retry(): Promise<void> {
    const { conversation } = this;
    const { launch } = conversation.localState.get();
    if (!launch || !this.isIdle()) return;
    this.launching.set(true);
    if (conversation.host.draft.derivedForm) await conversation.sendDefinition();
    if (
      !stillTicked(conversation, launch.sharedFields) ||
      isWider(launch.shareHistory, shareHistoryNow(conversation))
    ) {
      this.launching.set(false);
      return conversation.problem.set(UNTICKED_SINCE);
    }
    conversation.problem.set(null);
    const result = await this.control("POST", "start", launch);
    // After `unavailable` the outcome is unknown, so the Launch is kept for a retry.
    if (!result.ok && result.code !== "unavailable") {
      conversation.update((state) => {
        // `settle` may have taken another change of the session for this Launch's success.
        const mistaken = state.consent?.startRequestId === launch.requestId;
        return { ...state, launch: null, consent: mistaken ? null : state.consent };
      });
      if (result.code !== "start_cancelled") conversation.problem.set({ text: result.error, code: result.code });
    }
    this.launching.set(false);
  }

  /** Turns the Launch in flight into a consent once the session has moved on, which may show before any answer does. */
  settle(): void {
    const { launch } = this.conversation.localState.get();
    if (!launch || this.conversation.session.get().controlRevision <= launch.expectedControlRevision) return;
    const generation = launch.expectedControlRevision + 1;
    const consent = { startRequestId: launch.requestId, generation, shared: launch.sharedFields };
    this.conversation.update((state) => ({ ...state, launch: null, consent }));
  }

  /** The person's own choice. It goes after any change that is under way, and so wins. */
  async choose(execution: Execution): Promise<void> {
    const { conversation } = this;
    conversation.update((state) => ({ ...state, modelChosen: true }));
    conversation.problem.set(null);
    const result = await this.select(execution, () => conversation.session.get().controlRevision);
    if (!result.ok)
      conversation.problem.set({ text: `${phrase("The model was not changed.")} ${result.error}`, code: result.code });
  }

  /** Selects the preferred model for a session that has had no Launch and no choice. If that fails, nothing changes. */
  async selectPreferred(options: readonly ModelOption[]): Promise<void> {
    const localState = this.conversation.localState.get();
    const session = this.conversation.session.get();
    const preferred = readyPreferred(options);
    if (!preferred || isSameModel(preferred, session.execution)) return;
    // Every choice and every Launch raises the revision, so one made in another tab wins even if it is not known here.
    const untouched = session.controlRevision === 0 && !localState.modelChosen && !localState.launch;
    if (untouched && localState.open && this.isIdle()) await this.select(preferred, () => 0);
  }

  /** Changes the recipient. The new one gets nothing until the next Launch. */
  private select({ provider, model }: Execution, expectedRevision: () => number) {
    const execution = { provider, model };
    this.choosing.set(execution);
    return this.inOrder(async () => {
      const body: SelectExecution = { requestId: newId(), expectedControlRevision: expectedRevision(), ...execution };
      const result = await this.control("PATCH", "execution", body);
      if (this.choosing.get() === execution) this.choosing.set(null);
      return result;
    });
  }

  /** Sends a Start or a model change, and updates the session from the answer without waiting for the socket. */
  private async control(method: "POST" | "PATCH", route: string, body: unknown): Promise<Result<SessionView>> {
    const { client, session } = this.conversation;
    const { sessionId } = session.get();
    const result = await client.request<SessionView>(method, sessionPath(sessionId, route), body);
    const outOfDate = !result.ok && OUT_OF_DATE.includes(result.code);
    const view = outOfDate ? await client.request<SessionView>("GET", sessionPath(sessionId)) : result;
    if (view.ok) session.set(newer(session.get(), view.value));
    return result;
  }

  private isIdle(): boolean {
    return this.conversation.mayAct() && !this.launching.get() && !this.choosing.get();
  }
}

const LONGEST_SCOPE = 240;

/** Only a paired agent is told the scope. For one that the server would refuse, it gets the identity's hash. */
function scopeToTell({ provider }: Execution, scope: string | undefined): string | undefined {
  return provider === "paired" && scope && scope.length <= LONGEST_SCOPE ? scope : undefined;
}
