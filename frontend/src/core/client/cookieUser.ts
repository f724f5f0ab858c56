// A browser's tabs share one cookie, and a sign-in in any of them replaces it. So a client that signs in by cookie names
// its user in every request, and the server refuses it once the cookie is somebody else's.

import { createStore } from "../store";

export class CookieUser {
  /** True for good, once the server has said that the cookie is another user's. */
  readonly changed = createStore(false);
  /** The user's name, spelled so that it fits a header and a socket's subprotocol. Undefined until it is known. */
  encodedName: string | undefined;

  /** Only the first call counts. */
  pin(name: string): void {
    this.encodedName ??= encodeURIComponent(name.toWellFormed()).replaceAll("(", "%28").replaceAll(")", "%29");
  }
}
