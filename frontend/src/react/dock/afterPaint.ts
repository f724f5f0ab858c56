// A patch is about its field, so the field is painted first, and the dock's account of it a frame later.

import type { Store } from "../../core";
import { createSignal, unsubscribeAll } from "../../core/store";

const painted = createSignal();
const views = new WeakMap<object, unknown>();
let awaited = false;

function awaitPaint(): void {
  if (awaited) return;
  awaited = true;
  requestAnimationFrame(() =>
    setTimeout(() => {
      awaited = false;
      painted.emit();
    }),
  );
}

/** The same store, which wakes React only after the next paint. A render for any other cause reads it as it is now. */
export function afterPaint<T>(store: Store<T>): Store<T> {
  if (!views.has(store)) {
    const subscribe = (listener: () => void) =>
      unsubscribeAll(store.subscribe(awaitPaint), painted.subscribe(listener));
    views.set(store, { get: store.get, subscribe });
  }
  return views.get(store) as Store<T>;
}
