// A tab's one connection to Codraft: commands over HTTP, changes over one socket.

import type { ListChanged, Settings, SettingsChanged } from "../generated/wire";
import { createStore, type Store, type Unsubscribe, unsubscribeAll } from "../store";
import { createBearer } from "./bearer";
import { type ClientOptions, createHttp, type Http } from "./http";
import { createSocket, type Socket } from "./socket";

export interface Client extends Http, Socket {
  /** Null until the socket has first opened. */
  readonly settings: Store<Settings | null>;
  /** Called when a list is out of date, and after a reconnection, when news of that may have been missed. */
  onChanged(topic: ListChanged["topic"], listener: (formId: string | null) => void): Unsubscribe;
}

/** Make one for each tab. It signs in by cookie, unless it is given `token`; then it serves one user only. */
export function createClient(options: ClientOptions = {}): Client {
  const baseUrl = (options.baseUrl ?? "").trim().replace(/\/+$/, "");
  const bearer = options.token && createBearer(options.token);
  const socket = createSocket(baseUrl, bearer);
  const settings = createStore<Settings | null>(null);
  socket.onFrame<SettingsChanged>("settings", (frame) => settings.set(frame.settings));
  return {
    ...createHttp(baseUrl, bearer),
    ...socket,
    settings,
    onChanged(topic, listener) {
      return unsubscribeAll(
        socket.onFrame<ListChanged>("changed", (frame) => {
          if (frame.topic === topic) listener(frame.formId);
        }),
        socket.connection.subscribe(() => {
          if (socket.connection.get() === "open") listener(null);
        }),
      );
    },
  };
}
