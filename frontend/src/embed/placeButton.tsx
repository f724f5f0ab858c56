import type { ReactNode } from "react";
import { InLanguageOf } from "../react/InLanguageOf";
import { changesElements, removeDeadCopies } from "./hosts";
import { styledRoot } from "./styledRoot";

interface PlacedButton {
  host: HTMLElement;
  root: ReturnType<typeof styledRoot>;
}

function discard({ host, root }: PlacedButton): void {
  host.remove();
  // React cannot unmount one root while it is drawing another.
  queueMicrotask(() => root.unmount());
}

/**
 * Draws the same thing in each `[data-codraft-button]` of a form, such as one for each step of a wizard, or else at
 * the form's top. It puts them back whenever the page redraws the form without them.
 */
export function placeButton(form: HTMLFormElement, buttonIn: Element | undefined) {
  let buttons: PlacedButton[] = [];
  let content: ReactNode;
  const draw = ({ root }: PlacedButton) => root.render(<InLanguageOf element={form}>{content}</InLanguageOf>);

  function create(): PlacedButton {
    const host = document.createElement("codraft-button");
    const button = { host, root: styledRoot(host) };
    draw(button);
    return button;
  }

  function place(): void {
    removeDeadCopies(form, "codraft-button");
    const slots = buttonIn ? [buttonIn] : [...form.querySelectorAll("[data-codraft-button]")];
    if (slots.length === 0) slots.push(form);
    const inPlace = slots.map((slot) => buttons.find(({ host }) => host.parentNode === slot));
    const spare = buttons.filter((button) => !inPlace.includes(button));
    buttons = slots.map((slot, at) => {
      const button = inPlace[at] ?? spare.pop() ?? create();
      if (!inPlace[at]) slot[slot === form ? "prepend" : "append"](button.host);
      return button;
    });
    spare.forEach(discard);
  }

  const redraws = new MutationObserver((records) => records.some(changesElements) && place());
  redraws.observe(form, { subtree: true, childList: true, attributeFilter: ["data-codraft-button"] });
  place();
  return {
    root: {
      render(next: ReactNode): void {
        content = next;
        buttons.forEach(draw);
      },
    },
    remove(): void {
      redraws.disconnect();
      buttons.splice(0).forEach(discard);
    },
  };
}
