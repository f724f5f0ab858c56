// A script that sets a control's value fires no event, so such a change has to be looked for. One that comes with a
// click or a choice is the person's doing, as when a button removes a row. Any other is the page's own.

const POLL_INTERVAL_MS = 500;

interface Listeners {
  /** Whatever has changed unannounced by now, the page has changed. */
  byPage(): void;
  /** Whatever has changed unannounced by now, the person has caused. */
  byPerson(): void;
}

export function watchSilentChanges({ byPage, byPerson }: Listeners, signal: AbortSignal): void {
  const options = { signal, capture: true };
  const poll = setInterval(byPage, POLL_INTERVAL_MS);
  signal.addEventListener("abort", () => clearInterval(poll));
  for (const type of ["pointerdown", "keydown", "pagehide"]) addEventListener(type, byPage, options);
  const afterPagesHandlers = () => setTimeout(() => signal.aborted || byPerson());
  for (const type of ["click", "change"]) addEventListener(type, afterPagesHandlers, options);
}
