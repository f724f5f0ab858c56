// A double click, a second Enter or a key that is held down would submit the form that the first press has emptied.
// Someone who does mean to send the defaults alone has only to pause first.

const PAUSE_MS = 1500;

export class RepeatedPress {
  private emptied: { revision: number; atMs: number } | undefined;
  private lastButton: unknown;

  /** `revision` is that of the draft which a submit has just emptied. */
  noteEmptied(revision: number, nowMs: number): void {
    this.emptied = { revision, atMs: nowMs };
  }

  /** Whether to ignore a press. One that is ignored begins the pause again. `button` is whatever tells them apart. */
  ignores(button: unknown, revision: number, nowMs: number): boolean {
    if (button !== this.lastButton) this.emptied = undefined;
    this.lastButton = button;
    if (this.emptied?.revision !== revision || nowMs - this.emptied.atMs >= PAUSE_MS) return false;
    this.emptied.atMs = nowMs;
    return true;
  }
}
