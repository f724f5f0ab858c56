// What this browser remembers: the theme, the layouts and the last user. Storage may be denied, full or edited by hand: a preference is then
// forgotten, and nothing else goes wrong.

import { scoped } from "../../core/storageScope";

export function recall(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(scoped(`codraft:${key}`)) ?? "null");
  } catch {
    return null;
  }
}

export function remember(key: string, value: unknown): void {
  try {
    localStorage.setItem(scoped(`codraft:${key}`), JSON.stringify(value));
  } catch {
    // The choice still holds until the page is closed.
  }
}

export function onChangeInOtherTab(key: string, listener: () => void): () => void {
  const hear = (event: StorageEvent) => event.key === scoped(`codraft:${key}`) && listener();
  addEventListener("storage", hear);
  return () => removeEventListener("storage", hear);
}
