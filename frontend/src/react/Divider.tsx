import type { KeyboardEvent, PointerEvent } from "react";
import { useWords } from "./useWords";

export const DOCK_WIDTH = { least: 320, usual: 400, most: 720 };
const STEPS: Record<string, number> = { ArrowLeft: 24, ArrowRight: -24, Home: -Infinity, End: Infinity };

const isOnLeft = (divider: Element) => getComputedStyle(divider).direction === "rtl";

/** Sets the width of the dock, which is its next sibling. */
export function Divider({ width, onResize }: { width: number; onResize(width: number): void }) {
  const t = useWords();
  const resize = (to: number) => onResize(Math.round(Math.max(DOCK_WIDTH.least, Math.min(DOCK_WIDTH.most, to))));
  // A small window may hold the dock to less than its remembered width, so moves start from what is on screen.
  const dockOf = (divider: Element) => (divider.nextElementSibling ?? divider).getBoundingClientRect();

  function press(event: KeyboardEvent) {
    const isMirrored = isOnLeft(event.currentTarget) && event.key.startsWith("Arrow");
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    resize(dockOf(event.currentTarget).width + (isMirrored ? -step : step));
  }

  function drag({ currentTarget, pointerId, clientX }: PointerEvent) {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, right } = dockOf(currentTarget);
    const fromOuterEdge = isOnLeft(currentTarget) ? clientX - left : right - clientX;
    resize(fromOuterEdge - currentTarget.clientWidth / 2);
  }

  return (
    // biome-ignore lint/a11y/useSemanticElements: an <hr> cannot be a focusable splitter with a grip
    <div
      className="codraft-divider"
      role="separator"
      tabIndex={0}
      aria-label={t("Panel width")}
      aria-orientation="vertical"
      aria-valuemin={DOCK_WIDTH.least}
      aria-valuemax={DOCK_WIDTH.most}
      aria-valuenow={width}
      data-codraft-help={t("Drag, or press Left and Right, to resize the panel. Double-click to reset it.")}
      onKeyDown={press}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={drag}
      onDoubleClick={() => onResize(DOCK_WIDTH.usual)}
    />
  );
}
