/** The `focusin` events that a widget or a new row caused during a write. That focus is about to be given back. */
export const borrowedFocus = new WeakSet<Event>();
