import { attempt, isPartOf, widgetsIn } from "../widget";
import { FocusGuard } from "./focusGuard";
import { answerOf } from "./waiting";

/** Opens each closed widget in turn, to see its options. One that the person is in is left alone. */
export async function loadOptionsIn(form: HTMLFormElement): Promise<void> {
  for (const widget of widgetsIn(form)) {
    const isInUse = document.activeElement && isPartOf(widget, document.activeElement);
    if (!widget.loadOptions || isInUse || attempt(() => widget.isLocked?.())) continue;
    const loading = new AbortController();
    const isThief = (element: Element) =>
      isPartOf(widget, element) || !(form.contains(element) || element.localName === "codraft-dock");
    const guard = new FocusGuard(loading.signal, isThief);
    await guard.lend(widget.element, () => answerOf(attempt(() => widget.loadOptions?.())));
    loading.abort();
  }
}
