// Finds the page's own buttons that add a row to a list, and remove one. A click cannot be taken back, so a button
// counts only if it can neither submit nor navigate, and nothing but the list stands between it and the list's rows.

import type { Field } from "../../../generated/wire";
import { allControls, type Control, controlsOf, type Matched } from "../match";
import { widgetAround } from "../widget";
import { essenceOf } from "./spelling";

const CLICKABLE = "button, a, input[type=button], [role=button], [data-codraft-add-row], [data-codraft-remove-row]";
const NAMED_CONTROL = ":is(input:not([type=hidden]), select, textarea)[name]";
const ADD_WORDS =
  /^\+$|^\+ |\b(add|another|new (row|line|item|entry)|hinzuf[üu]gen|weitere[rsn]?|neue[rs]? (zeile|position|eintrag)|ajouter|nouvelle ligne|a[ñn]adir|agregar|a[ñn]ade|nueva (fila|l[ií]nea))\b/i;
const ADD_MARKUP =
  ".add-row, .add-row > a, .add_fields, .add-form-row, .add_item_link, [data-formset-add], [data-action*='#add' i]";
const REMOVE_WORDS = /^[×✕✖x−–-]$|\b(remove|delete|entfernen|l[öo]schen|supprimer|retirer|eliminar|quitar|borrar)\b/i;
const REMOVE_MARKUP =
  ".delete-row, .inline-deletelink, .remove_fields, .remove-form-row, [data-formset-delete-button], [data-action*='#remove' i]";
/** These send something to the site, or stop the page with a question. */
const HAS_CONSEQUENCES =
  "[data-confirm], [data-turbo-confirm], [hx-confirm], [onclick*=confirm], [hx-delete], [data-method], [data-turbo-method]";

const follows = (one: Node, other: Node) =>
  Boolean(other.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING);

function wordsOn(button: Element): string[] {
  const texts = [button.textContent, ...["aria-label", "title", "value"].map((name) => button.getAttribute(name))];
  return texts.flatMap((text) => text?.trim() || []);
}

