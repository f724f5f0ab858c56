import { type ReactNode, useLayoutEffect, useRef } from "react";

const NEAR_END_PX = 48;

/** With `follows`, keeps its end in view as it grows, unless the person has scrolled back to read. */
export function Scroller({ follows, children }: { follows: boolean; children: ReactNode }) {
  const frame = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const box = frame.current;
    if (!box?.firstElementChild || !follows) return;
    let atEnd = true;
    let lastTop = 0;
    const note = () => {
      // Growth also leaves the end out of view, but only the person scrolls upwards.
      atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX || (atEnd && box.scrollTop >= lastTop);
      lastTop = box.scrollTop;
    };
    const observer = new ResizeObserver(() => atEnd && box.scrollTo({ top: box.scrollHeight }));
    observer.observe(box);
    observer.observe(box.firstElementChild);
    box.addEventListener("scroll", note);
    return () => {
      observer.disconnect();
      box.removeEventListener("scroll", note);
    };
  }, [follows]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section ref={frame} className="codraft-scroller" tabIndex={0} aria-label="Chat">
      <div>{children}</div>
    </section>
  );
}
