// A view's layout is its widgets in order, each with a size. It always holds every widget exactly once, within bounds.

export const COLUMNS = 12;
export const MIN_COLUMNS = 4;
export const MIN_HEIGHT_PX = 200;

export interface Size {
  columns: number;
  /** Null fits the content. */
  heightPx: number | null;
}

export interface Placement extends Size {
  id: string;
}

export type Layout = readonly Placement[];

function bounded({ columns, heightPx }: Size): Size {
  return {
    columns: Math.min(COLUMNS, Math.max(MIN_COLUMNS, Math.round(columns))),
    heightPx: heightPx === null ? null : Math.max(MIN_HEIGHT_PX, Math.round(heightPx)),
  };
}

function isPlacement(value: Partial<Placement> | null): value is Placement {
  return Number.isFinite(value?.columns) && (value?.heightPx === null || Number.isFinite(value?.heightPx));
}

/** A saved layout may be from a version with other widgets: those that are gone are dropped, and new ones go last. */
export function restore(saved: unknown, defaults: Layout): Layout {
  const known = (Array.isArray(saved) ? saved : [])
    .filter(isPlacement)
    .filter((placement) => defaults.some(({ id }) => id === placement.id));
  return [...known, ...defaults]
    .filter((placement, index, all) => all.findIndex(({ id }) => id === placement.id) === index)
    .map((placement) => ({ id: placement.id, ...bounded(placement) }));
}

export function move(layout: Layout, id: string, to: number): Layout {
  const others = layout.filter((placement) => placement.id !== id);
  const index = Math.max(0, to);
  return [...others.slice(0, index), ...layout.filter((placement) => placement.id === id), ...others.slice(index)];
}

export function resize(layout: Layout, id: string, size: Partial<Size>): Layout {
  return layout.map((placement) => (placement.id === id ? { id, ...bounded({ ...placement, ...size }) } : placement));
}
