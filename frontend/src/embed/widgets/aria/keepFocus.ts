// A library takes the focus when its list opens, and again when it closes. The person may be typing elsewhere just
// then, and handing the focus back afterwards would lose their keys. So while a widget is worked, the page's scripts
// cannot move the focus, except in answer to the person.

/** Time for a page to answer a press by focusing something. */
const AFTER_PRESS_MS = 300;
const PRESSES = ["pointerdown", "click"];

let queue: Promise<unknown> = Promise.resolve();
let holders = 0;
let restorers: (() => void)[] = [];
let pressedAt = Number.NEGATIVE_INFINITY;

function notePress({ isTrusted, target }: Event): void {
  if (isTrusted && target instanceof Element && target.localName !== "codraft-dock") pressedAt = performance.now();
}

function isAllowed(element: Element): boolean {
  const answersKey = window.event instanceof KeyboardEvent && window.event.isTrusted;
  // The dock is in a shadow root, and goes on as usual.
  return answersKey || performance.now() - pressedAt < AFTER_PRESS_MS || element.getRootNode() !== document;
}

function ignoreCalls<Name extends string>(prototype: Record<Name, () => void>, name: Name): () => void {
  const original = prototype[name];
  function guarded(this: Element, ...options: []): void {
    if (holders === 0 || isAllowed(this)) original.apply(this, options);
  }
  prototype[name] = guarded;
  return () => {
    if (prototype[name] === guarded) prototype[name] = original;
  };
}

export async function holdingFocus<T>(work: () => Promise<T>): Promise<T> {
  if (holders++ === 0) {
    restorers = [ignoreCalls(HTMLElement.prototype, "focus"), ignoreCalls(HTMLInputElement.prototype, "select")];
    for (const type of PRESSES) addEventListener(type, notePress, true);
  }
  try {
    return await work();
  } finally {
    if (--holders === 0) {
      for (const restore of restorers) restore();
      for (const type of PRESSES) removeEventListener(type, notePress, true);
    }
  }
}

/** As `holdingFocus`, but one piece of work at a time, since opening one list closes another. */
export function keepingFocus<T>(work: () => Promise<T>): Promise<T> {
  const run = () => holdingFocus(work);
  const result = queue.then(run, run);
  queue = result;
  return result;
}
