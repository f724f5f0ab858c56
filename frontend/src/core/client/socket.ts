// The tab's one WebSocket. It reconnects by itself until it is closed.

import type { FrameRefused, Refusal } from "../generated/wire";
import { createSignal, createStore, type Store, type Unsubscribe } from "../store";
import { backOffMs } from "./backOff";
import type { Bearer } from "./bearer";
import type { CookieUser } from "./cookieUser";
import type { SocketDiagnosis, SocketFault } from "./socketFault";

export type Connection = "connecting" | "open" | "lost";

export interface Frame {
  type: string;
}

export interface Socket {
  readonly connection: Store<Connection>;
  /** Why no socket opens, while the server answers requests. */
  readonly socketFault: Store<SocketFault | null>;
  /** Why the server has turned the socket away: this user's own share is in use. It lasts until one is let in. */
  readonly socketRefusal: Store<Refusal | null>;
  /** Hears every frame of one `type`, also those that the core does not know. */
  onFrame<F extends Frame>(type: F["type"], listener: (frame: F) => void): Unsubscribe;
  /** Called now if the socket is open, and each time it opens. Frames are not queued, so subscribe from here. */
  onOpen(listener: () => void): Unsubscribe;
  /** False when the socket is not open. */
  send<F extends Frame>(frame: F): boolean;
  close(): void;
}

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;
/** The close code of a socket whose token has run out. */
const TOKEN_EXPIRED = 4401;
/** After a refusal, asking again soon would only be refused again. */
const FIRST_RETRY_WHEN_REFUSED_MS = 10_000;
const LONGEST_RETRY_WHEN_REFUSED_MS = 60_000;

/** A browser waits minutes for a handshake that a proxy has swallowed. */
const HANDSHAKE_TIMEOUT_MS = 15_000;

export interface SocketOptions {
  baseUrl: string;
  bearer: Bearer | undefined;
  cookieUser: CookieUser;
  diagnosis: SocketDiagnosis;
}

function refusalOfSocket(frame: Frame): Refusal | null {
  const { type, sessionId, refusal } = frame as FrameRefused;
  return type === "refused" && sessionId === null && refusal.code === "over_share" ? refusal : null;
}

export function createSocket({ baseUrl, bearer, cookieUser, diagnosis }: SocketOptions): Socket {
  const connection = createStore<Connection>("connecting");
  const socketRefusal = createStore<Refusal | null>(null);
  const frames = createSignal<Frame>();
  let socket: WebSocket | undefined;
  let stopWatchingPolicy: Unsubscribe | undefined;
  let closed = false;
  let failures = 0;

  /** A browser cannot put a header on a socket, and what is in the URL would be logged. */
  function subprotocols(token: string | undefined): string[] {
    const signIn = token ? `bearer.${token}` : cookieUser.encodedName && `user.${cookieUser.encodedName}`;
    const offers = [signIn, diagnosis.attempt && `attempt.${diagnosis.attempt}`].flatMap((offer) => offer || []);
    return offers.length > 0 ? ["codraft", ...offers] : [];
  }

  async function connect(): Promise<void> {
    if (closed) return;
    const token = await bearer?.get();
    if (closed) return;
    const url = new URL(`${baseUrl}/api/events`, location.href).href.replace(/^http/, "ws");
    stopWatchingPolicy ??= diagnosis.watchPolicy(url);
    socket = new WebSocket(url, subprotocols(token));
    const handshake = setTimeout(() => socket?.close(), HANDSHAKE_TIMEOUT_MS);
    let isRefused = false;
    socket.onclose = ({ code }) => {
      clearTimeout(handshake);
      if (isRefused) return retryWhenRefused();
      socketRefusal.set(null);
      if (!closed && connection.get() !== "open") void diagnosis.failedToOpen();
      // A browser does not say why a socket was refused, so any failure may be the token's.
      bearer?.drop(token);
      if (code !== TOKEN_EXPIRED || !token) return retry();
      connection.set("connecting");
      connect().catch(retry);
    };
    socket.onopen = () => {
      clearTimeout(handshake);
      diagnosis.clear();
      // A socket that is turned away opens too, and each opening makes the page load its lists again.
      if (!socketRefusal.get()) connection.set("open");
    };
    socket.onmessage = (event) => {
      const frame: Frame = JSON.parse(event.data);
      const refusal = refusalOfSocket(frame);
      isRefused = refusal !== null;
      socketRefusal.set(refusal);
      if (isRefused) return;
      failures = 0;
      connection.set("open");
      frames.emit(frame);
    };
  }

  /** Somebody who comes back to this tab may just have closed another, so that is tried at once. */
  function retryWhenRefused(): void {
    if (closed) return;
    connection.set("lost");
    failures++;
    const timer = setTimeout(again, backOffMs(failures, FIRST_RETRY_WHEN_REFUSED_MS, LONGEST_RETRY_WHEN_REFUSED_MS));
    globalThis.addEventListener?.("focus", again);
    function again(): void {
      clearTimeout(timer);
      globalThis.removeEventListener?.("focus", again);
      connect().catch(retry);
    }
  }

  function retry(): void {
    if (closed) return;
    connection.set("lost");
    failures++;
    setTimeout(() => connect().catch(retry), backOffMs(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS));
  }

  // Connects in a microtask, so that whoever made the socket can subscribe first.
  Promise.resolve().then(connect).catch(retry);

  return {
    connection,
    socketFault: diagnosis.fault,
    socketRefusal,
    onFrame: (type, listener) => frames.subscribe((frame) => frame.type === type && listener(frame as never)),
    onOpen(listener) {
      const ifOpen = () => connection.get() === "open" && listener();
      ifOpen();
      return connection.subscribe(ifOpen);
    },
    send(frame) {
      if (socket?.readyState !== WebSocket.OPEN) return false;
      socket.send(JSON.stringify(frame));
      return true;
    },
    close() {
      closed = true;
      stopWatchingPolicy?.();
      socket?.close();
    },
  };
}
