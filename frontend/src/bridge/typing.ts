// Whether the person is in the middle of typing: they have typed in the focused control, and have not left it since.
// A caret that merely rests in a field is not typing, nor is one that was left behind for another window.

export class Typing {
  private typing = false;

  constructor() {
    // An agent's writes fire plain events, and half a date fires no `input` at all.
    addEventListener("input", (event) => event instanceof InputEvent && this.set(true), { capture: true });
    addEventListener("keydown", ({ key }) => /^\d$/.test(key) && this.set(true), { capture: true });
    for (const type of ["focusout", "submit", "reset"])
      addEventListener(type, () => this.set(false), { capture: true });
  }

  isUnderWay(): boolean {
    return this.typing;
  }

  private set(typing: boolean): void {
    this.typing = typing;
  }
}
