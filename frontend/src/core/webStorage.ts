// JSON values in Web Storage. Storage that is full, denied or damaged never throws: the page carries on from memory.

import { scoped, unscoped } from "./storageScope";

export interface JsonStorage {
  get<T>(key: string): T | undefined;
  /** `undefined` removes the key. */
  set(key: string, value: unknown): void;
  keys(prefix: string): string[];
  /** Hears the key of each value that another tab sets or removes. */
  watch?(listener: (key: string) => void): () => void;
}

/** `open` is a function because merely naming `sessionStorage` throws where storage is denied. */
export function createJsonStorage(open: () => Storage): JsonStorage {
  /** The values that the browser would not store. */
  const inMemory = new Map<string, unknown>();

  function attempt<T>(use: (storage: Storage) => T): T | undefined {
    try {
      return use(open());
    } catch {
      return undefined;
    }
  }

  function remove(key: string): void {
    inMemory.delete(key);
    attempt((storage) => storage.removeItem(scoped(key)));
  }

  function save(key: string, value: unknown): void {
    try {
      open().setItem(scoped(key), JSON.stringify(value));
      inMemory.delete(key);
    } catch {
      // An outdated copy would be believed after a reload, which is worse than none.
      remove(key);
      inMemory.set(key, value);
    }
  }

  return {
    get: (key) => inMemory.get(key) ?? attempt((storage) => JSON.parse(storage.getItem(scoped(key)) ?? "")),
    set: (key, value) => (value === undefined ? remove(key) : save(key, value)),
    keys(prefix) {
      const stored = (attempt(Object.keys) ?? []).flatMap((name) => unscoped(name) ?? []);
      const all = new Set([...inMemory.keys(), ...stored]);
      return [...all].filter((key) => key.startsWith(prefix));
    },
    watch(listener) {
      const hear = (event: StorageEvent) => {
        const key = unscoped(event.key ?? "");
        if (key) listener(key);
      };
      // There is no window on a server.
      globalThis.addEventListener?.("storage", hear);
      return () => globalThis.removeEventListener?.("storage", hear);
    },
  };
}

/** Lasts as long as this tab, through reloads. */
export const tabStorage = createJsonStorage(() => sessionStorage);
/** Shared by every tab, and outlasts them. */
export const browserStorage = createJsonStorage(() => localStorage);
