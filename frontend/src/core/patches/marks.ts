// Which of a draft's fields are marked, and what is announced. `followLedger` keeps both up to date.

import { LIST_ITSELF } from "../form/paths";
import { createStore } from "../store";
import type { Ledger } from "./ledger";

export type Mark = "applied" | "pending";

/** A phrase, and the labels of its `{fields}`. */
export type Sentence = [english: string, labels: string[]];

export class Marks {
  /** By the name of the field, with rows by position. */
  readonly marks = createStore<ReadonlyMap<string, Mark>>(new Map());
  readonly announcement = createStore<Sentence[]>([]);
  /** Several agents may work on one draft, each through a ledger of its own. */
  private readonly byLedger = new Map<Ledger, [string, Mark][]>();

  /** `shownOn` gives the name under which the page can show a mark in a list. See `Controls.shownOn`. */
  constructor(readonly shownOn = (name: string) => name) {}

  /** The mark of a field, or of the field that it lies in. */
  of(name: string): Mark | undefined {
    for (const [marked, mark] of this.marks.get()) {
      if (marked === name + LIST_ITSELF || `${name}.`.startsWith(`${marked}.`)) return mark;
    }
    return undefined;
  }

  /** Replaces one ledger's marks. */
  setFor(ledger: Ledger, marks: [string, Mark][] | undefined): void {
    if (marks) this.byLedger.set(ledger, marks);
    else this.byLedger.delete(ledger);
    const all = [...this.byLedger.values()].flat();
    // A later pair replaces an earlier one, so a suggestion shows over a highlight.
    this.marks.set(new Map([...all, ...all.filter(([, mark]) => mark === "pending")]));
  }
}
