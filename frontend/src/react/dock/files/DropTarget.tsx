// Takes the files that are dropped or pasted on the dock, and those dropped on its form that the page does not want.

import { FileArrowDownIcon } from "@phosphor-icons/react";
import { type RefObject, useEffect, useState } from "react";
import type { Assistant } from "../../../core";
import { heldFilesOf } from "../../../core/files/heldFiles";
import { filesIn, hasFiles, pastedFiles } from "../../../core/files/transfers";
import { useWords } from "../../useWords";

const DRAG_EVENTS = ["dragenter", "dragover", "dragleave", "drop"] as const;

/** The browser itself gives a dropped file to these. */
function takesFiles(target: EventTarget): boolean {
  const control = target instanceof HTMLLabelElement ? target.control : target;
  if (control instanceof HTMLInputElement) return control.type === "file";
  return control instanceof HTMLElement && control.isContentEditable;
}

function watchTransfers(assistant: Assistant, panel: HTMLElement, setOver: (isOver: boolean) => void): () => void {
  const { host } = assistant.options;
  const watching = new AbortController();
  const { signal } = watching;
  /** What the pointer is over, while a drop there would be the dock's. */
  let over: EventTarget | null = null;
  /** What `over` was before this event. */
  let lastAccepted: EventTarget | null = null;

  function hover(target: EventTarget | null): void {
    over = target;
    setOver(target !== null);
  }

  function take(event: DragEvent, transfer: DataTransfer): void {
    // The next element is entered before the last is left.
    if (event.type === "dragleave") {
      if (event.target === over) hover(null);
      return;
    }
    event.preventDefault();
    hover(event.type === "drop" ? null : event.target);
    if (event.type !== "drop") {
      transfer.dropEffect = "copy";
      return;
    }
    heldFilesOf(host).offer(filesIn(transfer));
    // In a small window the form may be in front.
    if (getComputedStyle(panel).visibility === "hidden") assistant.show();
  }

  function onDock(event: DragEvent): void {
    if (!hasFiles(event.dataTransfer)) return;
    // A page that takes drops anywhere would get the file too.
    event.stopPropagation();
    take(event, event.dataTransfer);
  }

  /** A drop zone shows itself by cancelling `dragover` or `drop`, or by keeping them from getting this far. */
  function afterPage(event: DragEvent): void {
    if (!hasFiles(event.dataTransfer)) return;
    const isOnForm = event.target instanceof Element && host.isInForm?.(event.target);
    const isPagesOwn = event.defaultPrevented || event.composedPath().some(takesFiles);
    const wasAccepted = event.type !== "drop" || lastAccepted === event.target;
    if (!isOnForm || isPagesOwn || !wasAccepted) return;
    take(event, event.dataTransfer);
  }

  function beforePage(event: DragEvent): void {
    if (event.type === "dragleave" && event.target !== over) return;
    lastAccepted = over;
    if (!event.composedPath().includes(panel)) hover(null);
    // Added again for each event, so that it comes after every listener of the page's.
    removeEventListener(event.type as "drop", afterPage);
    addEventListener(event.type as "drop", afterPage, { signal });
  }

  function onPaste(event: ClipboardEvent): void {
    const files = hasFiles(event.clipboardData) ? pastedFiles(event.clipboardData) : [];
    if (files.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    heldFilesOf(host).offer(files);
  }

  for (const type of DRAG_EVENTS) {
    panel.addEventListener(type, onDock, { signal });
    addEventListener(type, beforePage, { signal, capture: true });
  }
  // A drag may end with no `dragleave`, as when the element under it has gone. No pointer event comes during one.
  addEventListener("pointermove", () => over && hover(null), { signal, capture: true, passive: true });
  panel.addEventListener("paste", onPaste, { signal });
  return () => watching.abort();
}

export function DropTarget({ assistant, panel }: { assistant: Assistant; panel: RefObject<HTMLElement | null> }) {
  const t = useWords();
  const [isOver, setOver] = useState(false);
  useEffect(() => (panel.current ? watchTransfers(assistant, panel.current, setOver) : undefined), [assistant, panel]);
  if (!isOver) return null;
  return (
    <div className="codraft-drop">
      <FileArrowDownIcon weight="duotone" aria-hidden />
      <strong>{t("Drop to attach")}</strong>
      <p>{t("You see its text before the model does.")}</p>
    </div>
  );
}
