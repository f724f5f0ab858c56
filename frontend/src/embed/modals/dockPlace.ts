// An element that is taken off the page, even for a moment, loses its focus and its scroll position, and a popover
// closes. This moves the dock without that showing, and mends it when the page has done the moving.

export function dockPlace(host: HTMLElement, edge: HTMLElement, signal: AbortSignal) {
  const shadow = edge.getRootNode() as ShadowRoot;
  const scrollTops = new Map<Element, number>();
  let focused = shadow.activeElement;

  const noteScroll = ({ target }: Event) => target instanceof Element && scrollTops.set(target, target.scrollTop);
  const noteFocus = () => {
    focused = shadow.activeElement;
  };
  edge.addEventListener("scroll", noteScroll, { signal, capture: true });
  edge.addEventListener("focusin", noteFocus, { signal });
  // Later, because a removal may cause this event too, and by then the dock has been put back.
  edge.addEventListener("focusout", () => setTimeout(noteFocus), { signal });

  /** Shows the dock in `parent`, above whatever has entered the top layer before. */
  function showIn(parent: Element): void {
    if (host.parentNode !== parent) parent.append(host);
    if (edge.matches(":popover-open")) return;
    edge.showPopover();
    for (const [element, top] of scrollTops) element.scrollTop = top;
    if (focused instanceof HTMLElement && document.activeElement === document.body)
      focused.focus({ preventScroll: true });
  }

  function hide(): void {
    if (edge.matches(":popover-open")) edge.hidePopover();
    if (host.parentNode !== document.body) document.body.append(host);
  }

  return { showIn, hide };
}
