import { type RefObject, useEffect, useRef } from "react";
import type { Assistant } from "../../core";
import { useStore } from "../useStore";

/** A ref for the dock's panel, which takes the focus each time that the person asks for the dock. */
export function useFocusOnSummons(assistant: Assistant): RefObject<HTMLElement | null> {
  const panel = useRef<HTMLElement>(null);
  const summons = useStore(assistant.summons);
  useEffect(() => {
    if (summons > 0) panel.current?.focus({ preventScroll: true });
  }, [summons]);
  return panel;
}
