// jQuery plug-ins, reached from their elements. A bundled jQuery has no global, and a page may have two of them.

/** The little of a jQuery object that the adapters use. */
export interface JQuery {
  0?: HTMLElement;
  on(events: string, listener: () => void): unknown;
  trigger(event: string | { type: string; params: unknown }): unknown;
}

/** What `$(element).data(name)` gives. jQuery 2 and 3 keep that on the element, under a key of their own. */
export function jQueryData<Data>(element: Element, name: string): Data | undefined {
  for (const [key, data] of Object.entries(element)) {
    if (key.startsWith("jQuery") && data?.[name]) return data[name];
  }
  const { jQuery } = window as { jQuery?: { data?(element: Element, name: string): Data | undefined } };
  return jQuery?.data?.(element, name);
}
