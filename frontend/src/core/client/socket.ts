// The tab's one WebSocket. It reconnects by itself until it is closed.

import { createSignal, createStore, type Store, type Unsubscribe } from "../store";
import { backOffMs } from "./backOff";
import type { Bearer } from "./bearer";
import type { CookieUser } from "./cookieUser";

export type Connection = "connecting" | "open" | "lost";

export interface Frame {
  type: string;
}

export interface Socket {
  readonly connection: Store<Connection>;
  /** The server answers requests, but no socket opens, as behind a proxy that does not pass WebSockets. */
  readonly socketBlocked: Store<boolean>;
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

/** A browser waits minutes for a handshake that a proxy has swallowed. */
const HANDSHAKE_TIMEOUT_MS = 15_000;
/** Once may be a server that came up between the socket's attempt and the request. */
const FAILURES_UNTIL_BLOCKED = 3;

export interface SocketOptions {
  baseUrl: string;
  bearer: Bearer | undefined;
  cookieUser: CookieUser;
  /** Whether the server takes this client's requests. A browser does not say why a socket failed, so this is asked. */
  takesRequests(): Promise<boolean>;
}

export function createSocket({ baseUrl, bearer, cookieUser, takesRequests }: SocketOptions): Socket {
  const socketBlocked = createStore(false);
  const connection = createStore<Connection>("connecting");
  const frames = createSignal<Frame>();
  let socket: WebSocket | undefined;
  let closed = false;
  let failures = 0;
  /** How often in a row a socket has not opened while a request went through. */
  let failuresOfSocketAlone = 0;

  /** A browser cannot put a header on a socket, and what is in the URL would be logged. */
  function subprotocols(token: string | undefined): string[] {
    if (token) return ["codraft", `bearer.${token}`];
    return cookieUser.encodedName ? ["codraft", `user.${cookieUser.encodedName}`] : [];
  }

  function noteBlocked(seemsBlocked: boolean): void {
    failuresOfSocketAlone = seemsBlocked ? failuresOfSocketAlone + 1 : 0;
    socketBlocked.set(failuresOfSocketAlone >= FAILURES_UNTIL_BLOCKED);
  }

  async function diagnose(): Promise<void> {
    const isServerUp = await takesRequests();
    noteBlocked(isServerUp && connection.get() !== "open");
  }

  async function connect(): Promise<void> {
    if (closed) return;
    const token = await bearer?.get();
    if (closed) return;
    const url = new URL(`${baseUrl}/api/events`, location.href);
    socket = new WebSocket(url.href.replace(/^http/, "ws"), subprotocols(token));
    const handshake = setTimeout(() => socket?.close(), HANDSHAKE_TIMEOUT_MS);
    socket.onclose = ({ code }) => {
      clearTimeout(handshake);
      if (!closed && connection.get() !== "open") void diagnose();
      // A browser does not say why a socket was refused, so any failure may be the token's.
      bearer?.drop(token);
      if (code !== TOKEN_EXPIRED || !token) return retry();
      connection.set("connecting");
      connect().catch(retry);
    };
    socket.onopen = () => {
      clearTimeout(handshake);
      noteBlocked(false);
      connection.set("open");
    };
    socket.onmessage = (event) => {
      failures = 0;
      frames.emit(JSON.parse(event.data));
    };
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
    socketBlocked,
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
      socket?.close();
    },
  };
}
