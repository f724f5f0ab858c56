// Every request ends as a value: the answer, or a refusal. An outage is the refusal `unavailable`.

import { COMMAND_DEADLINE_SECONDS, type Me, type Refusal } from "../generated/wire";
import { phrase } from "../words/words";
import { type Bearer, NoToken, type TokenSource } from "./bearer";
import type { CookieUser } from "./cookieUser";

export type Refused = Refusal & { ok: false };
export type Result<T> = { ok: true; value: T } | Refused;
export type Method = "GET" | "POST" | "PATCH" | "PUT" | "DELETE";

export interface ClientOptions {
  /** Where Codraft is served. The page's own origin by default. */
  baseUrl?: string;
  /** Gives a fresh bearer token. It is asked at the start, and whenever the last one may have expired. */
  token?: TokenSource;
}

/** A request whose body is not JSON. It has no time limit but its signal. */
export interface Upload<T> {
  body: Blob;
  signal: AbortSignal;
  /** Reads the answer. Gives nothing to have it read as JSON, like any other. */
  read(response: Response): Promise<Result<T> | undefined>;
}

export interface Http {
  /** Never rejects. After `unavailable` the outcome is unknown: repeat the request with the same id. */
  request<T>(method: Method, path: string, body?: unknown, headers?: Record<string, string>): Promise<Result<T>>;
  /** A POST, which never rejects either. */
  upload<T>(path: string, headers: Record<string, string>, upload: Upload<T>): Promise<Result<T>>;
  /** Who is signed in. Asked once. */
  me(): Promise<Result<Me>>;
  /** Asks again who is signed in. */
  checkSignIn(): Promise<Result<Me>>;
}

export function refusal(code: Refusal["code"], error: string): Refused {
  return { ok: false, code, error, errors_by_field: {}, suggestions: [] };
}

/** Whether the very same request may well succeed in a moment. */
export function isTransient(result: Result<unknown>): boolean {
  return !result.ok && (result.code === "unavailable" || result.code === "rate_limited");
}

export const RESEND_MS = 3000;
/** The headers of a command whose effect the socket will bring, so that its answer need not hold the whole session. */
export const MINIMAL_ANSWER = { Prefer: "return=minimal" };
export const UNREACHABLE = refusal("unavailable", phrase("Codraft could not be reached."));
const UNCONFIRMED = phrase("Codraft could not confirm this in time.");
const USER_CHANGED = refusal("user_changed", phrase("Somebody else has signed in. Reload the page."));
/** The longest body that is sent with `keepalive`. A browser allows 64 KiB of such requests at once. */
const KEEPALIVE_CHARACTERS = 256;
const TIMEOUT_MS = 2 * COMMAND_DEADLINE_SECONDS * 1000;

/** The server tells a script to repeat a request under its id. A page does that itself, and a person cannot. */
export function forPerson(sent: Refusal): Refused {
  const refused: Refused = { ...UNREACHABLE, ...sent, ok: false };
  return refused.error.endsWith("Try again with the same id.") ? { ...refused, error: UNCONFIRMED } : refused;
}

export function createHttp(baseUrl: string, bearer: Bearer | undefined, cookieUser: CookieUser): Http {
  let cachedMe: Promise<Result<Me>> | undefined;

  async function me(): Promise<Result<Me>> {
    cachedMe ??= request("GET", "/api/me");
    const result = await cachedMe;
    if (result.ok) cookieUser.pin(result.value.user);
    else cachedMe = undefined;
    return result;
  }

  function checkSignIn(): Promise<Result<Me>> {
    cachedMe = undefined;
    return me();
  }

  async function cookieHeaders(method: Method): Promise<Record<string, string>> {
    const csrf = await csrfHeader(method);
    return cookieUser.encodedName ? { ...csrf, "X-Codraft-User": cookieUser.encodedName } : csrf;
  }

  async function csrfHeader(method: Method): Promise<Record<string, string>> {
    if (method === "GET") return {};
    const result = await me();
    if (!result.ok && result.code === "unavailable") throw new Error(result.error);
    return result.ok ? { "X-CSRF-Token": result.value.csrfToken } : {};
  }

  async function sendOnce<T>(
    method: Method,
    path: string,
    body: unknown,
    headers = {},
    upload?: Upload<T>,
  ): Promise<Result<T>> {
    if (cookieUser.changed.get()) return USER_CHANGED;
    try {
      const text: string | undefined = JSON.stringify(body);
      const token = await bearer?.get();
      const credentials = token ? { Authorization: `Bearer ${token}` } : await cookieHeaders(method);
      const contentType = text === undefined ? undefined : { "Content-Type": "application/json" };
      const response = await fetch(baseUrl + path, {
        method,
        headers: { ...contentType, ...credentials, ...headers },
        body: upload?.body ?? text,
        credentials: token ? "omit" : "same-origin",
        // A host's submit may unload the page just as an End, or the submit's outcome, is being sent.
        keepalive: Boolean(token && text && text.length < KEEPALIVE_CHARACTERS),
        signal: upload?.signal ?? AbortSignal.timeout(TIMEOUT_MS),
      });
      const streamed = upload && (await upload.read(response));
      if (streamed) return streamed;
      const value = response.status === 204 ? null : await response.json();
      if (response.ok) return { ok: true, value };
      if (response.status === 401) bearer?.drop(token);
      if (value.code === USER_CHANGED.code) cookieUser.changed.set(true);
      // An error with no code came from a proxy, and not from Codraft.
      return value.code ? forPerson(value) : UNREACHABLE;
    } catch (error) {
      return error instanceof NoToken ? refusal("unavailable", error.message) : UNREACHABLE;
    }
  }

  /** Tries once more with fresh credentials: a token expires, and a sign-in in another tab changes the CSRF token. */
  async function request<T>(
    method: Method,
    path: string,
    body?: unknown,
    headers = {},
    upload?: Upload<T>,
  ): Promise<Result<T>> {
    const result = await sendOnce<T>(method, path, body, headers, upload);
    const staleCredentials = bearer ? "unauthorized" : "forbidden";
    if (result.ok || result.code !== staleCredentials) return result;
    if (!bearer && method !== "GET") cachedMe = undefined;
    return sendOnce(method, path, body, headers, upload);
  }

  return {
    request,
    upload: (path, headers, upload) => request("POST", path, undefined, headers, upload),
    me,
    checkSignIn,
  };
}
