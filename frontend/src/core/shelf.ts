// JSON in Web Storage. Storage that is full, denied or damaged never throws: the page carries on from memory.

export interface Shelf {
  get<T>(key: string): T | undefined;
  /** `undefined` removes the key. */
  set(key: string, value: unknown): void;
  keys(prefix: string): string[];
}

/** `storage` is a function because merely naming `sessionStorage` throws where it is denied. */
export function createShelf(storage: () => Storage): Shelf {
  const unsaved = new Map<string, unknown>();
  const attempt = <T>(use: (storage: Storage) => T): T | undefined => {
    try {
      return use(storage());
    } catch {
      return undefined;
    }
  };
  return {
    get: (key) => unsaved.get(key) ?? attempt((storage) => JSON.parse(storage.getItem(key) ?? "")),
    set(key, value) {
      unsaved.set(key, value);
      const saved = value !== undefined && attempt((storage) => storage.setItem(key, JSON.stringify(value)) ?? true);
      // An outdated copy would be believed after a reload, which is worse than none.
      if (!saved) attempt((storage) => storage.removeItem(key));
      if (saved || value === undefined) unsaved.delete(key);
    },
    keys: (prefix) =>
      [...new Set([...unsaved.keys(), ...(attempt(Object.keys) ?? [])])].filter((key) => key.startsWith(prefix)),
  };
}

/** Lasts as long as this tab, through reloads. */
export const tabShelf = createShelf(() => sessionStorage);
/** Shared by every tab, and outlasts them. */
export const browserShelf = createShelf(() => localStorage);
