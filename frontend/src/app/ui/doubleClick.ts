// A double click is one press. Its second click must not act on what the first has moved under the pointer, or emptied.

import type { MouseEvent } from "react";

/** A touch screen may not count its taps, so two that are this close are taken for a double tap. */
const DOUBLE_TAP = { ms: 400, px: 8 };

let last: { button: Element; at: number; x: number; y: number } | undefined;

/** For `onClickCapture` around many buttons. Quick presses of one button, such as Add, all count. */
export function ignoreSecondClickElsewhere(event: MouseEvent): void {
  const button = (event.target as Element).closest("button");
  // A `detail` of 0 is the keyboard's, or a script's.
  if (!button || event.detail === 0) return;
  const { timeStamp: at, clientX: x, clientY: y } = event;
  const isDoubleTap = last && at - last.at < DOUBLE_TAP.ms && Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP.px;
  if (last && last.button !== button && (event.detail > 1 || isDoubleTap)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    last = { button, at, x, y };
  }
}

/** For a dialog that has just opened or closed. The next click is dropped, if it is the second of a double click. */
export function ignoreRestOfDoubleClick(): void {
  const ignore = (event: UIEvent) => {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", ignore, { capture: true, once: true });
}
