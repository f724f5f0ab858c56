// The events of a person's mouse and keys. Libraries listen for different ones, so a gesture sends them all, in order.

const POLL_MS = 15;
/** Time for a framework to draw what an event has changed. */
export const RENDER_MS = 120;

/** A hidden tab runs its timers once a second at best, so there a message stands in for each. */
export async function pause(ms = 0): Promise<void> {
  if (!document.hidden) return new Promise((resolve) => setTimeout(resolve, ms));
  const end = performance.now() + ms;
  const { port1, port2 } = new MessageChannel();
  do {
    port2.postMessage(null);
    await new Promise((resolve) => {
      port1.onmessage = resolve;
    });
  } while (performance.now() < end);
  port1.close();
}

/** The first truthy result of `check`, or `undefined` once the time is up. It counts polls, so a busy page gets longer. */
export async function until<T>(check: () => T, timeoutMs = RENDER_MS): Promise<T | undefined> {
  for (let waitedMs = 0; ; waitedMs += POLL_MS) {
    const result = check();
    if (result) return result;
    if (waitedMs >= timeoutMs) return undefined;
    await pause(POLL_MS);
  }
}

function mouse(target: Element, ...types: string[]): void {
  const { x, y, width, height } = target.getBoundingClientRect();
  for (const type of types) {
    const Kind = type.startsWith("pointer") ? PointerEvent : MouseEvent;
    const buttons = Number(type.endsWith("down"));
    const bubbles = !/enter|leave/.test(type);
    const place = { clientX: x + width / 2, clientY: y + height / 2 };
    const pointer = { pointerType: "mouse", pointerId: 1, isPrimary: true, buttons, detail: 1, view: window };
    target.dispatchEvent(new Kind(type, { bubbles, cancelable: true, composed: true, ...place, ...pointer }));
  }
}

/** A `<button>` with no type would send its form, unless its library thinks to prevent that. */
function preventSubmit(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** The person may act between the press and its release. There is no click if that has made it unwanted. */
export async function press(target: Element, isStillWanted = () => true): Promise<void> {
  mouse(target, "pointerdown", "mousedown");
  await pause();
  if (!isStillWanted()) return;
  addEventListener("submit", preventSubmit, true);
  mouse(target, "pointerup", "mouseup", "click");
  removeEventListener("submit", preventSubmit, true);
  await pause();
}

/** For a button that may be drawn only while the pointer is over `frame`. False if there is none. */
export async function pressUnderPointer(
  frame: Element,
  selector: string,
  isStillWanted?: () => boolean,
): Promise<boolean> {
  const hovered = [frame, frame.parentElement ?? frame];
  for (const one of hovered) mouse(one, "mouseover", "mouseenter");
  await pause();
  const button = [...frame.querySelectorAll(selector)].at(-1);
  if (button) await press(button, isStillWanted);
  for (const one of hovered) mouse(one, "mouseout", "mouseleave");
  return button !== undefined;
}

/** Enter is left out, because pages submit on it. */
const KEY_CODES = { ArrowDown: 40, Backspace: 8, Escape: 27 };

export function pressKey(target: Element, key: keyof typeof KEY_CODES, altKey = false): void {
  const init = { key, code: key, keyCode: KEY_CODES[key], altKey, bubbles: true, cancelable: true, composed: true };
  for (const type of ["keydown", "keyup"]) target.dispatchEvent(new KeyboardEvent(type, init));
}

/** Tells an element that it has the focus, which really stays where the person has it. */
export function enter(target: Element): void {
  target.dispatchEvent(new FocusEvent("focus"));
  target.dispatchEvent(new FocusEvent("focusin", { bubbles: true }));
}
