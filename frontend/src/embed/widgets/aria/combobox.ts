// Any combobox: select-only or editable, for one option or several, wherever its list is drawn and whenever it is filled.

import { announce, setNatively, type } from "../../../core/hosts/page/control";
import type { Adapter, Widget, WidgetKind, WidgetOption, WidgetValue } from "../../../core/hosts/page/widget";
import { type Anatomy, anatomyOf, CLEARER, drawnValuesIn, ICON, isFreeText, MULTIPLE, takesSeveral } from "./anatomy";
import { mouse, pause, press, pressKey, RENDER_MS, until } from "./gestures";
import { keepingFocus } from "./keepFocus";
import { asOption, isChosen, isDisabled, keyOf, mirrorsOf, onMarkupChange, optionsIn, sentName, tidy } from "./markup";
import { Popup } from "./popup";
import { optionShownAs, splitChoices } from "./shownChoices";

/** A text box that opens a calendar has the role too, and a button that opens a list may lack it. */
const COMBOBOX = `[role=combobox]:not(select, textarea, [list], input[aria-haspopup=dialog], [aria-haspopup=grid]),
  button[aria-haspopup=listbox]:not([tabindex='-1'])`;
/** Time for a site to fetch options: when the list opens, and for words that were typed. */
const FIRST_OPTIONS_MS = 600;
const SEARCH_MS = 3000;

const known = new WeakMap<Element, Combobox>();

class Combobox implements Widget {
  readonly control: HTMLElement;
  readonly element: HTMLElement;
  readonly name: string | undefined;
  readonly onChange: Widget["onChange"];
  kind: WidgetKind;
  private readonly popup: Popup;
  private readonly mirror: HTMLInputElement | undefined;
  /** The options when the list was last open, if it has been. */
  private seen: WidgetOption[] | undefined;
  /** What the list had chosen while the box showed this text, which may be a prompt, or a summary such as "3 chosen". */
  private meaning: { text: string; chosen: string[] } | undefined;

  constructor(readonly anatomy: Anatomy) {
    const { combobox, input, frame } = anatomy;
    this.control = input ?? combobox;
    this.element = frame;
    this.name = sentName([this.control, ...mirrorsOf(frame)]);
    this.popup = new Popup(anatomy);
    const isMultiple = takesSeveral(anatomy) || this.isListMultiple();
    this.kind = isMultiple ? "choices" : isFreeText(anatomy) ? "text" : "choice";
    this.onChange = onMarkupChange(frame, () => this.shownTexts());
    this.mirror = mirrorsOf(frame).find((one) => one.hasAttribute("name")) as HTMLInputElement | undefined;
    if (this.kind !== "text") this.standingOptions();
  }

  parts(): Element[] {
    const { opener, frame } = this.anatomy;
    return [opener, this.popup.list, ...mirrorsOf(frame)].filter((part) => part !== undefined);
  }

  isLocked(): boolean {
    const { combobox, input } = this.anatomy;
    // A text box that is read-only is how libraries draw a select that has no search.
    const isReadOnly = !input && combobox.matches("[aria-readonly=true]");
    return isReadOnly || isDisabled(this.control) || isDisabled(combobox);
  }

  get(): WidgetValue {
    if (this.kind === "text") return this.anatomy.input?.value || undefined;
    return this.kind === "choices" ? this.chosen() : this.chosen()[0];
  }

  options(): WidgetOption[] | undefined {
    if (this.kind === "text") return undefined;
    const options = this.standingOptions() ?? this.seen;
    // An empty list under a text box is waiting for a search.
    return options?.length === 0 && this.searchBox ? undefined : options;
  }

  async loadOptions(): Promise<void> {
    if (this.kind === "text" || this.standingOptions()) return;
    await keepingFocus(async () => {
      if (this.popup.isOpen) return this.noteOptions();
      if (this.isLocked() || this.element.contains(document.activeElement) || !this.element.checkVisibility()) return;
      await this.popup.unseen(() => this.openList());
    });
  }

  set(value: WidgetValue): Promise<void> {
    const wanted = [value ?? []].flat().map(String).filter(Boolean);
    const { popup } = this;
    const change = async () => {
      await popup.enter();
      if (this.kind === "text") await this.typeText(wanted[0] ?? "");
      else if (this.kind === "choices") await this.chooseSeveral(wanted);
      else if (wanted[0]) await this.choose(wanted[0]);
      else await this.clear();
    };
    return keepingFocus(async () => {
      if (String(this.get() ?? "") !== String(wanted)) await popup.unseen(change);
    });
  }

