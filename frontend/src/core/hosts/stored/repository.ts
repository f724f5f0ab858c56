// Drafts in IndexedDB. A record is only ever replaced whole, inside the transaction that read it, so no other tab can
// write in between.

import { type IDBPDatabase, openDB } from "idb";
import type { Fields } from "../../form/paths";
import type { RowIds } from "../../form/rows";
import { scoped } from "../../storageScope";
import type { Unsubscribe } from "../../store";

export interface Content {
  fields: Fields;
  /** Missing in a record of the first version, whose rows have their positions as ids. */
  rows?: RowIds;
  extras: Fields;
  epoch: string;
  /** The ids of the latest calls of `write`, so that a second tab does not make one again. */
  landed: string[];
}

export interface DraftRecord extends Content {
  revision: number;
}

export interface Repository {
  /** Stores what `replace` makes of the stored record; nothing, if it returns nothing. Rejects when storage fails. */
  swap(key: string, replace: (stored: DraftRecord | undefined) => DraftRecord | undefined): Promise<void>;
  /** Hears that another tab has replaced this record. */
  watch(key: string, listener: () => void): Unsubscribe;
}

const STORE = "drafts";
const DATABASE = "codraft";

function open(name: string): Promise<IDBPDatabase> {
  return openDB(name, 1, { upgrade: (created) => void created.createObjectStore(STORE) });
}

/** The key of every draft in this browser, whoever's it is. Rejects when storage fails. */
export async function storedDraftKeys(): Promise<string[]> {
  const database = await open(scoped(DATABASE));
  try {
    return (await database.getAllKeys(STORE)).map(String);
  } finally {
    database.close();
  }
}

export function indexedDbRepository(name = scoped(DATABASE)): Repository {
  const channel = new BroadcastChannel(`${name}:${STORE}`);
  let database: Promise<IDBPDatabase> | undefined;
  return {
    async swap(key, replace) {
      try {
        database ??= open(name);
        const { store, done } = (await database).transaction(STORE, "readwrite");
        const write = async () => {
          const record = replace(await store.get(key));
          return record && store.put(record, key);
        };
        const [written] = await Promise.all([write(), done]);
        if (written) channel.postMessage(key);
      } catch (error) {
        // The browser closes a connection when site data is cleared, so the next save opens a new one.
        database?.then((opened) => opened.close()).catch(() => {});
        database = undefined;
        throw error;
      }
    },
    watch(key, listener) {
      const hear = (event: MessageEvent) => event.data === key && listener();
      channel.addEventListener("message", hear);
      return () => channel.removeEventListener("message", hear);
    },
  };
}
