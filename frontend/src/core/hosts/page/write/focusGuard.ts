// Widgets and new rows like to take the focus. While a write runs, this keeps the person's focus, caret and scroll
// position, and sends their keystrokes where they meant them to go. Where the person moves the focus, it stays.

import { borrowedFocus } from "../borrowedFocus";

function focusedElement(): Element | null {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** Notes the focus and the caret. The function returned brings them back. */
function noteFocus(): () => void {
  const element = focusedElement();
  const selection = getSelection();
  const isEditor = element instanceof HTMLElement && element.isContentEditable;
  const range = isEditor && selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined;
  return () => {
    const thief = focusedElement();
    if (thief === element) return;
    // A box keeps its own caret while it has no focus.
    if (element instanceof HTMLElement && element !== document.body) element.focus({ preventScroll: true });
    if (focusedElement() === thief && thief instanceof HTMLElement) thief.blur();
    if (range)
      selection?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  };
}

function noteScroll(from: Element): () => void {
  const positions: [Element, number, number][] = [];
  for (let one: Element | null = from; one; one = one.parentElement)
    positions.push([one, one.scrollLeft, one.scrollTop]);
  return () => {
    for (const [element, left, top] of positions) {
      const hasMoved = element.scrollLeft !== left || element.scrollTop !== top;
      if (hasMoved) element.scrollTo({ left, top, behavior: "instant" });
    }
  };
}

export class FocusGuard {
  private giveBack = noteFocus();
  private isStolen = false;
  /** The person has pressed a pointer or Tab, so the focus that moves next is their doing. */
  private isPersonMoving = false;
  private hasPersonScrolled = false;
  /** A widget is at work, and may need the focus until it has done. */
  private isLent = false;
  private isRestoring = false;

  /** `isThief` says whether an element that gets the focus with no gesture has got it from the write. */
  constructor(
    signal: AbortSignal,
    private readonly isThief: (element: Element) => boolean,
  ) {
    const options = { signal, capture: true };
    addEventListener("focusin", this.onFocus, options);
    addEventListener("pointerdown", this.onPointer, options);
    for (const type of ["keydown", "beforeinput", "paste"]) addEventListener(type, this.onTyping, options);
    for (const type of ["wheel", "touchmove"]) addEventListener(type, this.onScroll, { ...options, passive: true });
    addEventListener("input", () => this.note(), options);
  }

  /** Lets `work` use the focus, and then puts everything back. `near` is where it may scroll to. */
  async lend(near: Element, work: () => Promise<unknown>): Promise<void> {
    this.note();
    const scrollBack = noteScroll(near);
    const before = focusedElement();
    this.isPersonMoving = false;
    this.hasPersonScrolled = false;
    this.isLent = true;
    const working = work();
    // No event tells of focus that goes into a frame, and keystrokes there cannot be turned back.
    const takeFromFrame = () => {
      const now = focusedElement();
      if (now instanceof HTMLIFrameElement && now !== before && !this.isPersonMoving) this.restore();
    };
    takeFromFrame();
    await working;
    takeFromFrame();
    this.isLent = false;
    if (this.isStolen || (focusedElement() === document.body && !this.isPersonMoving)) this.restore();
    if (!this.hasPersonScrolled) scrollBack();
  }

  private note(): void {
    const isLost = this.isLent && focusedElement() === document.body;
    if (!this.isStolen && !isLost) this.giveBack = noteFocus();
  }

  private restore(): void {
    this.isRestoring = true;
    this.giveBack();
    this.isRestoring = false;
    this.isStolen = false;
  }

  private onFocus = (event: Event): void => {
    const { target, isTrusted } = event;
    if (!isTrusted || this.isRestoring || !(target instanceof Element)) return;
    this.isStolen = !this.isPersonMoving && this.isThief(target);
    if (this.isStolen) borrowedFocus.add(event);
    this.isPersonMoving = false;
    this.note();
    if (this.isStolen && !this.isLent) queueMicrotask(() => this.isStolen && this.restore());
  };

  private onPointer = ({ isTrusted }: Event): void => {
    if (!isTrusted) return;
    this.isStolen = false;
    this.isPersonMoving = true;
    this.hasPersonScrolled = true;
  };

  private onScroll = (): void => {
    this.hasPersonScrolled = true;
  };

  /** A browser gives a key's text to whatever has the focus once the key's event has passed. */
  private onTyping = (event: Event): void => {
    if (!event.isTrusted) return;
    if (this.isStolen) {
      event.stopImmediatePropagation();
      this.restore();
    } else if (this.isLent && focusedElement() === document.body && !this.isPersonMoving) this.restore();
    this.isPersonMoving = event instanceof KeyboardEvent && event.key === "Tab";
  };
}
