// The models that a session may use. The list is asked for again only while one of them is being prepared or
// checked, and the dock is open.

import { isTransient } from "../client/http";
import { sessionPath } from "../client/routes";
import type { Execution, ExecutionView, ModelOption } from "../generated/wire";
import { createStore } from "../store";
import { BEING_CHECKED, NOT_OFFERED } from "../words/relayed";
import { phrase } from "../words/words";
import type { ConversationState } from "./conversationState";
import { isOver } from "./follow";

const REFRESH_MS = 1000;

export function isSameModel(one: Execution, other: Execution): boolean {
  return one.provider === other.provider && one.model === other.model;
}

export function isPreparing({ progress }: ModelOption): boolean {
  return typeof progress === "number";
}

function isBeingChecked({ unavailable }: ModelOption): boolean {
  return unavailable === BEING_CHECKED;
}

/** Whether the server will soon say something else of this option. */
export function isUnsettled(option: ModelOption): boolean {
  return isPreparing(option) || isBeingChecked(option);
}

/** Null if the model can be launched, or if the list has not come. A provider that is being checked may list none. */
export function whyUnavailable(options: readonly ModelOption[], execution: Execution): string | null {
  const option = options.find((one) => isSameModel(one, execution));
  if (option) return option.unavailable;
  if (options.length === 0) return null;
  return options.some((one) => one.provider === execution.provider && isBeingChecked(one))
    ? BEING_CHECKED
    : NOT_OFFERED;
}

export function readyPreferred(options: readonly ModelOption[]): ModelOption | undefined {
  return options.find((option) => option.preferred && !option.unavailable && !isPreparing(option));
}

export class ModelList {
  readonly options = createStore<ModelOption[]>([]);
  /** The providers that have been seen preparing a model. */
  private readonly preparers = new Set<string>();
  private timer: ReturnType<typeof setTimeout> | undefined;
  private requestCount = 0;
  private closed = false;

  constructor(private readonly conversation: ConversationState) {}

  /** Listing is also what makes the server retry a preparation that has failed. */
  load = async (): Promise<void> => {
    const { problem } = this.conversation;
    const result = await this.ask();
    if (result && !result.ok) {
      problem.set({
        text: `${phrase("The models could not be listed.")} ${result.error}`,
        code: result.code,
        retry: this.load,
      });
    }
  };

  /** Whether an option is unavailable because its preparation failed, and not for want of a sign-in, say. */
  hasFailed(option: ModelOption): boolean {
    const prepares = option.preferred || this.preparers.has(option.provider);
    return prepares && Boolean(option.unavailable) && !isPreparing(option);
  }

  /** Starts or stops the refreshing. Call it when the dock opens or closes, and when the settings change. */
  watch(): void {
    const due = !this.closed && this.conversation.localState.get().open && this.options.get().some(isUnsettled);
    if (due) this.timer ??= setTimeout(() => this.ask(), REFRESH_MS);
    else this.stopTimer();
  }

  close(): void {
    this.closed = true;
    this.stopTimer();
  }

  /** Fetches the list. Gives nothing if the session is over, which must probe no provider, or if a later call began. */
  private async ask() {
    const { conversation } = this;
    if (isOver(conversation.session.get())) return undefined;
    const number = ++this.requestCount;
    const result = await conversation.client.request<ExecutionView>(
      "GET",
      sessionPath(conversation.session.get().sessionId, "execution"),
    );
    if (number !== this.requestCount || this.closed) return undefined;
    this.stopTimer();
    if (result.ok) {
      for (const { provider } of result.value.options.filter(isPreparing)) this.preparers.add(provider);
      if (conversation.problem.get()?.retry === this.load) conversation.problem.set(null);
      this.options.set(result.value.options);
    }
    if (result.ok || isTransient(result)) this.watch();
    return result;
  }

  private stopTimer(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
