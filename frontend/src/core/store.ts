// A value that can be watched. Listeners are told synchronously, and only of a real change.

export type Unsubscribe = () => void;

/** Its two functions are what React's `useSyncExternalStore` takes. */
export interface Store<T> {
  get(): T;
  subscribe(listener: () => void): Unsubscribe;
}

export interface WritableStore<T> extends Store<T> {
  set(value: T): void;
}

/** An event that can be listened to. Unlike a store, it keeps no value. */
export function createSignal<T = void>() {
  const listeners = new Set<(event: T) => void>();
  return {
    emit(event: T): void {
      for (const listener of [...listeners]) listener(event);
    },
    subscribe(listener: (event: T) => void): Unsubscribe {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

export function createStore<T>(initial: T): WritableStore<T> {
  const changed = createSignal();
  let value = initial;
  return {
    get: () => value,
    subscribe: changed.subscribe,
    set(next) {
      if (Object.is(next, value)) return;
      value = next;
      changed.emit();
    },
  };
}

/** One function that ends all of these subscriptions. */
export function unsubscribeAll(...subscriptions: Unsubscribe[]): Unsubscribe {
  return () => {
    for (const unsubscribe of subscriptions) unsubscribe();
  };
}

/** Runs jobs one at a time, in order. A job that fails does not hold up the next. */
export function createQueue() {
  let last: Promise<unknown> = Promise.resolve();
  return <T>(job: () => Promise<T> | T): Promise<T> => {
    const result = last.then(job);
    last = result.catch(() => {});
    return result;
  };
}
