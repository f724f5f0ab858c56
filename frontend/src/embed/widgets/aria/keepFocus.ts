// A library takes the focus when its list opens, and again when it closes. The person may be typing elsewhere just
// then, and handing the focus back afterwards would lose their keys. So while a widget is worked, the page's scripts
// cannot move the focus. The person's own clicks and Tab still do.

let queue: Promise<unknown> = Promise.resolve();

function ignoreCalls<Name extends string>(prototype: Record<Name, () => void>, name: Name): () => void {
  const original = prototype[name];
  function guarded(this: Element, ...options: []): void {
    // The dock is in a shadow root, and goes on as usual.
    if (this.getRootNode() !== document) original.apply(this, options);
  }
  prototype[name] = guarded;
  return () => {
    if (prototype[name] === guarded) prototype[name] = original;
  };
}

/** Runs one piece of work at a time, since opening one list closes another. */
export function keepingFocus<T>(work: () => Promise<T>): Promise<T> {
  const run = async () => {
    const restorers = [ignoreCalls(HTMLElement.prototype, "focus"), ignoreCalls(HTMLInputElement.prototype, "select")];
    try {
      return await work();
    } finally {
      for (const restore of restorers) restore();
    }
  };
  const result = queue.then(run, run);
  queue = result;
  return result;
}
