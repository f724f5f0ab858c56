// Which fields are marked, and what is announced. A highlight comes only from a write seen as it happens, so none
// returns after a reload. A pending mark comes from the journal, so it stays until Apply or Dismiss.

import { overlaps } from "../form/paths";
import type { Draft } from "../hosts/host";
import { createStore, type Unsubscribe } from "../store";
import type { Ledger, Outcome } from "./ledger";
import type { Change } from "./reconcile";

export type Mark = "applied" | "pending";

const HIGHLIGHT_MS = 4000;

export function labelsOf(changes: readonly Change[], state: Change["state"]): string {
  return changes.flatMap((change) => (change.state === state ? change.label : [])).join(", ");
}

function describe({ changes }: Outcome): string {
  const sentences = { applied: "AI help filled in", pending: "AI help has a suggestion for", undone: "Restored" };
  return Object.entries(sentences)
    .map(([state, opening]) => [opening, labelsOf(changes, state as Change["state"])])
    .flatMap(([opening, labels]) => (labels ? `${opening} ${labels}.` : []))
    .join(" ");
}

export class Marks {
  /** By slot name. */
  readonly marks = createStore<ReadonlyMap<string, Mark>>(new Map());
  readonly announcement = createStore("");
  /** Several agents may work on one draft, each through a ledger of its own. */
  private readonly byLedger = new Map<Ledger, Map<string, Mark>>();

  /** The mark of the slot that a field is, or lies in. */
  of(name: string): Mark | undefined {
    for (const [slot, mark] of this.marks.get()) if (name === slot || name.startsWith(`${slot}.`)) return mark;
    return undefined;
  }

  follow(ledger: Ledger, draft: Draft): Unsubscribe {
    let lit: string[] = [];
    let timer: ReturnType<typeof setTimeout> | undefined;
    const show = (highlighted = lit) => {
      lit = highlighted;
      const marks = new Map<string, Mark>(lit.map((name) => [name, "applied"]));
      for (const { changes, writing } of ledger.entries.get()) {
        for (const { name, state } of writing ?? changes) if (state === "pending") marks.set(name, "pending");
      }
      this.byLedger.set(ledger, marks);
      this.publish();
    };
    const stops = [
      ledger.entries.subscribe(() => show()),
      ledger.outcomes.subscribe((outcome) => {
        this.announcement.set(describe(outcome));
        const applied = outcome.changes.flatMap(({ name, state }) => (state === "applied" ? name : []));
        if (applied.length === 0) return show(lit.filter((name) => !outcome.changes.some((one) => one.name === name)));
        show(applied);
        clearTimeout(timer);
        timer = setTimeout(() => show([]), HIGHLIGHT_MS);
      }),
      draft.subscribe((event) => {
        if (event.type !== "edit" || !lit.some((name) => overlaps(name, event.name))) return;
        show(lit.filter((name) => !overlaps(name, event.name)));
      }),
    ];
    show();
    return () => {
      for (const stop of stops) stop();
      clearTimeout(timer);
      this.byLedger.delete(ledger);
      this.publish();
      this.announcement.set("");
    };
  }

  private publish(): void {
    const all = [...this.byLedger.values()].flatMap((marks) => [...marks]);
    this.marks.set(new Map([...all, ...all.filter(([, mark]) => mark === "pending")]));
  }
}
