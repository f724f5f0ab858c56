// A tab's one connection to Codraft: commands over HTTP, changes over one socket.

import type { ListChanged, Settings, SettingsChanged } from "../generated/wire";
import { createSignal, createStore, type Store, type Unsubscribe, unsubscribeAll } from "../store";
import { createBearer } from "./bearer";
import { CookieUser } from "./cookieUser";
import { type ClientOptions, createHttp, type Http, type Result } from "./http";
import { createSocket, type Socket } from "./socket";
import { SocketDiagnosis } from "./socketFault";

export interface Client extends Http, Socket {
  /** Null until the socket has first opened. */
  readonly settings: Store<Settings | null>;
  /** Who a cookie client serves: the first user that `me` names. Once another has signed in, it sends nothing. */
  readonly cookieUser: CookieUser;
  /** Called when a list is out of date, or may be: after a reconnection, or this tab's own write with no socket. */
  onChanged(topic: ListChanged["topic"], listener: (formId: string | null) => void): Unsubscribe;
  /** No socket opens because the server refuses this client's cookie or tokens, as it does after a revocation. */
  readonly isSignInRefused: Store<boolean>;
  /** Called at each attempt that fails for that reason. */
  onSignInRefused(listener: () => void): Unsubscribe;
}

/** Make one for each tab. It signs in by cookie, unless it is given `token`. Either way it serves one user only. */
export function createClient(options: ClientOptions = {}): Client {
  const baseUrl = (options.baseUrl ?? "").trim().replace(/\/+$/, "");
  const bearer = options.token && createBearer(options.token);
  const cookieUser = new CookieUser();
  const http = createHttp(baseUrl, bearer, cookieUser);
  const signInRefused = createSignal();
  const isSignInRefused = createStore(false);

  async function takesRequests(): Promise<boolean> {
    const result = await http.checkSignIn();
    isSignInRefused.set(!result.ok && result.code === "unauthorized");
    if (isSignInRefused.get()) signInRefused.emit();
    return result.ok;
  }

  const socket = createSocket({ baseUrl, bearer, cookieUser, diagnosis: new SocketDiagnosis(http, takesRequests) });
  cookieUser.changed.subscribe(socket.close);
  socket.onOpen(() => isSignInRefused.set(false));
  const settings = createStore<Settings | null>(null);
  socket.onFrame<SettingsChanged>("settings", (frame) => settings.set(frame.settings));
  const wroteWithoutSocket = createSignal();

  async function request<T>(...[method, ...rest]: Parameters<Http["request"]>): Promise<Result<T>> {
    const result = await http.request<T>(method, ...rest);
    if (result.ok && method !== "GET" && socket.connection.get() !== "open") wroteWithoutSocket.emit();
    return result;
  }

  return {
    ...http,
    ...socket,
    request,
    settings,
    cookieUser,
    isSignInRefused,
    onSignInRefused: signInRefused.subscribe,
    onChanged(topic, listener) {
      return unsubscribeAll(
        wroteWithoutSocket.subscribe(() => listener(null)),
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