function isHarmless(element: Element): boolean {
  if (element.matches(":disabled, [aria-disabled=true]") || element.matches(HAS_CONSEQUENCES)) return false;
  const { type, form } = element as HTMLButtonElement;
  if (form && type !== "button") return false;
  const href = element.getAttribute("href") ?? "";
  return /^(#!?|javascript:.*|)$/.test(href.trim());
}

/** A page hides its Add button at the most rows that it allows. In a hidden step, the button is hidden with its list. */
function isWithdrawn(button: Element, rows: Element[]): boolean {
  for (let one: Element | null = button; one && !one.contains(rows[0] ?? null); one = one.parentElement) {
    if (one.hasAttribute("hidden") || getComputedStyle(one).display === "none") return true;
  }
  return false;
}

function buttonsIn(element: Element, words: RegExp, markup: string): HTMLElement[] {
  return [...element.querySelectorAll<HTMLElement>(CLICKABLE)].filter(
    (one) => isHarmless(one) && (one.matches(markup) || wordsOn(one).some((text) => words.test(text))),
  );
}

/** Whether a button, or the section that it alone is in, names the list. For a list with no row to go by. */
function namesList(button: Element, { key, label }: Field, others: Element[]): boolean {
  let section = button;
  while (section.parentElement?.localName !== "form" && section.parentElement) {
    const { parentElement } = section;
    if (others.some((other) => other !== button && parentElement.contains(other))) break;
    section = parentElement;
  }
  const markup = essenceOf(section.outerHTML);
  return [key, label].some((name) =>
    markup.includes(
      essenceOf(name)
        .replace(/(ATTRIBUTES|SET)$/, "")
        .replace(/E?S$/, ""),
    ),
  );
}

export function addButtonOf(form: HTMLFormElement, field: Field, list: Matched | undefined): HTMLElement | undefined {
  const rows: Element[] = allControls(list);
  const usable = (button: Element) => isHarmless(button) && !isWithdrawn(button, rows);
  const listNamedBy = (button: Element) => button.getAttribute("data-codraft-add-row");
  const given = [...form.querySelectorAll<HTMLElement>("[data-codraft-add-row]")];
  const named = given.filter((button) => [field.name, field.key].includes(listNamedBy(button) ?? ""));
  const [first] = rows;
  const last = rows.at(-1);
  // A list in a row has a button in each row, all of one name.
  const ownNamed = named.find((button) => last && follows(button, last)) ?? named.at(-1);
  if (ownNamed) return usable(ownNamed) ? ownNamed : undefined;

  const candidates = buttonsIn(form, ADD_WORDS, `${ADD_MARKUP}, [data-codraft-add-row]`).filter(
    (button) => usable(button) && !listNamedBy(button) && !widgetAround(form, button),
  );
  // Django's admin keeps a hidden row to copy, whose controls are no fields.
  const others = controlsOf(form).filter(
    (control) => control.type !== "hidden" && !rows.includes(control) && !control.name?.includes("__prefix__"),
  );
  if (!first || !last) {
    const naming = candidates.filter((button) => namesList(button, field, [...candidates, ...others]));
    const marked = candidates.filter((button) => given.includes(button));
    return [naming, marked].find((found) => found.length === 1)?.[0];
  }
  const lastRow = rowElementOf(form, list, (list?.children.size ?? 0) - 1);
  const strangers = others.filter((control) => !lastRow?.contains(control));
  const isClear = (from: Element, to: Element) => !strangers.some((one) => follows(one, from) && follows(to, one));
  const after = candidates.filter((button) => follows(button, last) && isClear(last, button));
  const before = candidates.filter((button) => follows(first, button) && isClear(button, first)).reverse();
  const beside = [...after, ...before].filter((button) => !isInOtherSection(button, last));
  const isInRow = (button: Element) => Boolean(lastRow?.contains(button));
  for (let around = last.parentElement; around; around = around.parentElement) {
    const near = beside.filter((button) => around.contains(button) && !isInRow(button));
    if (near[0])
      return (
        near.find((button) => given.includes(button)) ??
        near.find((button) => namesList(button, field, candidates)) ??
        near[0]
      );
  }
  return beside[0];
}

/** A button under a heading of its own, such as "Attachments", is not the list's. */
function isInOtherSection(button: Element, control: Element): boolean {
  const section = button.closest("fieldset, section");
  return section !== null && !section.contains(control);
}

/** The outermost element that holds one row, and no other field. `undefined` for a row that has no element. */
function rowElementOf(form: HTMLFormElement, list: Matched | undefined, position: number): Element | undefined {
  const own: Element[] = allControls([...(list?.children.values() ?? [])][position]);
  const others = allControls(list).filter((control) => !own.includes(control));
  let row = own[0];
  while (row && !own.every((control) => row?.contains(control))) row = row.parentElement ?? undefined;
  const holdsOthers = (element: Element) => element === form || others.some((control) => element.contains(control));
  if (!row || holdsOthers(row)) return undefined;
  const hasRemove = (element: Element) => removeButtonsIn(element).length > 0;
  // Its remove button may stand beside the element that holds its controls.
  for (let wider: Element | null = row; wider && !holdsOthers(wider); wider = wider.parentElement) {
    if (wider !== row && hasStrangers(wider, row)) break;
    if (hasRemove(wider)) return wider;
  }
  return row;
}

function hasStrangers(wider: Element, row: Element): boolean {
  return [...wider.querySelectorAll(NAMED_CONTROL)].some((control) => !row.contains(control));
}

function removeButtonsIn(row: Element): HTMLElement[] {
  return buttonsIn(row, REMOVE_WORDS, `${REMOVE_MARKUP}, [data-codraft-remove-row]`);
}

/** The last row's own remove button, unless the person has entered something in the row that is no field, such as a file. */
export function removeButtonOf(form: HTMLFormElement, list: Matched): HTMLElement | undefined {
  const row = rowElementOf(form, list, list.children.size - 1);
  if (!row) return undefined;
  const fields = allControls(list);
  const unread = [...row.querySelectorAll<Control>(NAMED_CONTROL)].filter((control) => !fields.includes(control));
  if (unread.some((control) => control.matches(":user-valid, :user-invalid, :focus") || control.files?.length)) {
    return undefined;
  }
  const buttons = removeButtonsIn(row).filter((button) => !widgetAround(form, button));
  return buttons.length === 1 ? buttons[0] : undefined;
}

export function press(button: HTMLElement): void {
  // A link to `#` whose handler does not prevent it would change the address, and scroll to the top.
  const stay = (event: Event) => button.getAttribute("href")?.startsWith("#") && event.preventDefault();
  addEventListener("click", stay);
  button.click();
  removeEventListener("click", stay);
}
