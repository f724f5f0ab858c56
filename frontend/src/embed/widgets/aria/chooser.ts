// Changes a combobox's value as a person would. Each method is called while its list is kept unseen.

import { announce, setNatively, type } from "../../../core/hosts/page/control";
import type { WidgetOption } from "../../../core/hosts/page/widget";
import { type Anatomy, CLEARER, drawnValuesIn, ICON, searchBoxOf, withIcons } from "./anatomy";
import type { Choices } from "./choices";
import { pressKey, pressUnderPointer, RENDER_MS, until } from "./gestures";
import { asOption, isDisabled, keyOf, optionsIn } from "./markup";
import type { Popup } from "./popup";
import { scrollThrough } from "./virtualList";

/** Time for a site to fetch options: when the list opens, and for words that were typed. */
const FIRST_OPTIONS_MS = 600;
const SEARCH_MS = 2000;
/** How far a virtual list is scrolled: to tell the agent of its options, and to find one that is wanted. */
const SCREENS_TO_READ = 30;
const SCREENS_TO_SEARCH = 100;

/** A library that listens to its native select, for the browser's autofill, takes this for no choice. */
async function emptyNative(select: HTMLSelectElement, isEmptied: () => boolean): Promise<void> {
  const control = select as Element as HTMLInputElement;
  const before = select.value;
  setNatively(control, "value", "");
  announce(select);
  // If nothing listens, the site must still get what the person sees.
  if (!(await until(isEmptied))) setNatively(control, "value", before);
}

/** A pointer meets the innermost element, and a library may listen there. */
function wordsOf(option: Element): Element {
  const inner = [...option.children].find((child) => child.textContent.trim() === option.textContent.trim());
  return inner?.textContent.trim() && !inner.matches("a[href]") ? wordsOf(inner) : option;
}

export class Chooser {
  constructor(
    private readonly anatomy: Anatomy,
    private readonly popup: Popup,
    private readonly choices: Choices,
  ) {}

  async readOptions(): Promise<void> {
    const { popup, choices } = this;
    await this.openList();
    if (!popup.isOpen && !this.searchBox) return;
    const scrolled: WidgetOption[] = [];
    const isWhole = await scrollThrough(popup, SCREENS_TO_READ, () => {
      scrolled.push(...choices.listedOptions());
      return popup.isTakenOver;
    });
    choices.isPartlyRead = !isWhole;
    choices.noteOptions([...scrolled, ...choices.listedOptions()]);
  }

  async choose(label: string): Promise<void> {
    if (await this.pressOption(label)) await until(() => !this.popup.isOpen);
  }

  /** Nothing is taken away unless all that is wanted could be added. */
  async chooseSeveral(wanted: string[]): Promise<void> {
    const { choices } = this;
    await this.readOptions();
    const before = choices.chosen();
    for (const label of wanted) {
      if (before.includes(label)) continue;
      if (!(await this.pressOption(label))) return;
      choices.noteMarks();
    }
    for (const label of before) {
      if (wanted.includes(label) || this.popup.isTakenOver) continue;
      await this.remove(label);
      choices.noteMarks();
    }
  }

  /** Tries each way that a library may offer. If there is none, the value stays, and the read-back tells so. */
  async clear(): Promise<void> {
    const { input, frame } = this.anatomy;
    const { searchBox, choices } = this;
    const [chosen = ""] = choices.chosen();
    const isEmptied = () => choices.chosen().length === 0;
    const ways = [
      // Before the text is deleted, since some boxes then look empty and keep their choice.
      () => searchBox?.value && this.popup.escapeIn(searchBox),
      () => searchBox?.value && type(searchBox, ""),
      () => input && pressKey(input, "Backspace"),
      () => pressUnderPointer(withIcons(frame), CLEARER, () => !this.popup.isTakenOver),
      () => choices.nativeSelect && emptyNative(choices.nativeSelect, isEmptied),
      async () => {
        await this.openList();
        const blank = optionsIn(this.popup.list).find((option) => keyOf(option) === "" && !isDisabled(option));
        // Some lists let go of their choice when it is pressed again.
        const option = blank ?? this.listed(chosen);
        if (option) await this.popup.press(wordsOf(option));
      },
    ];
    for (const way of ways) {
      if (this.popup.isTakenOver) return;
      await way();
      if (await until(isEmptied, RENDER_MS / 2)) return;
    }
  }

  /** A completion that is the very text is pressed, since some boxes keep nothing else. */
  async typeText(text: string): Promise<void> {
    const { input, frame } = this.anatomy;
    if (!text && drawnValuesIn(frame)[0]) return this.clear();
    if (!input || !type(input, text) || !text) return;
    const completion = await until(() => this.listed(text), 2 * RENDER_MS);
    if (completion && !this.popup.isTakenOver) await this.popup.press(wordsOf(completion));
  }

  private get searchBox(): HTMLInputElement | undefined {
    return searchBoxOf(this.anatomy);
  }

  private async openList(): Promise<void> {
    const { popup } = this;
    await popup.open();
    const waitsForSearch = this.choices.seen?.length === 0 && this.searchBox;
    await until(() => !popup.isOpen || optionsIn(popup.list)[0], waitsForSearch ? RENDER_MS : FIRST_OPTIONS_MS);
  }

  private listed(label: string): HTMLElement | undefined {
    if (!this.popup.isOpen) return undefined;
    return optionsIn(this.popup.list).find((option) => asOption(option).label === label && !isDisabled(option));
  }

  /** False if there is no such option. */
  private async pressOption(label: string): Promise<boolean> {
    const { popup, choices } = this;
    const isOver = () => popup.isTakenOver || this.listed(label) !== undefined;
    await this.openList();
    // Scrolling comes first where it is sure to succeed, since a search may go by the options' keys.
    const wasSeen = choices.seen?.some((option) => option.label === label);
    if (!isOver() && (wasSeen || !this.searchBox)) await scrollThrough(popup, SCREENS_TO_SEARCH, isOver);
    if (!isOver()) await this.search(label, isOver);
    const option = this.listed(label);
    if (!option || popup.isTakenOver) return false;
    const textBefore = String(choices.shownTexts());
    await this.popup.press(wordsOf(option));
    await until(() => String(choices.shownTexts()) !== textBefore);
    return true;
  }

  private async search(label: string, isOver: () => boolean): Promise<void> {
    const { popup } = this;
    // A button may open a panel that has the search box in it.
    const inPanel = popup.layer?.querySelector<HTMLInputElement>(
      "input:is([type=search], [type=text], [role=combobox])",
    );
    const box = this.searchBox ?? inPanel;
    if (!box) return;
    const before = box.value;
    type(box, label);
    await popup.open();
    if (!(await until(isOver, SEARCH_MS))) type(box, before);
  }

  /** By the cross on its chip, or else by a second press in the list. */
  private async remove(label: string): Promise<void> {
    const { frame, combobox, input = combobox } = this.anatomy;
    let chip = drawnValuesIn(frame).find(({ text }) => text === label)?.holder ?? null;
    while (chip && !chip.querySelector(ICON)) chip = chip.parentElement;
    const cross = chip && !chip.contains(input) ? [...chip.querySelectorAll(ICON)].at(-1) : undefined;
    const isGone = () => !this.choices.chosen().includes(label);
    if (cross) await this.popup.press(cross);
    if (!cross || !(await until(isGone))) await this.pressOption(label);
  }
}
