// A browser keeps storage by origin, which two Codrafts under two path prefixes share. So the dashboard, `embed.js` and
// `bridge.js` put their Codraft's prefix before every name. At the root there is none, and names are as they always
// were. An app that is built on the npm package sets no scope: its drafts are its own, whichever server it calls.

let scope = "";

/** Call it once, before anything is read or stored. */
export function scopeStorageTo(baseUrl: string): void {
  const prefix = new URL(baseUrl, "http://any").pathname.replace(/\/+$/, "");
  scope = prefix && `${prefix}:`;
}

/** The name under which the browser holds a key, a database or a channel. */
export function scoped(name: string): string {
  return scope + name;
}

/** The reverse of `scoped`. Undefined for a name that is outside the scope. */
export function unscoped(name: string): string | undefined {
  return name.startsWith(scope) ? name.slice(scope.length) : undefined;
}
