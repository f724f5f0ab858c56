// Opens and closes a combobox's list, unseen. No gesture here chooses an option, or reaches the page's own dialog as a
// wish to close it.

import { leave } from "../../../core/hosts/page/control";
import type { Anatomy } from "./anatomy";
import { enter, pause, press, pressKey, until } from "./gestures";
import { holdingFocus } from "./keepFocus";
import { referredTo } from "./markup";

/** Time for a list to fade out, after which its library hands the focus back. */
const FADE_OUT_MS = 1000;
const HAND_BACK_MS = 40;

function isShown(element: Element): boolean {
  return element.isConnected && element.checkVisibility();
}

function shownListboxes(): Element[] {
  return [...document.querySelectorAll("[role=listbox]")].filter(isShown);
}

function ancestorsOf(element: Element): Element[] {
  return element.parentElement ? [element.parentElement, ...ancestorsOf(element.parentElement)] : [];
}

export class Popup {
  /** The list that appeared on opening, for a combobox that does not name its own. */
  private appeared: Element | undefined;
  private wasEntered = false;
  /** The person has begun to use the combobox, which is theirs from then on. */
  isTakenOver = false;

  constructor(private readonly anatomy: Anatomy) {}

  /** Some libraries keep their list in the page while it is closed. */
  get list(): Element | undefined {
    const { combobox, input = combobox } = this.anatomy;
    const [named] = [combobox, input].flatMap((one) => [
      ...referredTo(one, "aria-controls"),
      ...referredTo(one, "aria-owns"),
    ]);
    const list = named?.querySelector("[role=listbox]") ?? named ?? this.appeared;
    return list?.isConnected ? list : undefined;
  }

  get isOpen(): boolean {
    const expanded = this.anatomy.combobox.getAttribute("aria-expanded");
    const { list } = this;
    return expanded === null ? list !== undefined && isShown(list) : expanded === "true";
  }

  /** All that floats over the page with the list, such as its shadow and a backdrop. */
  get layer(): Element | undefined {
    const { list } = this;
    const floats = (one: Element) =>
      !one.contains(this.anatomy.combobox) && /absolute|fixed/.test(getComputedStyle(one).position);
    return list && (ancestorsOf(list).findLast(floats) ?? list);
  }

  /** Runs `work` with the list invisible whenever it is open, and closes it afterwards. */
  async unseen(work: () => Promise<void>): Promise<void> {
    const { frame, opener } = this.anatomy;
    const shownBefore = shownListboxes();
    // An animation outranks the library's own styles, and changes no markup.
    const veils = new Map<Element, Animation>();
    const veil = () => {
      if (!this.list) this.appeared = shownListboxes().find((list) => !shownBefore.includes(list));
      const { layer } = this;
      if (!layer || veils.has(layer)) return;
      veils.set(layer, layer.animate({ opacity: [0, 0], visibility: ["hidden", "hidden"] }, { fill: "forwards" }));
    };
    const changes = new MutationObserver(veil);
    const unveil = () => {
      changes.disconnect();
      for (const animation of veils.values()) animation.cancel();
    };
    const yieldToPerson = ({ isTrusted, target }: Event) => {
      if (!isTrusted || ![frame, opener].some((one) => one?.contains(target as Node))) return;
      this.isTakenOver = true;
      unveil();
    };

    this.isTakenOver = false;
    changes.observe(document.body, { subtree: true, childList: true, attributes: true });
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, yieldToPerson, true);
    try {
      await work();
      await this.close();
      if (this.wasEntered && !this.isTakenOver) this.leave();
    } finally {
      this.wasEntered = false;
      changes.disconnect();
      // The next widget need not wait for this list to fade.
      void holdingFocus(async () => {
        await until(() => this.isTakenOver || ![...veils.keys()].some(isShown), FADE_OUT_MS);
        await pause(HAND_BACK_MS);
        for (const type of ["pointerdown", "keydown"]) removeEventListener(type, yieldToPerson, true);
        unveil();
      });
    }
  }

  /** Only for a change of value: a page that hears of the focus leaving may complain of an empty required field. */
  async enter(): Promise<void> {
    this.wasEntered = true;
    enter(this.anatomy.input ?? this.anatomy.combobox);
    await pause();
  }

  async open(): Promise<void> {
    const { combobox, input, opener } = this.anatomy;
    // With Alt, the arrow opens a list without moving in it.
    const byKey = () => pressKey(input ?? combobox, "ArrowDown", true);
    const byPress = () => this.press(opener ?? input ?? combobox);
    await this.tryEach(input ? [byKey, byPress] : [byPress, byKey], () => this.isOpen);
  }

  press(target: Element): Promise<void> {
    return press(target, () => !this.isTakenOver);
  }

  /** False where the key would close more than the list. */
  escapeIn(target: Element | undefined): boolean {
    if (!target || this.isInOverlay()) return false;
    pressKey(target, "Escape");
    return true;
  }

  private async close(): Promise<void> {
    const { combobox, input, opener } = this.anatomy;
    const pressOn = (target: Element | null | undefined) => (target ? this.press(target) : false);
    const gestures = [
      () => pressOn(this.backdrop()),
      // Some libraries move the focus into the list, and listen there.
      () => this.escapeIn(input ?? this.list),
      () => this.escapeIn(input ? undefined : combobox),
      () => pressOn(combobox.closest("form")),
      () => pressOn(input ? opener : combobox),
      () => this.leave(),
    ];
    await this.tryEach(gestures, () => !this.isOpen);
  }

  /** A gesture gives false if it does not apply. */
  private async tryEach(gestures: (() => unknown)[], hasWorked: () => boolean): Promise<void> {
    for (const gesture of gestures) {
      if (hasWorked() || this.isTakenOver) return;
      if ((await gesture()) !== false) await until(hasWorked);
    }
  }

  private leave(): void {
    this.wasEntered = false;
    leave(this.anatomy.input ?? this.anatomy.combobox);
  }

  private backdrop(): Element | undefined {
    const { layer, list = null } = this;
    const { clientWidth, clientHeight } = document.documentElement;
    return [...(layer?.children ?? [])].find((child) => {
      const { width, height } = child.getBoundingClientRect();
      return !child.contains(list) && width >= clientWidth && height >= clientHeight;
    });
  }

  /** A dialog or a drawer may hear Escape before the combobox does, and close with the form in it. */
  private isInOverlay(): boolean {
    return ancestorsOf(this.anatomy.combobox).some(
      (one) =>
        one.matches("dialog, [popover], [role=dialog], [role=alertdialog]") ||
        getComputedStyle(one).position === "fixed",
    );
  }
}
