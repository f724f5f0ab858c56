// The dashboard may be served under a path, such as `/codraft`. Its code writes paths without that prefix. wouter's
// `Link` and the client add it by themselves, and everything else goes through here.

import { navigate as navigateBrowser } from "wouter/use-browser-location";

/** The path of `--public-url`, with no last slash, which the server writes into the page. Empty at the root. */
export const PREFIX = globalThis.document?.querySelector<HTMLMetaElement>("meta[name=codraft-prefix]")?.content ?? "";

/** For an `href`, a `src` or `location`: `/tasks` becomes `/codraft/tasks`. */
export function withPrefix(path: string): string {
  return PREFIX + path;
}

/** An address bar's path as the routes name it. One that is outside the prefix stays as it is. */
export function withoutPrefix(pathname: string): string {
  return `${pathname}/`.startsWith(`${PREFIX}/`) ? pathname.slice(PREFIX.length) || "/" : pathname;
}

export function currentPath(): string {
  return withoutPrefix(location.pathname);
}

export function navigate(path: string, options?: { replace?: boolean }): void {
  navigateBrowser(withPrefix(path), options);
}

/** On its own port the server also answers without the prefix, as it must for a proxy that strips it. */
export function moveUnderPrefix(): void {
  const pathname = withPrefix(currentPath());
  if (pathname !== location.pathname) history.replaceState(null, "", pathname + location.search + location.hash);
}
