// JSON values in Web Storage. Storage that is full, denied or damaged never throws: the page carries on from memory.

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
    attempt((storage) => storage.removeItem(key));
  }

  function save(key: string, value: unknown): void {
    try {
      open().setItem(key, JSON.stringify(value));
      inMemory.delete(key);
    } catch {
      // An outdated copy would be believed after a reload, which is worse than none.
      remove(key);
      inMemory.set(key, value);
    }
  }

  return {
    get: (key) => inMemory.get(key) ?? attempt((storage) => JSON.parse(storage.getItem(key) ?? "")),
    set: (key, value) => (value === undefined ? remove(key) : save(key, value)),
    keys(prefix) {
      const all = new Set([...inMemory.keys(), ...(attempt(Object.keys) ?? [])]);
      return [...all].filter((key) => key.startsWith(prefix));
    },
    watch(listener) {
      const hear = ({ key }: StorageEvent) => key && listener(key);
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
