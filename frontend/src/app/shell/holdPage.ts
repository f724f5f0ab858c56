// A page that shows something which leaving would lose holds itself on the screen. The person can still leave it.
// An agent cannot take them away.

import { useLayoutEffect } from "react";

let holds = 0;

export function isPageHeld(): boolean {
  return holds > 0;
}

export function useHoldPage(isHeld: boolean): void {
  useLayoutEffect(() => {
    if (!isHeld) return;
    holds += 1;
    return () => {
      holds -= 1;
    };
  }, [isHeld]);
}
