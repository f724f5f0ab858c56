// The address bar is the only record of which page is open.

import { type ComponentProps, type MouseEvent, useSyncExternalStore } from "react";

export interface PageProps {
  params: Record<string, string>;
}

function subscribe(notify: () => void): () => void {
  addEventListener("popstate", notify);
  return () => removeEventListener("popstate", notify);
}

export function usePath(): string {
  return useSyncExternalStore(subscribe, () => location.pathname);
}

export function navigate(path: string): void {
  if (path === location.pathname) return;
  history.pushState(null, "", path);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** The values of the pattern's `:name` segments, or null when the path is another one. */
export function matchPath(pattern: string, path: string): PageProps["params"] | null {
  const wanted = pattern.split("/").filter(Boolean);
  const given = path.split("/").filter(Boolean);
  if (wanted.length !== given.length) return null;
  const params: PageProps["params"] = {};
  for (const [index, segment] of given.entries()) {
    const expected = wanted[index];
    if (expected?.startsWith(":")) params[expected.slice(1)] = decodeURIComponent(segment);
    else if (expected !== segment) return null;
  }
  return params;
}

export function Link({ href, ...props }: ComponentProps<"a"> & { href: string }) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(href);
  }
  return <a {...props} href={href} onClick={follow} />;
}
