// Choices.js. Its instance cannot be reached from the page, and its select may hold no more than what is chosen. So it
// is read from what it draws, and worked with the events of a mouse and a keyboard. Pages rename its classes freely,
// but not its data attributes.

import { announce } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { withoutFocusing } from "../withoutFocusing";
import { type Choice, enhancedSelect, type Native, searchResult, wordsOf } from "./enhancedSelect";

interface Choices {
  removeActiveItems(): void;
  setChoiceByValue(value: string): void;
  _handleButtonAction?(this: Choices): void;
}

const KEY_CODES = { Enter: 13, Backspace: 8 };

function choiceDrawnAs(item: HTMLElement): Choice {
  const isExtra = (node: Node) => node instanceof Element && node.matches("[data-button], [id$='-description']");
  const words = [...item.childNodes].filter((node) => !isExtra(node)).map((node) => node.textContent);
  return { label: wordsOf(words.join("")), value: "placeholder" in item.dataset ? "" : (item.dataset.value ?? "") };
}

function press(target: Element | null | undefined): void {
  target?.dispatchEvent(new MouseEvent("mousedown", { bubbles: true, cancelable: true }));
}

/** The event does not bubble, or the page might take Enter for a wish to submit. */
function pressKey(box: Element, key: keyof typeof KEY_CODES): void {
  box.dispatchEvent(new KeyboardEvent("keydown", { key, keyCode: KEY_CODES[key], cancelable: true }));
}

/**
 * No person can go back to a disabled placeholder. Where the class is a global, the instance can: it shows itself when
 * it handles the press of a button.
 */
function emptyByInstance(control: Native, element: HTMLElement): void {
  const prototype = (window as { Choices?: { prototype: Choices } }).Choices?.prototype;
  const handle = prototype?._handleButtonAction;
  if (!prototype || !handle) return;
  prototype._handleButtonAction = function () {
    this.removeActiveItems();
    this.setChoiceByValue("");
  };
  const button = element.appendChild(document.createElement("div"));
  button.dataset.button = "";
  press(button);
  button.remove();
  prototype._handleButtonAction = handle;
  // A select that is left with no choice would take its first option.
  control.value = "";
  announce(control);
}

function widgetFor(control: Native, element: HTMLElement): Widget {
  const isMultiple = element.dataset.type !== "select-one";
  const isTags = control instanceof HTMLInputElement;
  const box = element.querySelector<HTMLInputElement>("input:not([data-choice])");
  const list = control.nextElementSibling;
  const items = () => [...(list?.children ?? [])] as HTMLElement[];
  const chosen = () => items().map(choiceDrawnAs);
  const rows = () => [...element.querySelectorAll<HTMLElement>("[data-choice][data-id][data-choice-selectable]")];
  const rowFor = (value: string) => rows().find((row) => choiceDrawnAs(row).value === value);
  /** A list that starts with nothing to choose is filled by searching. */
  const isSearched = isTags || rows().every((row) => choiceDrawnAs(row).value === "");
  /** The list as it was before the person began to search in it. */
  let unfiltered: Choice[] = [];
  /** The placeholder is not always in the list, but it can still be chosen by its id. */
  let placeholderId: string | undefined;

  function offered(): Choice[] {
    if (!box?.value) {
      // A list with a limit draws only its first options, and one of several choices leaves out those that are chosen.
      const native = [...control.querySelectorAll<HTMLOptionElement>("option:enabled")];
      const all = [
        ...native.map(({ label, value }) => ({ label: wordsOf(label), value })),
        ...rows().map(choiceDrawnAs),
      ];
      unfiltered = [...new Map([...all, ...chosen()].map((choice) => [choice.value, choice])).values()];
    }
    return unfiltered;
  }

  /** The box takes keys only while it believes that it has the focus. */
  async function inBox(act: (box: HTMLInputElement) => unknown): Promise<void> {
    if (!box) return;
    announce(box, ["focus"]);
    await act(box);
    if (box.matches(":focus")) return;
    if (box.value) type(box, "");
    announce(box, ["blur"]);
    if (!isMultiple) announce(element, ["blur"]);
  }

  function type(into: HTMLInputElement, text: string): void {
    into.value = text;
    into.dispatchEvent(new Event("input"));
    into.dispatchEvent(new KeyboardEvent("keyup"));
  }

  async function add({ label, value, isNew }: Choice): Promise<void> {
    if (!isNew && rowFor(value)) return press(rowFor(value));
    await inBox(async (box) => {
      type(box, label);
      if (isTags) return pressKey(box, "Enter");
      const isIt = (choice: Choice) => (isNew ? choice.label === label : choice.value === value);
      const row = await searchResult(() => rows().find((one) => isIt(choiceDrawnAs(one))));
      if (!box.matches(":focus")) press(row);
    });
  }

  async function remove(item: HTMLElement): Promise<void> {
    const button = item.querySelector("[data-button]");
    if (button) return press(button);
    if (isMultiple) {
      return inBox((box) => {
        press(item);
        pressKey(box, "Backspace");
      });
    }
    const standIn = document.createElement("div");
    Object.assign(standIn.dataset, { choice: "", id: placeholderId });
    press(rowFor("") ?? element.appendChild(standIn));
    standIn.remove();
    if (chosen().some(({ value }) => value !== "")) emptyByInstance(control, element);
  }

  async function choose(choices: Choice[]): Promise<void> {
    placeholderId = items().find((item) => choiceDrawnAs(item).value === "")?.dataset.id ?? placeholderId;
    const isWanted = (item: HTMLElement) => choices.some(({ value }) => value === choiceDrawnAs(item).value);
    const unwanted = items().filter((item) => choiceDrawnAs(item).value !== "" && !isWanted(item));
    if (isMultiple || choices.length === 0) for (const item of unwanted) await remove(item);
    for (const choice of choices) if (!chosen().some(({ value }) => value === choice.value)) await add(choice);
  }

  return enhancedSelect({
    control,
    element,
    isMultiple,
    chosen,
    offered,
    isOpenEnded: () => isSearched,
    obtain: (label) => (isSearched ? { label, value: label, isNew: true } : undefined),
    choose: (choices) => withoutFocusing([element, box], () => choose(choices)),
    isLocked: () => element.getAttribute("aria-disabled") === "true",
  });
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<Native>("[data-choice=active]")].flatMap((control) => {
    const element = control.parentElement?.closest<HTMLElement>("[data-type]");
    return element ? widgetFor(control, element) : [];
  });
