// The bytes of the files in a composer. They are in this tab's memory only. They outlast a conversation, so that the
// next one can read them again, and go when the draft is reset.

import type { FormHost } from "../hosts/host";
import { createStore } from "../store";

/** What the person has dropped, pasted or picked. */
export interface Offered {
  file: File;
  isFolder?: boolean;
}

class HeldFiles {
  /** By the key of an attached file. Null while the browser is still handing the bytes over. */
  readonly bytes = new Map<string, Uint8Array<ArrayBuffer> | null>();
  /** What has been offered, until a conversation takes it. There is none while the dock opens, or AI help is off. */
  readonly offered = createStore<Offered[]>([]);

  constructor(host: FormHost) {
    host.draft.subscribe(({ type }) => {
      if (type !== "reset") return;
      this.bytes.clear();
      this.offered.set([]);
    });
  }

  offer(files: Offered[]): void {
    this.offered.set([...this.offered.get(), ...files]);
  }
}

const byHost = new WeakMap<FormHost, HeldFiles>();

/** Each assistant has a host of its own. */
export function heldFilesOf(host: FormHost): HeldFiles {
  const held = byHost.get(host) ?? new HeldFiles(host);
  byHost.set(host, held);
  return held;
}
