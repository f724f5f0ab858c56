// One user's Stops and Ends. Each is put in local storage before it is sent, so that a later page sends it if this
// one cannot.

import { sessionPath } from "../client/routes";
import type { End, SessionView, Stop } from "../generated/wire";
import { createSignal, createStore } from "../store";
import type { JsonStorage } from "../webStorage";
import { phrase } from "../words/words";
import type { DeliveryQueue } from "./queue";

export type Intent = { sessionId: string } & ({ action: "stop"; body: Stop } | { action: "end"; body: End });
export type Outstanding = Intent & { error?: string };

const FAILURE_TEXTS = {
  stop: phrase("The assistant has not been stopped yet."),
  end: phrase("A conversation has not been ended yet."),
};

export class Cleanup {
  /** The Stops and Ends that are still in the delivery queue. */
  readonly outstanding = createStore<Outstanding[]>([]);
  /** The session's view, each time the server accepts a Stop or an End. */
  readonly answers = createSignal<SessionView>();
  /** Storage keys name the user. Sent as another user, an intent would be `session_not_found` and so be dropped. */
  readonly prefix: string;
  /** By storage key, which is also the delivery's id. */
  private readonly intents = new Map<string, Intent>();

  constructor(
    private readonly queue: DeliveryQueue,
    private readonly storage: JsonStorage,
    userKey: string,
  ) {
    this.prefix = `codraft:cleanup:${userKey}:`;
    queue.pending.subscribe(() => this.updateOutstanding());
  }

  add(intent: Intent): Promise<void> {
    const key = this.prefix + intent.body.requestId;
    this.storage.set(key, intent);
    this.intents.set(key, intent);
    return this.queue.add({
      id: key,
      path: sessionPath(intent.sessionId, intent.action),
      body: intent.body,
      finalCodes: ["session_not_found"],
      failureText: FAILURE_TEXTS[intent.action],
      onDone: (result) => {
        this.storage.set(key, undefined);
        this.intents.delete(key);
        if (result.ok) this.answers.emit(result.value as SessionView);
      },
    });
  }

  /** Sends every stored intent now, those that an earlier page left too. */
  async retry(): Promise<void> {
    const stored = this.storage.keys(this.prefix).flatMap((key) => this.storage.get<Intent>(key) ?? []);
    await Promise.all(stored.map((intent) => this.add(intent)));
  }

  private updateOutstanding(): void {
    const outstanding = this.queue.pending.get().flatMap(({ delivery, error }) => {
      const intent = this.intents.get(delivery.id);
      return intent ? [{ ...intent, error }] : [];
    });
    this.outstanding.set(outstanding);
  }
}
