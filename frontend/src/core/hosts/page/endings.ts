// A form's resets and submits. A page may prevent either, which is known only once the event has passed every handler.

export interface EndingListeners {
  form(): HTMLFormElement;
  /** Somebody has pressed submit or reset. */
  onAttempt(type: string): void;
  /** The form has been reset, or sent to where it cannot come back from. */
  onEnded(): void;
  /** The browser is sending the form, and the site's answer will take this page's place. */
  onSending(): void;
}

function replacesPage({ submitter }: SubmitEvent, form: HTMLFormElement): boolean {
  // Attributes, because a control that is named "method" or "target" hides the form's own property.
  const setting = (name: string) => (submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name))?.toLowerCase();
  return setting("method") === "post" && ["", "_self"].includes(setting("target") ?? "");
}

const HTMX_SENDING = ["post", "put", "patch"].map((verb) => `[hx-${verb}],[data-hx-${verb}]`).join();

/** htmx sends a form from its submit button's own `hx-post`, with no submit event. */
export function htmxSubmitterOf({ target }: Event, form: HTMLFormElement): Element | undefined {
  const button = target instanceof Element ? target.closest<HTMLButtonElement>("button,input") : null;
  if (button?.form !== form || button.type !== "submit" || !button.matches(HTMX_SENDING)) return undefined;
  // Of several buttons that name no type, this may be the one that adds a row.
  const isOnly = form.querySelectorAll("button:not([type]),[type=submit]").length <= 1;
  return isOnly || button.hasAttribute("type") ? button : undefined;
}

/** Turbo and htmx mark a form, or its button, until the site has answered. */
export function isSentByScript(form: HTMLFormElement): boolean {
  return form.matches("[aria-busy=true],.htmx-request") || form.querySelector("button.htmx-request") !== null;
}

/** The function returned settles an event that has passed. Call it before anything that depends on the outcome. */
export function watchEndings(listeners: EndingListeners, signal: AbortSignal): () => void {
  let pending: Event | undefined;

  function settle(): void {
    const event = pending;
    if (event?.eventPhase !== Event.NONE) return;
    pending = undefined;
    if (event.defaultPrevented) return;
    if (event.type === "submit" && replacesPage(event as SubmitEvent, listeners.form())) listeners.onSending();
    else listeners.onEnded();
  }

  function onEvent(event: Event): void {
    if (event.target !== listeners.form()) return;
    settle();
    listeners.onAttempt(event.type);
    pending = event;
    setTimeout(() => signal.aborted || settle());
  }

  for (const type of ["reset", "submit"]) addEventListener(type, onEvent, { signal, capture: true });
  const onClick = (event: Event) => htmxSubmitterOf(event, listeners.form()) && listeners.onAttempt("submit");
  addEventListener("click", onClick, { signal, capture: true });
  return settle;
}
