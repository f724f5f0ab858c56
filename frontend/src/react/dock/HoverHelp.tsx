// While it is mounted, whatever has `data-codraft-help` explains itself on hover and on focus.

import { type RefObject, useEffect, useId, useState } from "react";

const WIDTH = 260;
const GAP = 8;

export function HoverHelp({ panel }: { panel: RefObject<HTMLElement | null> }) {
  const id = useId();
  const [subject, setSubject] = useState<HTMLElement | null>(null);

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const point = (event: Event) => {
      const found = event.composedPath().find((node) => node instanceof HTMLElement && node.dataset.codraftHelp);
      setSubject((found as HTMLElement | undefined) ?? null);
    };
    document.addEventListener("pointermove", point, { signal });
    document.addEventListener("focusin", point, { signal });
    // A move of focus within a shadow root is not heard outside it.
    panel.current?.getRootNode().addEventListener("focusin", point, { signal });
    const dismiss = (event: KeyboardEvent) => event.key === "Escape" && setSubject(null);
    // On the window, because in a modal Escape goes no further than that.
    window.addEventListener("keydown", dismiss, { signal, capture: true });
    return () => listening.abort();
  }, [panel]);

  useEffect(() => {
    subject?.setAttribute("aria-describedby", id);
    return () => subject?.removeAttribute("aria-describedby");
  }, [subject, id]);

  if (!subject?.isConnected) return null;
  const box = subject.getBoundingClientRect();
  const left = Math.max(GAP, Math.min(box.left + (box.width - WIDTH) / 2, innerWidth - WIDTH - GAP));
  const below = { top: box.top + Math.min(box.height, innerHeight / 4) + GAP };
  const place = box.top < innerHeight / 2 ? below : { bottom: innerHeight - box.top + GAP };
  return (
    <div id={id} role="tooltip" className="codraft-tooltip" style={{ left, width: WIDTH, ...place }}>
      {subject.dataset.codraftHelp}
    </div>
  );
}
