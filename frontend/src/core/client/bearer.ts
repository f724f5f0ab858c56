// A client's bearer token: kept until it is turned down, and only ever one user's. A token that names somebody else
// is never sent, so nothing that one person began can go on under another's name.

import { waitAtMost } from "../timeout";
import { phrase } from "../words/words";

/** Gives null while nobody is signed in. */
export type TokenSource = () => string | null | undefined | Promise<string | null | undefined>;

export interface Bearer {
  /** Rejects with `NoToken`. Callers at the same time share one request for a token. */
  get(): Promise<string>;
  /** Forgets a token that the server refused. A newer one, fetched meanwhile, is kept. */
  drop(token: string | undefined): void;
}

/** The site gave no usable token. The message is for the person, and `cause` for the developer. */
export class NoToken extends Error {}

const TOKEN_TIMEOUT_MS = 15_000;

/** What a JWT says. Only the server can tell whether that is true. */
function claimsOf(token: string): { sub?: unknown; iss?: unknown } {
  const claims = /^[\w-]+\.([\w-]+)\.[\w-]+$/.exec(token)?.[1];
  if (!claims) throw new Error("What was given as a token is not a JWT.");
  const base64 = claims.replaceAll("-", "+").replaceAll("_", "/");
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  return JSON.parse(new TextDecoder().decode(bytes));
}

/** Whom a token names. */
export interface TokenUser {
  name: string;
  /** The token has an `iss`, which may be the name of one of the server's sites. */
  hasIssuer: boolean;
  /** Tells users apart. Two issuers' users of one name are different people. */
  key: string;
}

function userOf(token: string): TokenUser {
  const { sub, iss } = claimsOf(token);
  const name = String(sub);
  const hasIssuer = iss !== undefined;
  return { name, hasIssuer, key: hasIssuer ? JSON.stringify([iss, name]) : name };
}

export async function signIn(source: TokenSource): Promise<{ token: string; user: TokenUser }> {
  try {
    const token = (await waitAtMost(TOKEN_TIMEOUT_MS, source()))?.trim();
    if (token === undefined) throw new Error("No token was given in time.");
    return { token, user: userOf(token) };
  } catch (cause) {
    throw new NoToken(phrase("This site could not sign you in to AI help."), { cause });
  }
}

export function createBearer(source: TokenSource): Bearer {
  let owner: string | undefined;
  let held: string | undefined;
  let asking: Promise<string> | undefined;

  async function ask(): Promise<string> {
    const { token, user } = await signIn(source);
    owner ??= user.key;
    if (user.key !== owner) throw new NoToken("Somebody else has signed in. Reload the page.");
    held = token;
    return token;
  }

  return {
    async get() {
      if (held) return held;
      asking ??= ask().finally(() => {
        asking = undefined;
      });
      return asking;
    },
    drop(token) {
      if (held === token) held = undefined;
    },
  };
}
