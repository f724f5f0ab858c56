// What is known of a combobox's options, and which of them its closed box shows as chosen.

import type { WidgetOption } from "../../../core/hosts/page/widget";
import { type Anatomy, drawnValuesIn, MULTIPLE, searchBoxOf, takesSeveral } from "./anatomy";
import { asOption, isChosen, isDisabled, keyOf, mirrorsOf, optionsIn, tidy } from "./markup";
import type { Popup } from "./popup";

const PROMPT = /^(--|(please|select|choose|pick|bitte|choisi|sélectionn|seleccion|elij|elige)\S*(\s|$))|(\.\.\.|…)$/i;
/** The chip that stands for those that do not fit. */
const AND_MORE = /^\+ ?\d/;
/** An option of a list that draws only the rows in view. */
const VIRTUAL = "[aria-setsize], [style*=absolute], .ant-select-item-option";

/** A box may show less of an option than its list does, or the option's key. */
function optionShownAs(text: string, options: WidgetOption[]): WidgetOption | undefined {
  const meant = options.filter(({ label, value }) => value === text || label.startsWith(`${text} `));
  return options.find(({ label }) => label === text) ?? (meant.length === 1 ? meant[0] : undefined);
}

/** Splits "Oslo, Washington, D.C." at the commas that are in no option's words. */
function splitChoices(text: string, options: WidgetOption[]): string[] {
  const pieces = text.split(", ");
  const labels = new Set(options.map(({ label }) => label));
  const choices: string[] = [];
  while (pieces.length > 0) {
    const last = pieces.findLastIndex((_, at) => labels.has(pieces.slice(0, at + 1).join(", ")));
    choices.push(pieces.splice(0, Math.max(last, 0) + 1).join(", "));
  }
  return choices;
}

function withoutRepeats(options: WidgetOption[]): WidgetOption[] {
  return [...new Map(options.map((option) => [option.label, option])).values()];
}

export class Choices {
  isMultiple: boolean;
  /** The options when the list was last seen, if it has been. */
  seen: WidgetOption[] | undefined;
  /** The list was too long to be read to its end. */
  isPartlyRead = false;
  /** Those that the list last marked as chosen, if it marks any at all. */
  private marked: string[] | undefined;
  /** What was chosen while the box showed a text that is no option: a prompt, or a summary such as "3 chosen". */
  private meaning: { text: string; chosen: string[] } | undefined;
  private readonly mirror: HTMLInputElement | undefined;

  constructor(
    private readonly anatomy: Anatomy,
    private readonly popup: Popup,
  ) {
    this.isMultiple = takesSeveral(anatomy) || this.isListMultiple();
    this.mirror = mirrorsOf(anatomy.frame).find((one) => one.hasAttribute("name")) as HTMLInputElement | undefined;
    this.standingOptions();
  }

  get nativeSelect(): HTMLSelectElement | undefined {
    return mirrorsOf(this.anatomy.frame).find((mirror) => mirror instanceof HTMLSelectElement);
  }

  shownTexts(): string[] {
    const { input, frame } = this.anatomy;
    const drawn = drawnValuesIn(frame).map(({ text }) => text);
    const isSearching = this.isMultiple && this.searchBox;
    return drawn[0] || isSearching || !input?.value ? drawn : [tidy(input.value)];
  }

  chosen(): string[] {
    const texts = this.shownTexts();
    const text = texts.join(" ");
    if (this.meaning?.text === text) return this.meaning.chosen;
    const options = this.seen ?? [];
    const known = optionShownAs(text, options);
    if (known) return [known.label];
    if (!text || this.isPrompt(text)) return [];
    if (!this.isMultiple) return [text];
    const pieces = texts.length === 1 && !this.searchBox ? splitChoices(text, options) : texts;
    const labels = pieces.map(
      (piece) => optionShownAs(piece, options) ?? optionShownAs(piece.replace(/,$/, ""), options),
    );
    return pieces.flatMap((piece, at) => labels[at]?.label ?? (piece === "," ? [] : piece));
  }

  /** The options of a library that keeps them all in the page, so that nothing need be opened. */
  standingOptions(): WidgetOption[] | undefined {
    const native = [...(this.nativeSelect?.options ?? [])].filter(({ value, disabled }) => value && !disabled);
    if (native[0]?.text) {
      this.seen = native.map(({ text, value }) => ({ label: tidy(text), value }));
      return this.seen;
    }
    const listed = optionsIn(this.popup.list);
    if (this.popup.isOpen || this.searchBox?.value || !listed[0] || listed[0].matches(VIRTUAL)) return undefined;
    this.noteOptions(this.listedOptions());
    return this.seen;
  }

  listedOptions(): WidgetOption[] {
    const enabled = optionsIn(this.popup.list).filter((option) => !isDisabled(option));
    return enabled.map(asOption).filter(({ label, value }) => label && value !== "");
  }

  noteOptions(listed: WidgetOption[]): void {
    this.isMultiple ||= this.isListMultiple();
    // A list under a search box may leave out what does not match its text, and what is chosen already.
    const chosen = this.isMultiple && this.searchBox ? this.chosen() : [];
    const isKept = ({ label }: WidgetOption) =>
      this.searchBox?.value || chosen.includes(label) || listed.some((one) => one.label === label);
    this.seen = withoutRepeats([...(this.searchBox ? (this.seen ?? []).filter(isKept) : []), ...listed]);
    this.noteMarks();
  }

  noteMarks(): void {
    const options = optionsIn(this.popup.list);
    const hasMarks = options.some((option) => option.matches("[aria-selected], [aria-checked]"));
    const isWhole = !this.searchBox?.value && !options[0]?.matches(VIRTUAL);
    const chosen = options.filter((one) => isChosen(one) && keyOf(one) !== "");
    // A box with the focus shows all its chips, where the list has closed or cannot tell.
    const hasAllChips = this.isMultiple && this.searchBox && !this.shownTexts().some((text) => AND_MORE.test(text));
    const byChips = hasAllChips ? this.chosen() : undefined;
    this.marked = hasMarks && isWhole ? chosen.map((one) => asOption(one).label) : byChips;
    this.noteMeaning();
  }

  /** A box may sum up its choices only once it is closed, so this is called then too. */
  noteMeaning(): void {
    const { marked } = this;
    const texts = this.shownTexts();
    const text = texts.join(" ");
    const isOption = (one: string) => optionShownAs(one, this.seen ?? []) !== undefined;
    if (!marked || isOption(text) || texts.every(isOption)) return;
    // In a list for one choice, a mark may be only the highlight. A list under a search box may lack what is chosen.
    const isSummary = this.isMultiple && (!this.searchBox || texts.some((one) => AND_MORE.test(one)));
    const isPrompt = !this.searchBox && marked.length === 0;
    if (isSummary || isPrompt) this.meaning = { text, chosen: marked };
  }

  private get searchBox(): HTMLInputElement | undefined {
    return searchBoxOf(this.anatomy);
  }

  /** For a text that is no known option. */
  private isPrompt(text: string): boolean {
    if (this.anatomy.input) return false;
    return this.mirror?.isConnected ? this.mirror.value === "" : PROMPT.test(text);
  }

  private isListMultiple(): boolean {
    const { list, layer } = this.popup;
    return Boolean(list && layer?.contains(list.closest(MULTIPLE)));
  }
}