  private get searchBox(): HTMLInputElement | undefined {
    const { input } = this.anatomy;
    return input?.matches("[readonly], [aria-readonly=true]") ? undefined : input;
  }

  private get nativeSelect(): HTMLSelectElement | undefined {
    return mirrorsOf(this.element).find((mirror) => mirror instanceof HTMLSelectElement);
  }

  private isListMultiple(): boolean {
    const { list, layer } = this.popup;
    return Boolean(list && layer?.contains(list.closest(MULTIPLE)));
  }

  private shownTexts(): string[] {
    const drawn = drawnValuesIn(this.element).map(({ text }) => text);
    const { input } = this.anatomy;
    const isSearching = this.kind === "choices" && this.searchBox;
    return drawn[0] || isSearching || !input?.value ? drawn : [tidy(input.value)];
  }

  private chosen(): string[] {
    const texts = this.shownTexts();
    if (texts.length === 0) return [];
    const text = texts.join(" ");
    if (this.meaning?.text === text) return this.meaning.chosen;
    const isPrompt = !this.seen && !this.searchBox && this.mirror?.isConnected && this.mirror.value === "";
    if (isPrompt) return [];
    const options = this.seen ?? [];
    if (this.kind !== "choices") return [optionShownAs(text, options)];
    const choices = texts.length === 1 && !this.searchBox ? splitChoices(text, options) : texts;
    return choices.map((choice) => optionShownAs(choice, options));
  }

  private listedOptions(): WidgetOption[] {
    const enabled = optionsIn(this.popup.list).filter((option) => !isDisabled(option));
    return enabled.map(asOption).filter(({ label, value }) => label && value !== "");
  }

  /** The options of a library that keeps them all in the page, so that nothing need be opened. */
  private standingOptions(): WidgetOption[] | undefined {
    const native = [...(this.nativeSelect?.options ?? [])].filter(({ value, disabled }) => value && !disabled);
    if (native[0]) return native.map(({ text, value }) => ({ label: tidy(text), value }));
    if (this.popup.isOpen || this.searchBox?.value || !optionsIn(this.popup.list)[0]) return undefined;
    this.noteOptions();
    return this.seen;
  }

  private noteOptions(): void {
    const listed = this.listedOptions();
    // A list may leave out what does not match the text, and what is chosen already.
    const chosen = this.kind === "choices" && this.searchBox ? this.chosen() : [];
    const kept = (this.seen ?? []).filter(({ label }) => this.searchBox?.value || chosen.includes(label));
    const isNew = ({ label }: WidgetOption) => !kept.some((one) => one.label === label);
    const isAllKnown = listed.every(({ label }) => this.seen?.some((one) => one.label === label));
    if (!isAllKnown || kept.length + listed.filter(isNew).length !== this.seen?.length) {
      this.seen = [...kept, ...listed.filter(isNew)];
    }
    if (this.isListMultiple()) this.kind = "choices";
    this.noteMeaning();
  }

  private noteMeaning(): void {
    const options = optionsIn(this.popup.list);
    const texts = this.shownTexts();
    const marksChoices = options.some((option) => option.matches("[aria-selected], [aria-checked]"));
    if (!marksChoices || this.searchBox?.value) return;
    const chosen = options.filter((one) => isChosen(one) && keyOf(one) !== "").map((one) => asOption(one).label);
    const isOption = (text: string) =>
      options.some((one) => asOption(one).label === optionShownAs(text, this.seen ?? []));
    if ([texts.join(" ")].every(isOption) || texts.every(isOption)) return;
    // In a list for one choice, the mark may be only the highlight. A list under a search may lack what is chosen.
    const isTelling = this.kind === "choices" ? chosen.length > 0 || !this.searchBox : !chosen[0] && !this.searchBox;
    if (isTelling) this.meaning = { text: texts.join(" "), chosen };
  }

  private async openList(): Promise<void> {
    const { popup } = this;
    await popup.open();
    const patienceMs = this.seen?.length === 0 && this.searchBox ? RENDER_MS : FIRST_OPTIONS_MS;
    await until(() => !popup.isOpen || optionsIn(popup.list)[0], patienceMs);
    if (popup.isOpen || this.searchBox) this.noteOptions();
  }

  private listed(label: string): HTMLElement | undefined {
    if (!this.popup.isOpen) return undefined;
    return optionsIn(this.popup.list).find((option) => asOption(option).label === label && !isDisabled(option));
  }

