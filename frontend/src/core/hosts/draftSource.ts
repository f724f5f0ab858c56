// The host that a program writes for itself against the npm package, and the adapter that makes it a `Draft`.

import { getAt, nameOf, type Write } from "../form/paths";
import type { Identity } from "../generated/wire";
import type { Unsubscribe } from "../store";
import { type Decide, Draft, type DraftEvent, type Reading, type Written } from "./host";
import { RowTracker } from "./rowTracker";

export interface DraftSource {
  readonly identity: Identity;
  read(): Reading;
  /** Saves what is queued, and takes in what other tabs have saved. Never rejects. */
  flush(): Promise<void>;
  /**
   * Calls `decide` once, on the freshest values, and lands its writes in one revision with nothing in between.
   * Resolves once they are saved. It calls `declined` for each write that its form would not take, such as a choice
   * that a select does not offer. Any other write must read back exactly as it was given.
   */
  compareAndSet(id: string, decide: Decide, declined: (write: Write) => void): Promise<void>;
  subscribe(listener: (event: DraftEvent) => void): Unsubscribe;
}

export interface Host {
  draft: DraftSource;
  /** The names (see `nameOf`) of the fields that are focused or in IME composition. */
  focused(): string[];
  /** Those of `focused` that hold something like half a date, if the host can tell. */
  halfTyped?(): string[];
}

class SourceDraft extends Draft {
  readonly identity: Identity;
  private readonly rowTracker: RowTracker;
  private last: { given: Reading; reading: Reading } | undefined;

  constructor(private readonly source: DraftSource) {
    super();
    this.identity = source.identity;
    this.rowTracker = new RowTracker(source.identity);
  }

  override subscribe = (listener: (event: DraftEvent) => void): Unsubscribe =>
    this.source.subscribe((event) => {
      // Rows are followed best one change at a time.
      this.read();
      listener(event);
    });

  read = (): Reading => {
    const given = this.source.read();
    const rows = this.rowTracker.follow(given.fields);
    if (given !== this.last?.given || rows !== this.last.reading.rows) {
      this.last = { given, reading: { ...given, rows } };
    }
    return this.last.reading;
  };

  flush(): Promise<void> {
    return this.source.flush();
  }

  async write(id: string, decide: Decide): Promise<Written[]> {
    let writes: Write[] = [];
    const declined = new Set<string>();
    const plan: Decide = (current, repeated) => {
      writes = decide({ ...current, rows: this.rowTracker.follow(current.fields) }, repeated);
      return writes.map(({ path, value }) => ({ path, value }));
    };
    await this.source.compareAndSet(id, plan, ({ path }) => declined.add(nameOf(path)));
    return writes.map((write) => {
      const taken = !declined.has(nameOf(write.path));
      if (taken) this.rowTracker.noteWritten(write, write.value);
      return { write, taken, held: taken ? write.value : getAt(this.source.read().fields, write.path) };
    });
  }
}

const adapters = new WeakMap<DraftSource, Draft>();

/** The same `Draft` each time. */
export function asDraft(source: DraftSource): Draft {
  if (source instanceof Draft) return source;
  const adapter = adapters.get(source) ?? new SourceDraft(source);
  adapters.set(source, adapter);
  return adapter;
}
