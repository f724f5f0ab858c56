// Finds a form's controls by two attributes, so that focus and marks need no handler and no render for each field.

import { nameOf, type PathLike, toPath } from "../form/paths";
import { newId } from "../ids";
import type { Marks } from "../patches/marks";
import type { Unsubscribe } from "../store";

const FORM = "data-codraft-form";
const FIELD = "data-codraft-field";

/** One for each draft, however many forms of AI help work on it. */
export class Controls {
  private readonly id = newId();
  private readonly selector = `[${FORM}="${this.id}"]`;
  private composing: Element | null = null;

  attributes(path: PathLike): Record<`data-${string}`, string> {
    return { [FORM]: this.id, [FIELD]: nameOf(toPath(path)) };
  }

  focused(): string[] {
    const busy = [document.activeElement, this.composing?.isConnected ? this.composing : null];
    return busy.flatMap((element) => element?.closest(this.selector)?.getAttribute(FIELD) ?? []);
  }

  watchComposition(): Unsubscribe {
    const note = (event: Event) => {
      this.composing = event.type === "compositionstart" ? (event.target as Element) : null;
    };
    const watching = new AbortController();
    for (const type of ["compositionstart", "compositionend"]) {
      document.addEventListener(type, note, { capture: true, signal: watching.signal });
    }
    return () => watching.abort();
  }

  /** Sets `data-codraft-mark` on each marked control, and takes it off the others. */
  paint(marks: Marks): void {
    for (const control of document.querySelectorAll<HTMLElement>(this.selector)) {
      const mark = marks.of(control.getAttribute(FIELD) ?? "");
      if (mark) control.dataset.codraftMark = mark;
      else delete control.dataset.codraftMark;
    }
  }
}
