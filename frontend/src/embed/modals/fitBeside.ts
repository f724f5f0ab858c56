// The page's margin makes room for the dock, but a modal is placed in the window and ignores that. So a modal that
// would lie under the dock is narrowed and moved to the part of the window that is left.
//
// That is done with finished animations, not styles: they change no attribute that the page's framework owns, add to
// the modal's own `translate`, and leave nothing behind when they are cancelled.

import { isFixed } from "./dialogs";

/** The part of the window that the dock leaves, along one axis. */
export interface Room {
  axis: "x" | "y";
  start: number;
  end: number;
}

export interface Overlaid {
  dialog: Element;
  /** What places it in the window, which may be the dialog itself. */
  overlay: Element;
}

/** A scroll bar's width, by which an element may fall short of the window and still fill it. */
const SLACK_PX = 20;

const windowSize = ({ axis }: Room) => document.documentElement[axis === "x" ? "clientWidth" : "clientHeight"];

function spanOf(element: Element, { axis }: Room) {
  const box = element.getBoundingClientRect();
  const size = axis === "x" ? box.width : box.height;
  return { start: box[axis], end: box[axis] + size, size };
}

/** An overlay, and the children of whatever in it fills the window: backdrops, wrappers, and at last the box. */
function layersOf(element: Element, dialog: Element, room: Room): Element[] {
  const fillsWindow = spanOf(element, room).size >= windowSize(room) - SLACK_PX;
  const children = [...element.children].filter((child) => fillsWindow || child.contains(dialog) || isFixed(child));
  return [element, ...children.flatMap((child) => layersOf(child, dialog, room))];
}

function hold(element: Element, style: Keyframe, composite: CompositeOperation = "replace"): Animation {
  return element.animate([style, style], { fill: "forwards", composite });
}

function fit(element: Element, room: Room): Animation[] {
  const before = spanOf(element, room);
  const whole = windowSize(room);
  const isInWindow = before.size > 0 && before.end > 0 && before.start < whole;
  const isUnderDock = room.start > 0 ? before.start < room.start - 1 : before.end > room.end + 1;
  // What is too tall for a box that scrolls can be scrolled to.
  const canBeScrolledTo = room.axis === "y" && !isFixed(element);
  if (!isInWindow || !isUnderDock || canBeScrolledTo) return [];

  const held: Animation[] = [];
  const available = room.end - room.start;
  if (before.size > available) {
    const limit = `${available}px`;
    const size = room.axis === "x" ? { minWidth: 0, maxWidth: limit } : { minHeight: 0, maxHeight: limit };
    held.push(hold(element, { ...size, boxSizing: "border-box" }));
  }
  // What was centred stays centred, and what was at an edge stays at that edge.
  const gapBefore = Math.max(before.start, 0);
  const gaps = gapBefore + Math.max(whole - before.end, 0);
  const now = spanOf(element, room);
  const spare = Math.max(available - now.size, 0);
  const shift = Math.round(room.start + (gaps > 0 ? (spare * gapBefore) / gaps : 0) - now.start);
  if (shift !== 0) held.push(hold(element, { translate: room.axis === "x" ? `${shift}px` : `0 ${shift}px` }, "add"));
  return held;
}

/** Runs `measure` with each opening animation at its end, since that is where the modal will stay. */
function asOpened<T>(overlay: Element, measure: () => T): T {
  const endOf = (animation: Animation) => Number(animation.effect?.getComputedTiming().endTime);
  const running = overlay
    .getAnimations({ subtree: true })
    .filter((one) => one.playState === "running" && Number.isFinite(endOf(one)));
  const times = running.map(({ currentTime }) => currentTime);
  // Just short of the end, so that none finishes.
  for (const animation of running) animation.currentTime = endOf(animation) - 0.01;
  const measured = measure();
  for (const [at, animation] of running.entries()) animation.currentTime = times[at] ?? 0;
  return measured;
}

/** Cancelling what is `held` puts the dialog back. A change in the size of any of its `layers` calls for a new fit. */
export function fitBeside({ dialog, overlay }: Overlaid, room: Room): { layers: Element[]; held: Animation[] } {
  return asOpened(overlay, () => {
    const layers = layersOf(overlay, dialog, room);
    return { layers, held: layers.flatMap((layer) => fit(layer, room)) };
  });
}
