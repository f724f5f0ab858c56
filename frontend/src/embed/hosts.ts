// Codraft's own elements, on a page that morphs, replaces or caches its body without knowing of them.

export const DIALOG = "dialog, [role=dialog], [role=alertdialog]";

/** False for a change of text alone, such as a counter of characters makes on each keystroke. */
export function changesElements({ attributeName, addedNodes, removedNodes }: MutationRecord): boolean {
  return Boolean(attributeName) || [...addedNodes, ...removedNodes].some((node) => node instanceof Element);
}

/** A copy of a page, such as Turbo and htmx keep for Back, has the hosts but not their shadow roots. */
export function removeDeadCopies(within: ParentNode, tag: string): void {
  for (const host of within.querySelectorAll(tag)) if (!host.shadowRoot) host.remove();
}

/** Keeps the dock's host on the page until the function returned is called. */
export function keepOnPage(host: HTMLElement): () => void {
  const putBack = () => {
    if (host.isConnected) return;
    removeDeadCopies(document, host.localName);
    document.body?.append(host);
  };
  const changes = new MutationObserver(putBack);
  changes.observe(document, { subtree: true, childList: true });
  putBack();
  return () => changes.disconnect();
}
