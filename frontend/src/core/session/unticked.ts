// The fields of one draft that the person has unticked. An untick belongs to the draft, not to a conversation or a tab:
// it holds in every tab at once, until the person ticks the field again or the draft is emptied.

import { same } from "../form/canonical";
import type { Draft, Reading } from "../hosts/host";
import { identityKey } from "../ids";
import { createSignal, type Store, type Unsubscribe } from "../store";
import { browserStorage } from "../webStorage";

const MAX_EPOCHS = 32;
const MAX_KEPT = 200;

type Kept = [id: string, names: string[]];

function storedList<T = string>(key: string): T[] {
  const stored = browserStorage.get(key);
  return Array.isArray(stored) ? stored : [];
}

function storeList(key: string, list: unknown[]): void {
  browserStorage.set(key, list.length > 0 ? list : undefined);
}

export class Unticked implements Store<string[]> {
  private readonly key: string;
  /** A page's own form is another draft in each tab. This has the epoch of each draft that relies on the unticks. */
  private readonly epochsKey: string;
  private readonly keptKey: string;
  private readonly changed = createSignal();
  private names: string[] = [];
  /** The draft as it last was while something was unticked. */
  private last: Reading | undefined;

  constructor(private readonly draft: Draft) {
    this.key = `codraft:unticked:${identityKey(draft.identity)}`;
    this.epochsKey = `${this.key}:epochs`;
    this.keptKey = `${this.key}:kept`;
  }

  /** Reads storage each time, because the news of another tab's untick may not have come yet. */
  get = (): string[] => {
    const stored = storedList(this.key);
    if (!same(stored, this.names)) this.names = stored;
    return this.names;
  };

  subscribe = this.changed.subscribe;

  set(names: string[]): void {
    storeList(this.key, [...new Set(names)]);
    if (names.length === 0) storeList(this.epochsKey, []);
    this.onChange();
  }

  /** The draft's values have been stored under this id. Its unticks wait for them to be opened again. */
  keepFor(id: string): void {
    const others = storedList<Kept>(this.keptKey).filter(([other]) => other !== id);
    const own = this.get().length > 0 ? [[id, this.get()]] : [];
    storeList(this.keptKey, [...others, ...own].slice(-MAX_KEPT));
  }

  restoreFor(id: string): void {
    const [, names = []] = storedList<Kept>(this.keptKey).find(([other]) => other === id) ?? [];
    this.set([...this.get(), ...names]);
  }

  /** Follows the draft and the other tabs, until the function returned is called. */
  watch(): Unsubscribe {
    const onStorage = ({ key }: StorageEvent) => key === this.key && this.onChange();
    addEventListener("storage", onStorage);
    const unsubscribe = this.draft.subscribe(({ type }) => {
      if (type === "reset") this.onReset();
      else if (this.last) this.last = this.draft.read();
    });
    void this.draft.flush().then(() => this.onChange());
    return () => {
      removeEventListener("storage", onStorage);
      unsubscribe();
    };
  }

  private onChange(): void {
    this.last = this.get().length > 0 ? this.draft.read() : undefined;
    const epochs = storedList(this.epochsKey);
    if (this.last && !epochs.includes(this.last.epoch)) {
      storeList(this.epochsKey, [...epochs, this.last.epoch].slice(-MAX_EPOCHS));
    }
    this.changed.emit();
  }

  private onReset(): void {
    const { last } = this;
    if (!last) return;
    const others = storedList(this.epochsKey).filter((epoch) => epoch !== last.epoch);
    storeList(this.epochsKey, others);
    // A page's own form keeps its values when it is sent, and the site may well show them again.
    const wasEmptied = !same(last.fields, this.draft.read().fields);
    if (wasEmptied && others.length === 0) this.set([]);
    else this.onChange();
  }
}

const byDraft = new WeakMap<Draft, Unticked>();

export function untickedOf(draft: Draft): Unticked {
  const unticked = byDraft.get(draft) ?? new Unticked(draft);
  byDraft.set(draft, unticked);
  return unticked;
}
