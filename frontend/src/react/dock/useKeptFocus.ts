// The dock's body is drawn anew with each conversation, as after an erasure. Focus that was in it stays in the dock,
// and a person who was writing a message goes on at the same place in it.

import { type RefObject, useEffect, useLayoutEffect, useRef } from "react";
import type { Assistant } from "../../core";
import { useStore } from "../useStore";

const COMPOSER = ".codraft-composer textarea";

interface EarlierFocus {
  element: Element;
  /** Only the composer has one. */
  selection?: [start: number, end: number];
}

/** The dock may be in a shadow root, which has its own `activeElement`. */
function focusedIn(panel: HTMLElement): Element | null {
  const { activeElement } = panel.getRootNode() as Document | ShadowRoot;
  return panel.contains(activeElement) ? activeElement : null;
}

function focusIn(panel: HTMLElement): EarlierFocus | undefined {
  const element = focusedIn(panel);
  const composer = panel.querySelector<HTMLTextAreaElement>(COMPOSER);
  if (!element) return undefined;
  return { element, selection: element === composer ? [composer.selectionStart, composer.selectionEnd] : undefined };
}

export function useKeptFocus(assistant: Assistant, panelRef: RefObject<HTMLElement | null>): void {
  const conversation = useStore(assistant.conversation);
  const earlier = useRef<EarlierFocus>(undefined);

  // The store's listeners hear of a change before it is drawn.
  useEffect(() => {
    return assistant.conversation.subscribe(() => {
      const panel = panelRef.current;
      if (panel && !assistant.conversation.get()) earlier.current ??= focusIn(panel);
    });
  }, [assistant, panelRef]);

  useLayoutEffect(() => {
    const panel = panelRef.current;
    if (!panel || !earlier.current) return;
    const { element, selection } = earlier.current;
    if (!conversation) {
      if (!element.isConnected) panel.focus({ preventScroll: true });
      return;
    }
    earlier.current = undefined;
    const hasMovedOn = focusedIn(panel) !== panel;
    if (!selection || hasMovedOn) return;
    const composer = panel.querySelector<HTMLTextAreaElement>(COMPOSER);
    composer?.focus({ preventScroll: true });
    composer?.setSelectionRange(...selection);
  }, [conversation, panelRef]);
}
