// A list from the server, newest first, a screenful at a time. It says so when it is empty or may be out of date.

import type { Icon } from "@phosphor-icons/react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Refused } from "../../core";
import { EmptyList } from "./EmptyList";
import { Notice } from "./Notice";

export const FIRST_ITEMS = 10;
export const MORE_ITEMS = 50;

const INCOMPLETE =
  "The server has lost some of what you saved on this form, so this list may lack items or show older values. Tell an operator.";

interface Props<T> {
  heading: string;
  /** Undefined while it loads. */
  items: readonly T[] | undefined;
  refusal: Refused | undefined;
  /** The server has lost some of it. */
  isIncomplete?: boolean;
  /** For a list of which `items` are only the newest. */
  paging?: { total: number; showMore: () => void };
  empty: { Icon: Icon; text: string };
  children: (item: T) => ReactNode;
}

/** For a button whose row is about to go. The function returned moves the focus to the list's heading, unless it has moved on. */
export function focusKeeper(button: HTMLElement | null): () => void {
  const heading = button?.closest("section")?.querySelector("h2");
  return () => {
    // Scrolling would put something else under the pointer.
    if (document.activeElement === button || document.activeElement === document.body)
      heading?.focus({ preventScroll: true });
  };
}

export function ItemList<T extends { id: string; at: string }>({
  heading,
  items,
  refusal,
  isIncomplete,
  paging,
  empty,
  children,
}: Props<T>) {
  const [shown, setShown] = useState(FIRST_ITEMS);
  const newest = items?.toSorted((one, other) => Date.parse(other.at) - Date.parse(one.at)) ?? [];
  const total = paging?.total ?? newest.length;
  const visible = paging ? newest : newest.slice(0, shown);
  const showMore = paging?.showMore ?? (() => setShown(shown + MORE_ITEMS));
  const hasMore = total > visible.length;
  const list = useRef<HTMLUListElement>(null);
  const firstNewRow = useRef<number>(undefined);
  // "Show more" goes once the last rows have come, and would take the focus with it.
  useEffect(() => {
    if (hasMore || firstNewRow.current === undefined) return;
    const row = list.current?.children[firstNewRow.current];
    firstNewRow.current = undefined;
    if (document.activeElement !== document.body || !(row instanceof HTMLElement)) return;
    row.tabIndex = -1;
    row.focus({ preventScroll: true });
  }, [hasMore]);
  function pressShowMore() {
    firstNewRow.current = visible.length;
    showMore();
  }
  return (
    <div className="stack">
      <div className="widget-header">
        <h2 tabIndex={-1}>{heading}</h2>
        {newest.length > 0 && <span className="tag">{total}</span>}
      </div>
      {refusal && <Notice tone="warning">This list may be out of date. {refusal.error}</Notice>}
      {isIncomplete && <Notice tone="danger">{INCOMPLETE}</Notice>}
      {items?.length === 0 && !isIncomplete && <EmptyList Icon={empty.Icon}>{empty.text}</EmptyList>}
      {newest.length > 0 && (
        <ul className="rows" ref={list}>
          {visible.map((item) => (
            <li key={item.id}>{children(item)}</li>
          ))}
        </ul>
      )}
      {hasMore && (
        <button type="button" className="button small" onClick={pressShowMore}>
          Show more
        </button>
      )}
    </div>
  );
}
