import { type ReactNode, useLayoutEffect, useRef } from "react";
import { useWords } from "../useWords";

const NEAR_END_PX = 48;
const MARGIN_PX = 12;

interface ScrollerProps {
  follows: boolean;
  /** Follows to the very end, past the element that has `data-read-first`. */
  toEnd: boolean;
  /** When this changes, following begins again wherever the person had scrolled to. */
  turn: string | undefined;
  children: ReactNode;
}

function offsetOfFirstToRead(box: HTMLElement): number {
  const first = box.querySelector("[data-read-first]");
  if (!first) return box.scrollHeight;
  return box.scrollTop + first.getBoundingClientRect().top - box.getBoundingClientRect().top - MARGIN_PX;
}

/**
 * With `follows`, scrolls down as it grows, but no further than keeps the start of the latest reply in view. It stops
 * following when the person scrolls back, or opens something to read it.
 */
export function Scroller({ follows, toEnd, turn, children }: ScrollerProps) {
  const t = useWords();
  const frame = useRef<HTMLElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new turn must begin the following again
  useLayoutEffect(() => {
    const box = frame.current;
    if (!box?.firstElementChild || !follows) return;
    let following = true;
    let lastTop = box.scrollTop;
    const noteScroll = () => {
      const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;
      // Growth also leaves the end out of view, but only the person scrolls upwards.
      following = atEnd || (following && box.scrollTop >= lastTop);
      lastTop = box.scrollTop;
    };
    const noteClick = ({ target }: Event) => {
      if (target instanceof Element && target.closest('[aria-expanded="false"]')) following = false;
    };
    const observer = new ResizeObserver(() => {
      const top = toEnd ? box.scrollHeight : offsetOfFirstToRead(box);
      if (following && top > box.scrollTop) box.scrollTo({ top });
    });
    observer.observe(box);
    observer.observe(box.firstElementChild);
    const listening = new AbortController();
    box.addEventListener("scroll", noteScroll, { signal: listening.signal });
    box.addEventListener("click", noteClick, { signal: listening.signal, capture: true });
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [follows, toEnd, turn]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section ref={frame} className="codraft-scroller" tabIndex={0} aria-label={t("Chat")}>
      <div>{children}</div>
    </section>
  );
}
