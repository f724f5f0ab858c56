// A list from the server, newest first, a screenful at a time. It says so when it is empty or may be out of date.

import type { Icon } from "@phosphor-icons/react";
import { type ReactNode, useState } from "react";
import type { Refused } from "../../core";
import { EmptyList } from "./EmptyList";
import { Notice } from "./Notice";

const PAGE = 10;

interface Props<T> {
  heading: string;
  /** Undefined while it loads. */
  items: readonly T[] | undefined;
  refusal: Refused | undefined;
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

export function ItemList<T extends { id: string; at: string }>({ heading, items, refusal, empty, children }: Props<T>) {
  const [shown, setShown] = useState(PAGE);
  const newest = items?.toSorted((one, other) => Date.parse(other.at) - Date.parse(one.at)) ?? [];
  return (
    <div className="stack">
      <div className="widget-header">
        <h2 tabIndex={-1}>{heading}</h2>
        {newest.length > 0 && <span className="tag">{newest.length}</span>}
      </div>
      {refusal && <Notice tone="warning">This list may be out of date. {refusal.error}</Notice>}
      {items?.length === 0 && <EmptyList Icon={empty.Icon}>{empty.text}</EmptyList>}
      {newest.length > 0 && (
        <ul className="rows">
          {newest.slice(0, shown).map((item) => (
            <li key={item.id}>{children(item)}</li>
          ))}
        </ul>
      )}
      {newest.length > shown && (
        <button type="button" className="button small" onClick={() => setShown(shown + 5 * PAGE)}>
          Show more
        </button>
      )}
    </div>
  );
}
