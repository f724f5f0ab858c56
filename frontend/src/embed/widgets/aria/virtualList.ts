// A long list may draw only the rows that are in view.

import { until } from "./gestures";
import { optionsIn } from "./markup";

/** A list whose rows fill less than this share of its scrolling height has rows that are not drawn. */
const DRAWN_SHARE = 0.9;

function scrollerOf(list: Element | undefined, layer: Element | undefined): Element | undefined {
  const options = optionsIn(list);
  for (let one = options[0]?.parentElement; one && layer?.contains(one); one = one.parentElement) {
    if (one.scrollHeight <= one.clientHeight || getComputedStyle(one).overflowY === "visible") continue;
    const drawnHeight = (options.at(-1)?.offsetTop ?? 0) - (options[0]?.offsetTop ?? 0);
    return drawnHeight + (options[0]?.offsetHeight ?? 0) < one.scrollHeight * DRAWN_SHARE ? one : undefined;
  }
  return undefined;
}

/**
 * Calls `look` at each screenful of such a list, from the top, until it gives true. Of any other list, never.
 * The result says whether the end of the list was reached.
 */
export async function scrollThrough(
  { list, layer }: { list: Element | undefined; layer: Element | undefined },
  mostScreens: number,
  look: () => unknown,
): Promise<boolean> {
  const scroller = scrollerOf(list, layer);
  if (!scroller) return true;
  for (let screen = 0; screen < mostScreens; screen++) {
    const top = screen * scroller.clientHeight;
    if (top >= scroller.scrollHeight) return true;
    const drawn = scroller.textContent;
    const topBefore = scroller.scrollTop;
    scroller.scrollTop = top;
    // The browser's own event waits for a frame, and a tab in the background draws none.
    scroller.dispatchEvent(new Event("scroll"));
    if (scroller.scrollTop !== topBefore) await until(() => scroller.textContent !== drawn);
    if (look() === true) break;
  }
  return false;
}
