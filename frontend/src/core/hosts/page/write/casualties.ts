// What the page has emptied in answer to a write, as it empties the region for another country. Each is filled again
// when its cause gets its old value back, as on Undo.

import { same } from "../../../form/canonical";
import { getAt, type Write } from "../../../form/paths";
import { isBlank, sameFilling } from "../../../form/values";
import type { Reading } from "../../host";

export class Casualties {
  /** Each of the two has the value from before the write. */
  private all: { cause: Write; lost: Write }[] = [];

  constructor(readonly epoch: string) {}

  note(causes: Write[], lost: Write[]): void {
    this.all.push(...causes.flatMap((cause) => lost.map((one) => ({ cause, lost: one }))));
  }

  /** What to fill again along with these writes. Whatever else they touch is forgotten. */
  take(writes: Write[], { fields }: Reading): Write[] {
    const writeTo = ({ path }: Write) => writes.find((write) => same(write.path, path));
    const due = this.all.filter(({ cause, lost }) => {
      const write = writeTo(cause);
      return write && sameFilling(write.value, cause.value) && !writeTo(lost) && isBlank(getAt(fields, lost.path));
    });
    this.all = this.all.filter(({ cause, lost }) => !writeTo(cause) && !writeTo(lost));
    return [...new Set(due.map(({ lost }) => lost))];
  }
}
