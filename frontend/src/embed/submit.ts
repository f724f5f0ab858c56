// An agent's submit of an `agent_allowed` form: a press of the form's own button. It counts as a success only once
// the browser is sending the form, or the page has handled it and reset the form.

import type { SubmitOutcome } from "../bridge/registry";
import type { Control } from "../core/hosts/page/match";
import type { PageDraft } from "../core/hosts/page/pageDraft";
import { waitAtMost } from "../core/timeout";

/** How long a page that handles the submit itself has to reset the form. */
const RESET_TIMEOUT_MS = 5000;
const DISABLED: SubmitOutcome = { ok: false, error: "The page's submit button is disabled, so nothing was submitted." };
const UNKNOWN: SubmitOutcome = {
  ok: false,
  code: "timeout",
  error: "The page took the submit and has not said what became of it, so the outcome is unknown. Ask the person.",
};

/** The browser's own message may quote what was typed, so it is not passed on. */
function invalid(draft: PageDraft): SubmitOutcome {
  const errors = draft.controls().flatMap(([{ field }, controls]) => {
    const bad = (controls as Control[]).find((one) => one.matches(":invalid"));
    if (!bad) return [];
    return [[field.name, bad.validity.valueMissing ? "This is required." : "The page does not take this."]];
  });
  const error = "The page found a field missing or wrong, and is showing the person which.";
  return { ok: false, code: "invalid_values", error, errors_by_field: Object.fromEntries(errors) };
}

export async function submit(form: HTMLFormElement, draft: PageDraft): Promise<SubmitOutcome> {
  const buttons = [...document.querySelectorAll<HTMLButtonElement>("button, input[type=submit]")];
  const button = buttons.find((one) => one.form === form && one.type === "submit");
  if (button?.matches(":disabled")) return DISABLED;
  const listening = new AbortController();
  const { signal } = listening;
  let submitEvent: Event | undefined;
  const reset = new Promise<Event>((resolve) => form.addEventListener("reset", resolve, { signal }));
  const note = (event: Event) => {
    submitEvent = event;
  };
  addEventListener("submit", note, { signal, capture: true });
  try {
    if (button) button.click();
    else form.requestSubmit();
    if (!submitEvent) return form.matches(":invalid") ? invalid(draft) : UNKNOWN;
    if (!submitEvent.defaultPrevented) return { ok: true };
    const wasReset = await waitAtMost(RESET_TIMEOUT_MS, reset);
    return wasReset ? { ok: true } : UNKNOWN;
  } finally {
    listening.abort();
  }
}
