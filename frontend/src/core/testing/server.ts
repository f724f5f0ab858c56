// A stand-in for Codraft behind `fetch` and `WebSocket`, with the tests' own clock. It keeps just enough of a session
// to be launched, stopped and ended, and can refuse, hold or lose any request.

import { onTestFinished, vi } from "vitest";

export const OFFLINE = { provider: "offline", model: "rules" };

/** Lets this much time pass, and everything happen that can happen in it. */
export const pass = (milliseconds = 0) => vi.advanceTimersByTimeAsync(milliseconds);

/** A JWT that names a user. Nothing here checks its signature. */
export function tokenFor(user, serial = 0) {
  const claims = btoa(JSON.stringify({ sub: user })).replaceAll("=", "");
  return `header.${claims}.signature${serial}`;
}

const refused = (code, error = `Refused as ${code}.`) => ({ ok: false, code, error });

export class Server {
  /** Every request that a page has made, oldest first. */
  requests = [];
  sockets = [];
  sessions = [];
  settings = { assistance: true, readOnly: false, restoreFence: false };
  options = [OFFLINE, { provider: "paired", model: "mine" }].map((one) => ({
    ...one,
    label: `The ${one.model} model`,
  }));
  expiredTokens = new Set();
  /** Whose cookie the browser has. */
  cookieUser = "ann";
  /** While this is false, sockets do not open. */
  takesSockets = true;
  /** While this is set, each socket is opened, sent this refusal and closed. */
  socketRefusal = null;
  /** Whether the sockets that are not taken are known to have come without their upgrade. */
  dropsUpgrades = false;
  /** True once the sessions that it lacks were erased. */
  erased = undefined;
  /** While this is false, changes to sessions are not sent to the sockets. */
  sendsChanges = true;
  /** The files that have been read, by session and file id. A file's bytes are its text. */
  files = new Map();
  /** While this is true, an upload's answer stays open, for the test to go on with through `readings`. */
  readsSlowly = false;
  /** For each upload: `say` sends a line, `finish` the file, and `cut` ends the answer without one. */
  readings = [];
  #interceptors = new Map();
  #answers = new Map();