  /** Presses an option, and first searches for it if the list does not have it. False if there is none. */
  private async pressOption(label: string): Promise<boolean> {
    const { popup } = this;
    if (!popup.isOpen) await this.openList();
    // A button may open a panel that has the search box in it.
    const search =
      this.searchBox ?? popup.layer?.querySelector<HTMLInputElement>("input[type=search], input[role=combobox]");
    let option = this.listed(label);
    if (!option && search && !popup.isTakenOver) {
      const before = search.value;
      type(search, label);
      await popup.open();
      await until(() => popup.isTakenOver || this.listed(label), SEARCH_MS);
      option = this.listed(label);
      if (!option && !popup.isTakenOver) type(search, before);
    }
    if (!option || popup.isTakenOver) return false;
    const textBefore = String(this.shownTexts());
    await press(option);
    await until(() => String(this.shownTexts()) !== textBefore);
    return true;
  }

  private async choose(label: string): Promise<void> {
    if (await this.pressOption(label)) await until(() => !this.popup.isOpen);
  }

  /** Nothing is taken away unless all that is wanted could be added. */
  private async chooseSeveral(wanted: string[]): Promise<void> {
    await this.openList();
    const before = this.chosen();
    for (const label of wanted) {
      if (before.includes(label)) continue;
      if (!(await this.pressOption(label))) return;
      this.noteMeaning();
    }
    for (const label of before) {
      if (wanted.includes(label) || this.popup.isTakenOver) continue;
      await this.remove(label);
      this.noteMeaning();
    }
  }

  /** By the cross on its chip, or else by a second press in the list. */
  private async remove(label: string): Promise<void> {
    let chip = drawnValuesIn(this.element).find(({ text }) => text === label)?.holder ?? null;
    while (chip && !chip.querySelector(ICON)) chip = chip.parentElement;
    const cross = chip && !chip.contains(this.control) ? [...chip.querySelectorAll(ICON)].at(-1) : undefined;
    const isGone = () => !this.chosen().includes(label);
    if (cross) await press(cross);
    if (!cross || !(await until(isGone))) await this.pressOption(label);
  }

  /** Tries each way that a library may offer. If there is none, the value stays, and the read-back tells so. */
  private async clear(): Promise<void> {
    const { input, frame } = this.anatomy;
    const { nativeSelect, searchBox } = this;
    const ways = [
      () => searchBox?.value && type(searchBox, ""),
      () => input && pressKey(input, "Backspace"),
      () => this.pressClearer(frame),
      () => nativeSelect && emptyNative(nativeSelect),
      () => this.pressBlankOption(),
    ];
    for (const way of ways) {
      if (this.popup.isTakenOver) return;
      await way();
      if (await until(() => this.chosen().length === 0, RENDER_MS / 2)) return;
    }
  }

  /** The cross may be there only under the pointer. */
  private async pressClearer(frame: HTMLElement): Promise<void> {
    const hovered = [frame, frame.parentElement ?? frame];
    for (const one of hovered) mouse(one, "mouseover", "mouseenter");
    await pause();
    const clearer = [...frame.querySelectorAll(CLEARER)].at(-1);
    if (clearer) await press(clearer);
    for (const one of hovered) mouse(one, "mouseout", "mouseleave");
  }

  private async pressBlankOption(): Promise<void> {
    await this.openList();
    const blank = optionsIn(this.popup.list).find((option) => keyOf(option) === "" && !isDisabled(option));
    if (blank) await press(blank);
  }

  /** A completion that is the very text is pressed, since some boxes keep nothing else. */
  private async typeText(text: string): Promise<void> {
    const { input } = this.anatomy;
    if (!input || !type(input, text)) return;
    const completion = await until(() => this.listed(text));
    if (completion && !this.popup.isTakenOver) await press(completion);
  }
}

/** A library that listens to its native select, for the browser's autofill, takes this for no choice. */
function emptyNative(select: HTMLSelectElement): void {
  const control = select as Element as HTMLInputElement;
  const before = select.value;
  setNatively(control, "value", "");
  announce(select);
  // If nothing listens, the site must still get what the person sees. A library that does listen sets it again.
  setNatively(control, "value", before);
}

export const adapter: Adapter = (form) => {
  const comboboxes = [...form.querySelectorAll<HTMLElement>(COMBOBOX)].map((element) => {
    const widget = known.get(element) ?? new Combobox(anatomyOf(element));
    known.set(element, widget);
    return widget;
  });
  const parts = comboboxes.flatMap((widget) => widget.parts());
  return comboboxes.filter(({ control }) => !parts.some((part) => part.contains(control)));
};
