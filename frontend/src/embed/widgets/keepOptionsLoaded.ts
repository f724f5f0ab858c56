// Launch and Send take their snapshots at once, so a closed widget's options must have been found before.

import { same } from "../../core/form/canonical";
import { getAt } from "../../core/form/paths";
import { type Control, isTickable } from "../../core/hosts/page/match";
import type { PageDraft } from "../../core/hosts/page/pageDraft";
import { widgetOf, widgetsChanged, widgetsIn } from "../../core/hosts/page/widget";
import { loadOptionsIn } from "../../core/hosts/page/write/loadOptions";
import type { Unsubscribe } from "../../core/store";

/** Time for the page to answer a choice, and for the person or a patch to make the next. */
const QUIET_MS = 500;

function isChosenIn(control: Control): boolean {
  const kind = widgetOf(control)?.kind;
  return kind ? /choice|boolean/.test(kind) : isTickable(control) || control.localName === "select";
}

/** Options mostly depend on other choices, and on which widgets there are. Typed text is no reason to open a list. */
function whatOptionsDependOn(draft: PageDraft): unknown {
  const { fields } = draft.read();
  const choices = draft.controlsByPath().filter(([, control]) => isChosenIn(control));
  return [widgetsIn(draft.form).length, choices.map(([path]) => getAt(fields, path) ?? null)];
}

/** Finds them now, and again after a change, once the person is out of the form: opening one list would close theirs. */
export function keepOptionsLoaded(draft: PageDraft): Unsubscribe {
  let loadedFor: unknown;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function load(): void {
    const now = whatOptionsDependOn(draft);
    const isInUse =
      draft.form.matches(":focus-within") || draft.form.querySelector("[aria-haspopup][aria-expanded=true]");
    if (loadedFor !== undefined && (isInUse || same(now, loadedFor))) return;
    loadedFor = now;
    loadOptionsIn(draft.form).catch(console.error);
  }

  function loadSoon(): void {
    clearTimeout(timer);
    if (widgetsIn(draft.form).some((widget) => widget.loadOptions)) timer = setTimeout(load, QUIET_MS);
  }

  load();
  const stops = [draft.subscribe(loadSoon), widgetsChanged.subscribe(loadSoon)];
  addEventListener("focusin", loadSoon);
  return () => {
    clearTimeout(timer);
    for (const stop of stops) stop();
    removeEventListener("focusin", loadSoon);
  };
}
