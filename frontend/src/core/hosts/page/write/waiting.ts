// How long a write waits for its page.

/** A page that has not changed for this long has had its microtasks, a frame and its short timers. */
export const QUIET_MS = 200;
/** After a choice, a page often fetches what depends on it, with no sign that it does. */
export const QUIET_AFTER_CHOICE_MS = 600;
/** For a field to appear, an option to load or a widget to answer. */
export const PAGE_TIMEOUT_MS = 3000;
/** For a row to appear or go, unless the page shows that it is fetching. */
export const ROW_TIMEOUT_MS = 1500;
/** For all that one write waits for, however long its chain of dependent fields. */
export const WRITE_TIMEOUT_MS = 12_000;

const POLL_INTERVAL_MS = 50;
const FETCHING = ".htmx-request, [aria-busy=true], turbo-frame[busy]";

/** A hidden tab draws no frames, so only timers are used. */
export async function pause(milliseconds = POLL_INTERVAL_MS): Promise<void> {
  // In a hidden tab, Chromium runs a timer that was set by a chain of timers once a minute. A message breaks the chain.
  if (document.hidden) {
    await new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
  }
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Whether the condition came true in time. */
export async function until(condition: () => boolean, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!condition()) {
    if (performance.now() >= deadline) return false;
    await pause();
  }
  return true;
}

/** Waits for a library's promise, which may reject or never settle. */
export async function answerOf(result: unknown): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise((resolve) => {
    timer = setTimeout(resolve, 2 * PAGE_TIMEOUT_MS);
  });
  await Promise.race([result, timeout]).catch(console.error);
  clearTimeout(timer);
}

export function isFetching(form: HTMLFormElement): boolean {
  return form.matches(FETCHING) || form.querySelector(FETCHING) !== null;
}
