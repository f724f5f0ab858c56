// A widget's handles in Arrange. Whatever a drag can do, a button can do too.

import {
  ArrowDownIcon,
  ArrowsInLineHorizontalIcon,
  ArrowsInLineVerticalIcon,
  ArrowsOutLineHorizontalIcon,
  ArrowsOutLineVerticalIcon,
  ArrowUpIcon,
  DotsSixVerticalIcon,
  type Icon,
  NotchesIcon,
} from "@phosphor-icons/react";
import { type DragEventHandler, type PointerEvent, useRef } from "react";
import { COLUMNS, MIN_COLUMNS, MIN_HEIGHT_PX, type Size } from "./layout";

const STEP_PX = 80;
const SHORTEST_DRAG_PX = 20;

interface Resizable {
  onResize: (size: Partial<Size>) => void;
}

interface BarProps extends Resizable {
  title: string;
  size: Size;
  first: boolean;
  last: boolean;
  onMove: (step: number) => void;
  onDragStart: DragEventHandler;
}

export function ArrangeBar({ title, size, first, last, onMove, onResize, onDragStart }: BarProps) {
  const bar = useRef<HTMLDivElement>(null);
  const widen = (step: number) => onResize({ columns: size.columns + step });

  function lengthen(stepPx: number) {
    const widget = bar.current?.parentElement;
    const content = widget?.querySelector(".widget-content");
    if (!widget || !content) return;
    // Growing past the end of the content goes back to fitting it.
    const hiddenPx = content.scrollHeight - content.clientHeight;
    onResize({ heightPx: hiddenPx > 0 && hiddenPx <= stepPx ? null : widget.offsetHeight + stepPx });
  }

  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset groups inputs, and these are commands.
    <div
      ref={bar}
      className="arrange-bar"
      role="group"
      aria-label={`Arrange ${title}`}
      draggable
      onDragStart={onDragStart}
    >
      <DotsSixVerticalIcon className="grip" aria-hidden weight="bold" />
      <Tool label="Move earlier" Icon={ArrowUpIcon} atLimit={first} onPress={() => onMove(-1)} />
      <Tool label="Move later" Icon={ArrowDownIcon} atLimit={last} onPress={() => onMove(1)} />
      <span className="widths">
        <Tool
          label="Narrower"
          Icon={ArrowsInLineHorizontalIcon}
          atLimit={size.columns === MIN_COLUMNS}
          onPress={() => widen(-1)}
        />
        <Tool
          label="Wider"
          Icon={ArrowsOutLineHorizontalIcon}
          atLimit={size.columns === COLUMNS}
          onPress={() => widen(1)}
        />
      </span>
      <Tool
        label="Shorter"
        Icon={ArrowsInLineVerticalIcon}
        atLimit={size.heightPx === MIN_HEIGHT_PX}
        onPress={() => lengthen(-STEP_PX)}
      />
      <Tool label="Taller" Icon={ArrowsOutLineVerticalIcon} atLimit={false} onPress={() => lengthen(STEP_PX)} />
    </div>
  );
}

/** A tool at its limit is not `disabled`, which would drop the focus of someone who had just pressed it. */
function Tool({ label, Icon, atLimit, onPress }: { label: string; Icon: Icon; atLimit: boolean; onPress: () => void }) {
  return (
    <button
      type="button"
      className="button icon"
      aria-label={label}
      title={label}
      aria-disabled={atLimit}
      onClick={atLimit ? undefined : onPress}
    >
      <Icon aria-hidden />
    </button>
  );
}

export function ResizeCorner({ onResize }: Resizable) {
  function drag({ currentTarget, pointerId, clientX, clientY }: PointerEvent<HTMLElement>) {
    const corner: HTMLElement = currentTarget;
    const widget = corner.parentElement?.getBoundingClientRect();
    const grid = corner.closest(".grid")?.getBoundingClientRect();
    if (!widget || !grid) return;
    corner.setPointerCapture(pointerId);
    const dragging = new AbortController();
    const { signal } = dragging;
    corner.addEventListener("lostpointercapture", () => dragging.abort(), { signal });
    corner.addEventListener(
      "pointermove",
      (event) => {
        const [right, down] = [event.clientX - clientX, event.clientY - clientY];
        // A drag along one axis leaves the other alone: a wider widget should go on fitting its content.
        const size: Partial<Size> = {};
        if (Math.abs(right) > SHORTEST_DRAG_PX) size.columns = ((widget.width + right) / grid.width) * COLUMNS;
        if (Math.abs(down) > SHORTEST_DRAG_PX) size.heightPx = widget.height + down;
        onResize(size);
      },
      { signal },
    );
  }
  return (
    <span className="resize-corner" aria-hidden onPointerDown={drag}>
      <NotchesIcon />
    </span>
  );
}
