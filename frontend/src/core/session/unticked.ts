// The fields of one draft that the person has unticked. An untick belongs to the draft, not to a conversation or a tab:
// it holds in every tab at once, until the person ticks the field again or the draft is emptied.
//
// A page's own form is another draft in each tab, and a tab hears late of a stored draft's reset. So each draft, named
// by its epoch, keeps its own copy of the unticks, and a field is unticked while any copy names it. Only the person's
// tick changes another draft's copy.

import { same } from "../form/canonical";
import type { Draft, DraftEvent, Reading } from "../hosts/host";
import { identityKey } from "../ids";
import { createSignal, type Store, type Unsubscribe } from "../store";
import { browserStorage } from "../webStorage";

/** A tab that is closed leaves its copy behind. */
const MAX_COPIES = 32;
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
  /** The person has ticked or unticked something in this tab. */
  readonly chosen = createSignal();
  /** A copy's key is this and its draft's epoch. */
  private readonly copyPrefix: string;
  private readonly keptKey: string;
  private readonly changed = createSignal();
  private names: string[] = [];
  /** The draft as it last was while something was unticked. */
  private lastReading: Reading | undefined;

  constructor(private readonly draft: Draft) {
    const key = `codraft:unticked:${identityKey(draft.identity)}`;
    this.copyPrefix = `${key}:epoch:`;
    this.keptKey = `${key}:kept`;
  }

  /** Reads storage each time, because the news of another tab's untick may not have come yet. */
  get = (): string[] => {
    const stored = [...new Set(this.copyKeys().flatMap(storedList))].sort();
    if (!same(stored, this.names)) this.names = stored;
    return this.names;
  };

  subscribe = this.changed.subscribe;

  set(names: string[]): void {
    const stillUnticked = (name: string) => names.includes(name);
    for (const key of this.copyKeys()) storeList(key, storedList(key).filter(stillUnticked));
    this.keepOwnCopy(names);
    this.chosen.emit();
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
    // Only the copy that has changed is taken in. The others may still name a field that has just been ticked.
    const onStorage = ({ key }: StorageEvent) => {
      if (!key?.startsWith(this.copyPrefix)) return;
      this.keepOwnCopy([...storedList(this.copyPrefix + this.draft.read().epoch), ...storedList(key)]);
    };
    addEventListener("storage", onStorage);
    const unsubscribe = this.draft.subscribe((event) => this.followDraft(event));
    void this.draft.flush().then(() => this.keepOwnCopy(this.get()));
    return () => {
      removeEventListener("storage", onStorage);
      unsubscribe();
    };
  }

  private copyKeys(): string[] {
    return browserStorage.keys(this.copyPrefix);
  }

  private keepOwnCopy(names: string[]): void {
    this.lastReading = names.length > 0 ? this.draft.read() : undefined;
    if (this.lastReading) {
      const ownKey = this.copyPrefix + this.lastReading.epoch;
      storeList(ownKey, [...new Set(names)]);
      const others = this.copyKeys().filter((key) => key !== ownKey);
      for (const key of others.slice(MAX_COPIES)) storeList(key, []);
    }
    this.changed.emit();
  }

  private followDraft({ type }: DraftEvent): void {
    const before = this.lastReading;
    if (!before) return;
    const now = this.draft.read();
    this.lastReading = now;
    if (now.epoch === before.epoch) return;
    const names = this.get();
    storeList(this.copyPrefix + before.epoch, []);
    // A page's own form keeps its values when it is sent, and the site may well show them again.
    const wasEmptied = type === "reset" && !same(before.fields, now.fields);
    this.keepOwnCopy(wasEmptied ? this.get() : names);
  }
}

const byDraft = new WeakMap<Draft, Unticked>();

export function untickedOf(draft: Draft): Unticked {
  const unticked = byDraft.get(draft) ?? new Unticked(draft);
  byDraft.set(draft, unticked);
  return unticked;
}
