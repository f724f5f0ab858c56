// Tags each of a form's controls with its field, by which focus is read and marks are set.

import type { Path } from "../core/form/paths";
import { SITES_TAG } from "../core/hosts/page/labels";
import { type Control, isTickable } from "../core/hosts/page/match";
import type { PageDraft } from "../core/hosts/page/pageDraft";
import { widgetOf, widgetsChanged } from "../core/hosts/page/widget";
import type { Assistants } from "../core/session/assistants";
import { type Unsubscribe, unsubscribeAll } from "../core/store";

/** Frameworks make a checkbox or a radio transparent and draw their own, so a mark must go on what is around it. */
function drawnFor(control: Control): Element {
  const group = control.type === "radio" ? control.closest("[role=radiogroup]") : null;
  const drawn = isTickable(control) ? (group ?? control.closest("label")) : null;
  return drawn && getComputedStyle(control).opacity === "0" ? drawn : control;
}

/** Keeps the tags up to date, until the function returned takes them off. */
export function tagControls(draft: PageDraft, assistants: Assistants): Unsubscribe {
  const { form } = draft;

  function tag(element: Element, path: Path): void {
    const given = !element.hasAttribute("data-codraft-form") && element.getAttribute("data-codraft-field");
    if (given) element.setAttribute(SITES_TAG, given);
    const attributes = assistants.controlsOf(draft).attributes(path);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  }

  function tagAll(): void {
    for (const widget of form.querySelectorAll("[data-codraft-field]:not([data-codraft-form])")) {
      const slot = draft.slots.get(widget.getAttribute("data-codraft-field") ?? "");
      if (slot) tag(widget, slot.path);
    }
    for (const [path, control] of draft.controlsByPath()) {
      tag(control, path);
      tag(widgetOf(control)?.element ?? drawnFor(control), path);
    }
    assistants.paint(draft);
    changes.takeRecords();
  }

  const changes = new MutationObserver(tagAll);
  // A morph takes away any attribute that the server's markup lacks.
  changes.observe(form, { subtree: true, childList: true, attributeFilter: ["name", "id", "data-codraft-form"] });
  tagAll();
  return unsubscribeAll(
    widgetsChanged.subscribe((changed) => changed === form && tagAll()),
    draft.derivedForm?.subscribe(tagAll) ?? (() => {}),
    () => {
      changes.disconnect();
      for (const one of form.querySelectorAll("[data-codraft-form]")) {
        const given = one.getAttribute(SITES_TAG);
        if (given) one.setAttribute("data-codraft-field", given);
        else one.removeAttribute("data-codraft-field");
        one.removeAttribute("data-codraft-form");
        one.removeAttribute("data-codraft-mark");
      }
    },
  );
}
