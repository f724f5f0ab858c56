// Stop and End are written down before they are sent, and sent until they are answered. Only success and
// `session_not_found` are the end of one; any other failure stays on show.

import type { Client } from "../client/client";
import { isPassing, RESEND_MS } from "../client/http";
import type { End, SessionView, Stop } from "../generated/wire";
import { createSignal, createStore } from "../store";
import type { JsonStorage } from "../webStorage";
import { SESSIONS } from "./follow";

export type Intent = { sessionId: string } & ({ action: "stop"; body: Stop } | { action: "end"; body: End });
export type Outstanding = Intent & { error?: string };

export class Cleanup {
  readonly outstanding = createStore<Outstanding[]>([]);
  /** The session, as each intent left it. */
  readonly answers = createSignal<SessionView>();
  private readonly sending = new Set<Intent>();
  private timer: ReturnType<typeof setTimeout> | undefined;
  readonly prefix: string;

  /** Intents are kept by profile: sent as anybody else they would be `session_not_found`, and be dropped unmet. */
  constructor(
    private readonly client: Client,
    private readonly storage: JsonStorage,
    profile: string,
  ) {
    this.prefix = `codraft:cleanup:${JSON.stringify(profile)}:`;
    this.outstanding.set(storage.keys(this.prefix).flatMap((key) => storage.get<Intent>(key) ?? []));
    client.onOpen(() => this.retry());
  }

  add(intent: Intent): Promise<void> {
    this.storage.set(this.prefix + intent.body.requestId, intent);
    this.outstanding.set([...this.outstanding.get(), intent]);
    return this.retry();
  }

  /** A Stop never waits behind another request. */
  async retry(): Promise<void> {
    const idle = this.outstanding.get().filter((intent) => !this.sending.has(intent));
    await Promise.all(idle.map((intent) => this.send(intent)));
  }

  private async send(intent: Intent): Promise<void> {
    const path = `${SESSIONS}/${intent.sessionId}/${intent.action}`;
    this.sending.add(intent);
    const result = await this.client.request<SessionView>("POST", path, intent.body);
    this.sending.delete(intent);
    if (isPassing(result)) {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.retry(), RESEND_MS);
    }
    const error = result.ok || result.code === "session_not_found" ? undefined : result.error;
    if (result.ok) this.answers.emit(result.value);
    if (!error) this.storage.set(this.prefix + intent.body.requestId, undefined);
    const replacement = error ? [{ ...intent, error }] : [];
    this.outstanding.set(this.outstanding.get().flatMap((other) => (other === intent ? replacement : other)));
  }
}
