// One widget's place on the grid. It spans as many thin rows as it is tall, so short widgets stack beside a long one.

import { type CSSProperties, type DragEventHandler, type ReactNode, useLayoutEffect, useRef } from "react";
import type { Placement } from "./layout";

/** `grid-auto-rows` in grid.css. */
const ROW_PX = 4;

interface Props {
  placement: Placement;
  title: string;
  tools: ReactNode;
  onDragOver: DragEventHandler;
  onDrop: DragEventHandler;
  children: ReactNode;
}

export function Cell({ placement, title, tools, onDragOver, onDrop, children }: Props) {
  const cell = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const element = cell.current;
    if (!element) return;
    const measure = () => element.style.setProperty("--rows", String(Math.ceil(element.offsetHeight / ROW_PX)));
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);

  const { id, columns, heightPx } = placement;
  return (
    <section
      ref={cell}
      className="cell"
      data-widget={id}
      aria-label={title}
      style={{ "--columns": columns } as CSSProperties}
      onDragOver={onDragOver}
      onDrop={onDrop}
    >
      <div className="widget" style={{ height: heightPx ?? undefined }}>
        {tools}
        {/* A box that scrolls must be reachable by keyboard, even when nothing inside it is. */}
        <div
          className={heightPx === null ? "widget-content" : "widget-content scrolls"}
          tabIndex={heightPx === null ? undefined : 0}
        >
          {children}
        </div>
      </div>
    </section>
  );
}