  constructor(manifest) {
    this.manifest = manifest;
    vi.useFakeTimers();
    vi.stubGlobal("fetch", this.#fetch);
    vi.stubGlobal("WebSocket", socketClassOf(this));
    // The real `fetch` and `WebSocket` are never put back, so that a straggling request cannot reach the network.
    onTestFinished(async () => {
      await pass();
      vi.clearAllTimers();
      vi.useRealTimers();
      sessionStorage.clear();
      localStorage.clear();
    });
  }

  /** The latest session. */
  get session() {
    return this.sessions.at(-1);
  }

  /** The bodies that were posted to a route, such as "stop" or "receipts". */
  posted(route) {
    return this.requests.filter((one) => one.method === "POST" && isOn(route, one.path)).map(({ body }) => body);
  }

  /** Refuses a route until `mend`. */
  refuse(route, code, error?) {
    this.#interceptors.set(route, () => refused(code, error));
  }

  /** Answers a route as a proxy would, with a page of HTML, until `mend`. */
  answerAsProxy(route, status) {
    const headers = { "Content-Type": "text/html" };
    this.#interceptors.set(route, () => new Response("<h1>Error</h1>", { status, headers }));
  }

  /** Carries out a route's requests and loses their answers, until `mend`. */
  loseAnswers(route) {
    this.#interceptors.set(route, (carryOut) => {
      carryOut();
      throw new TypeError("Failed to fetch");
    });
  }

  /** Keeps a route's requests on their way, until the function returned lets them arrive. */
  hold(route) {
    let release = () => {};
    const released = new Promise((resolve) => {
      release = resolve;
    });
    this.#interceptors.set(route, (carryOut) => released.then(carryOut));
    return () => {
      this.mend(route);
      release();
      return pass();
    };
  }

  mend(route) {
    this.#interceptors.delete(route);
  }

  broadcast(frame) {
    for (const socket of this.sockets) socket.receive(frame);
    return pass();
  }

  changeSettings(change) {
    Object.assign(this.settings, change);
    return this.broadcast({ type: "settings", settings: this.settings });
  }

  dropSockets(code = 1006) {
    for (const socket of this.sockets) socket.close(code);
    return pass();
  }

  /** Changes a session, and tells the sockets. */
  change(change, session = this.session) {
    Object.assign(session, change, { version: session.version + 1 });
    if (this.sendsChanges) for (const socket of this.sockets) socket.receive({ type: "session", since: 0, session });
  }

  /** The agent patches the latest snapshot that it was given. `overrides` spoils what the patch is bound to. */
  propose(operations, overrides = {}, session = this.session) {
    const { sessionId, identity, formId, formVersion, generation, snapshot, patches } = session;
    const patch = {
      ...{ patchId: `patch-${patches.length + 1}`, sessionId, identity, formId, formVersion, generation },
      ...{ turnId: snapshot.messageId, baseRevision: snapshot.draftRevision, baseHash: snapshot.hash },
      ...{ operations, receipt: null, ...overrides },
    };
    this.change({ patches: [...patches, patch] }, session);
    return pass();
  }

  #fetch = async (url, { method, headers, body, signal }) => {
    const { pathname: path, searchParams } = new URL(url, "http://codraft.test");
    const token = headers.Authorization?.replace("Bearer ", "");
    const request = { method, path, token, csrf: headers["X-CSRF-Token"], body };
    if (body instanceof Blob) request.body = { name: searchParams.get("name"), text: await body.text(), signal };
    else request.body = body && JSON.parse(body);
    request.user = headers["X-Codraft-User"];
    this.requests.push(request);
    await null;
    const carryOut = () => this.#answer(request);
    const [, interceptor] = [...this.#interceptors].find(([route]) => isOn(route, path)) ?? [];
    const given = await (interceptor ? interceptor(carryOut) : carryOut());
    if (given.headers) return given;
    const answer = structuredClone(given);
    const ok = answer.ok !== false;
    const failure = answer.code === "unauthorized" ? 401 : 409;
    return {
      ok,
      status: ok ? 200 : failure,
      headers: new Headers({ "Content-Type": "application/json" }),
      json: async () => answer,
    };
  };

  #answer({ method, path, token, user, body }) {
    if (this.expiredTokens.has(token)) return refused("unauthorized");
    if (user && decodeURIComponent(user) !== this.cookieUser) return refused("user_changed");
    if (path === "/api/me") return { user: this.cookieUser, csrfToken: `csrf-${this.requests.length}` };
    if (path.startsWith("/api/events/attempts/")) {
      const named = this.sockets.some(({ protocols }) => protocols.includes(`attempt.${path.split("/").at(-1)}`));
      return { upgradeDropped: named && this.dropsUpgrades };
    }
    if (path.startsWith("/api/forms/")) return { manifest: this.manifest };
    if (path.startsWith("/api/dashboard/")) return { ok: true };
    const [sessionId, route, fileId] = path.split("/").slice(4);
    const session = this.sessions.find((one) => one.sessionId === sessionId);
    if (sessionId && !session) return { ...refused("session_not_found"), erased: this.erased };
    if (route === "files" && method === "POST") return this.#read(session, body);
    if (route === "files") return this.files.get(`${sessionId}/${fileId}`) ?? refused("not_found");
    if (method === "GET") return route === "execution" ? { options: this.options } : session;
    // A repeated command gets its first answer, and has no second effect.
    const id = `${route}:${body.requestId ?? body.messageId}`;
    if (!this.#answers.has(id)) this.#answers.set(id, this.#decide(session, route, body));
    return this.#answers.get(id);
  }

  #read(session, { name, text, signal }) {
    if (session.phase !== "active") return refused("not_active");
    const known = [...this.files.values()].find((file) => file.name === name && file.text === text);
    const fileId = known?.fileId ?? `file-${this.files.size + 1}`;
    const file = { fileId, name, text, size: text.length, hash: fileId, pages: text.split("\f").length, notes: [] };
    const start = (stream) => {
      // A line arrives in two pieces, as it may over a network.
      const say = (line) => {
        const bytes = new TextEncoder().encode(`${JSON.stringify(line)}\n`);
        stream.enqueue(bytes.slice(0, bytes.length / 2));
        stream.enqueue(bytes.slice(bytes.length / 2));
      };
      const finish = (more = {}) => {
        this.files.set(`${session.sessionId}/${fileId}`, { ...file, ...more });
        say({ file: { ...file, ...more } });
      };
      signal.addEventListener("abort", () => stream.error(signal.reason));
      this.readings.push({ say, finish, cut: () => stream.close(), signal });
      if (!this.readsSlowly) finish();
    };
    const headers = new Headers({ "Content-Type": "application/x-ndjson" });
    return { ok: true, status: 200, headers, body: new ReadableStream({ start }) };
  }

  #decide(session, route, body) {
    if (!session) return this.#prepare(body);
    const controlRevision = session.controlRevision + 1;
    const isCurrent = body.expectedControlRevision === session.controlRevision;
    const change = (what) => this.change(what, session);
    if (route === "start") {
      if (session.cancelledStart === body.requestId) return refused("start_cancelled");
      if (!isCurrent) return refused("stale_revision");
      change({ phase: "active", controlRevision, generation: controlRevision, snapshot: body.initialSnapshot });
    }
    if (route === "execution") {
      if (!isCurrent) return refused("stale_revision");
      const execution = { provider: body.provider, model: body.model };
      change({ phase: "prepared", controlRevision, generation: null, execution });
    }
    if (route === "stop") {
      change({ phase: "stopped", controlRevision, generation: null, cancelledStart: body.startRequestId });
    }
    if (route === "end") change({ phase: "ended", controlRevision, generation: null });
    if (route === "snapshots") session.snapshot = body;
    if (route === "messages") {
      const message = { ...body, role: "user", generation: session.generation, version: session.version + 1 };
      const sent = (fileId) => {
        const { name, pages } = this.files.get(`${session.sessionId}/${fileId}`);
        return { fileId, name, pages, struckLines: body.struckLines?.[fileId] ?? [] };
      };
      if (body.files) message.files = body.files.map(sent);
      change({ messages: [...session.messages, message] });
    }
    if (route === "receipts") {
      change({
        patches: session.patches.map((one) => (one.patchId === body.patchId ? { ...one, receipt: body } : one)),
      });
    }
    return session;
  }

  #prepare({ formId, identity }) {
    this.sessions.push({
      ...{ sessionId: `session-${this.#answers.size + 1}`, formId, formVersion: this.manifest.version, identity },
      ...{ version: 1, phase: "prepared", controlRevision: 0, generation: null, execution: OFFLINE },
      ...{ messages: [], patches: [], historyConsents: [] },
    });
    return this.session;
  }
}

