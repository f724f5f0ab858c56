import { useSyncExternalStore } from "react";
import type { Store } from "../core";

/** A store's value, such as `client.settings`, `client.connection` or `draft.status`. */
export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}

/** A part of a store's value. The component renders again only when that part is another. */
export function useSelection<T, Part>(store: Store<T>, select: (value: T) => Part): Part {
  return useSyncExternalStore(store.subscribe, () => select(store.get()));
}
