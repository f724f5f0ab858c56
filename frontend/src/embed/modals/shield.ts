// Inside a modal, the dock's events would bubble to it: Escape would close it, and so would a click, which lies
// outside its box. A library that locks the page's scrolling would lock the dock's.

// Not `pointerdown`: Radix must see it reach the document, or it ignores the next press on its backdrop.
const POINTER_EVENTS = [
  "click",
  "dblclick",
  "mousedown",
  "mouseup",
  "pointerup",
  "touchstart",
  "touchmove",
  "touchend",
  "wheel",
];

export function shieldModal(host: HTMLElement, isModalOpen: () => boolean, signal: AbortSignal): void {
  const stop = (event: Event) => isModalOpen() && event.stopPropagation();
  for (const type of POINTER_EVENTS) host.addEventListener(type, stop, { signal, passive: true });

  const stopEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || !isModalOpen() || !event.composedPath().includes(host)) return;
    // A native dialog closes by default, and a library may listen on the document before the event gets to the dock.
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["keydown", "keyup"] as const) addEventListener(type, stopEscape, { signal, capture: true });
}