function isOn(route, path) {
  return route === "sessions" ? path.endsWith("/sessions") : path.split("/").includes(route);
}

function socketClassOf(server) {
  return class {
    static OPEN = 1;
    readyState = 0;
    /** The frames that the page has sent. */
    sent = [];

    constructor(url, protocols) {
      Object.assign(this, { url, protocols });
      server.sockets.push(this);
      queueMicrotask(() => (server.takesSockets ? this.#open() : this.close(1006)));
    }

    #open() {
      this.readyState = 1;
      this.onopen();
      if (server.socketRefusal) {
        this.receive({ type: "refused", sessionId: null, refusal: server.socketRefusal });
        return this.close(4429);
      }
      this.receive({ type: "settings", settings: server.settings });
    }

    receive(frame) {
      const data = JSON.stringify(frame);
      if (this.readyState === 1) queueMicrotask(() => this.onmessage({ data }));
    }

    send(text) {
      const frame = JSON.parse(text);
      this.sent.push(frame);
      const session = frame.type === "follow" && server.sessions.find((one) => one.sessionId === frame.sessionId);
      if (session && server.sendsChanges) this.receive({ type: "session", since: frame.version, session });
    }

    close(code = 1000) {
      if (this.readyState === 3) return;
      this.readyState = 3;
      queueMicrotask(() => this.onclose({ code }));
    }
  };
}
