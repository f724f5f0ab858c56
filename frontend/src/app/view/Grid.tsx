// Lays a view's widgets out in reading order. Arranging moves and resizes them, and never remounts one.

import { type ReactNode, useState } from "react";
import { ignoreSecondClickElsewhere } from "../ui/doubleClick";
import { ArrangeBar, ResizeCorner } from "./Arrange";
import { Cell } from "./Cell";
import { COLUMNS, type Layout, move, resize, type Size } from "./layout";

export interface Widget {
  id: string;
  title: string;
  /** Its width until the person arranges the view, in twelfths. */
  columns: number;
  content: ReactNode;
}

interface Props {
  widgets: readonly Widget[];
  layout: Layout;
  arranging: boolean;
  onChange: (layout: Layout) => void;
}

const DRAGGED_WIDGET = "application/x-codraft-widget";

export function Grid({ widgets, layout, arranging, onChange }: Props) {
  const [announcement, announce] = useState("");

  function change(next: Layout, id: string) {
    onChange(next);
    const index = next.findIndex((placement) => placement.id === id);
    const placement = next[index];
    if (!placement) return;
    const title = widgets.find((widget) => widget.id === id)?.title;
    const height = placement.heightPx === null ? "" : `, ${placement.heightPx} pixels high`;
    announce(`${title}: place ${index + 1} of ${next.length}, ${placement.columns} of ${COLUMNS} columns${height}.`);
  }

  return (
    <div className="grid-frame" onClickCapture={arranging ? undefined : ignoreSecondClickElsewhere}>
      <div className={arranging ? "grid arranging" : "grid"}>
        {layout.map((placement, index) => {
          const { id } = placement;
          const widget = widgets.find((candidate) => candidate.id === id);
          if (!widget) return null;
          const onResize = (size: Partial<Size>) => change(resize(layout, id, size), id);
          return (
            <Cell
              key={id}
              placement={placement}
              title={widget.title}
              onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED_WIDGET) && event.preventDefault()}
              onDrop={(event) => {
                const dragged = event.dataTransfer.getData(DRAGGED_WIDGET);
                if (dragged) change(move(layout, dragged, index), dragged);
              }}
              tools={
                arranging && (
                  <>
                    <ArrangeBar
                      title={widget.title}
                      size={placement}
                      first={index === 0}
                      last={index === layout.length - 1}
                      onMove={(step) => change(move(layout, id, index + step), id)}
                      onResize={onResize}
                      onDragStart={(event) => event.dataTransfer.setData(DRAGGED_WIDGET, id)}
                    />
                    <ResizeCorner onResize={onResize} />
                  </>
                )
              }
            >
              {widget.content}
            </Cell>
          );
        })}
      </div>
      <p className="visually-hidden" aria-live="polite">
        {announcement}
      </p>
    </div>
  );
}
