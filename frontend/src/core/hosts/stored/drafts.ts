// One handle for each identity, kept for the life of the page, so that a draft outlives the view that shows it.

import type { Fields } from "../../form/paths";
import type { Identity } from "../../generated/wire";
import { identityKey } from "../../ids";
import { tabStorage } from "../../webStorage";
import { DraftHandle } from "./handle";
import { indexedDbRepository, type Repository } from "./repository";

export interface Drafts {
  /** `initial` is the empty form: what a new draft holds, and what `clear` returns to. */
  open(identity: Identity, initial: Fields): DraftHandle;
  /** Saves every draft now. False if some value is then still only in this tab's memory. */
  saveAll(): Promise<boolean>;
}

export function createDrafts(repository: Repository = indexedDbRepository()): Drafts {
  const handles = new Map<string, DraftHandle>();
  const rescue = () => {
    for (const handle of handles.values()) handle.rescue();
  };
  addEventListener("pagehide", rescue);
  document.addEventListener("visibilitychange", rescue);
  return {
    open(identity, initial) {
      const key = identityKey(identity);
      const handle = handles.get(key) ?? new DraftHandle(identity, initial, repository, tabStorage);
      handles.set(key, handle);
      return handle;
    },
    async saveAll() {
      const all = [...handles.values()];
      await Promise.all(all.map((handle) => handle.flush()));
      return !all.some((handle) => handle.hasValuesOnlyInMemory());
    },
  };
}
