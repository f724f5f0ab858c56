// Finds rows whose names do not tell that they are rows: sibling elements with the same fields, as React and Vue draw.

import { tidy } from "../../core/hosts/page/labels";
import { widgetOf } from "../../core/hosts/page/widget";
import { childrenOf } from "./childrenOf";
import type { PageField } from "./pageField";
import { keyFrom, withoutNumbers } from "./text";

const BUTTON = "button,[role=button],a,[type=button]";
const ADD = /^\+|\b(add|another|new|ajouter|añadir|agregar|aggiungi|adicionar|toevoegen)\b|hinzufügen|添加|新增|追加/i;
const REMOVE =
  /^[×✕✖x−-]$|\b(remove|delete|entfernen|supprimer|retirer|eliminar|quitar|rimuovi|remover)\b|löschen|删除|削除/i;

/** The kinds of row that each element has held. A list that is down to one row is still a list. */
const knownRows = new WeakMap<Element, Set<string>>();

function says(button: Element, words: RegExp): boolean {
  const names = [button.textContent, ...["aria-label", "title", "value"].map((name) => button.getAttribute(name))];
  return names.some((name) => words.test(tidy(name)));
}

function hasButton(element: Element, words: RegExp): boolean {
  const buttons = element.matches(BUTTON) ? [element] : [...element.querySelectorAll(BUTTON)];
  return buttons.some((button) => says(button, words));
}

/** The fields in each element of the form. */
function fieldsByElement(form: HTMLFormElement, fields: PageField[]): Map<Element, PageField[]> {
  const byElement = new Map<Element, PageField[]>();
  for (const field of fields) {
    let node: Element | null = widgetOf(field.controls[0])?.element ?? field.controls[0];
    for (; node && node !== form; node = node.parentElement) {
      if (!byElement.get(node)?.push(field)) byElement.set(node, [field]);
    }
  }
  return byElement;
}

function makeRows(rows: Element[], inside: (element: Element) => PageField[]): void {
  const [firstRow] = rows as [Element];
  const [first] = inside(firstRow) as [PageField];
  const isOwn = (element: Element, title: string) => firstRow.contains(element) || /\d/.test(title);
  const section = first.sections.find(({ element, title }) => !isOwn(element, title)) ?? first.sections[0];
  const holdsValues = rows.every((row) => inside(row).length === 1);
  const label = withoutNumbers(first.label);
  const title = (holdsValues && label) || withoutNumbers(section?.title ?? "") || "Rows";
  const list = { key: (holdsValues && first.name) || keyFrom(title) || "rows", title, place: label };
  for (const [position, row] of rows.entries()) {
    for (const field of inside(row)) {
      const key = field.name || keyFrom(withoutNumbers(field.label)) || "field";
      field.steps = [list, { key: `#${position}`, isRow: true }, ...(holdsValues ? [] : [{ key }])];
    }
  }
}

export function findRepeatedGroups(form: HTMLFormElement, fields: PageField[]): void {
  const byName = Map.groupBy(fields, ({ name }) => name);
  const isLoose = ({ name, steps }: PageField) => !name || (steps.length === 1 && byName.get(name)?.length !== 1);
  if (!fields.some(isLoose)) return;
  const byElement = fieldsByElement(
    form,
    fields.filter(({ template }) => !template),
  );
  const inside = (element: Element) => byElement.get(element) ?? [];

  function kindOf(element: Element): string {
    const [first] = inside(element);
    return withoutNumbers([element.localName, first?.sections[0]?.title, first?.label, first?.name].join("|"));
  }

  /** Whether the next thing after an element, before any other field, is a button that adds a row. */
  function isBeforeAddButton(element: Element): boolean {
    for (let node: Element | null = element; node && node !== form; node = node.parentElement) {
      for (let next = node.nextElementSibling; next; next = next.nextElementSibling) {
        if (byElement.has(next)) return false;
        const isSubmit = next.matches("[type=submit]") || next.querySelector("[type=submit]") !== null;
        if (hasButton(next, ADD) && !isSubmit) return true;
      }
    }
    return false;
  }

  function looksLikeRow(element: Element): boolean {
    const [first] = inside(element);
    const section = first?.sections[0];
    const isNumbered = section && element.contains(section.element) && /\b1$/.test(section.title);
    const hasNumberedLabels = inside(element).every(({ label }) => /\b1\b/.test(label));
    return element.localName === "tr" || isNumbered || hasNumberedLabels || hasButton(element, REMOVE);
  }

  function areRows(alike: Element[]): boolean {
    const last = alike.at(-1) as Element;
    if (alike.length > 1) {
      const areGroups = alike.every((one) => inside(one).length > 1 && inside(one)[0]?.label);
      return areGroups || hasButton(last, REMOVE) || isBeforeAddButton(last);
    }
    // Of the elements around a lone row, the row is the one whose children are its fields.
    const parts = childrenOf(last).filter((child) => byElement.has(child));
    const holdsRow = parts.some((part) => looksLikeRow(part) && (inside(part).length > 1 || hasButton(part, REMOVE)));
    const areRepeats = parts.length > 1 && new Set(parts.map(kindOf)).size === 1;
    const isOneOfSeveral =
      inside(last).length === 1 && !hasButton(last, REMOVE) && inside(last.parentElement as Element).length > 1;
    return !holdsRow && !areRepeats && !isOneOfSeveral && looksLikeRow(last) && isBeforeAddButton(last);
  }

  function search(parent: Element): void {
    const children = childrenOf(parent).filter((child) => byElement.has(child));
    for (const [kind, alike] of Map.groupBy(children, kindOf)) {
      const areLoose = alike.every((one) => inside(one).every(isLoose));
      if (areLoose && (knownRows.get(parent)?.has(kind) || areRows(alike))) {
        knownRows.set(parent, (knownRows.get(parent) ?? new Set<string>()).add(kind));
        makeRows(alike, inside);
      } else alike.forEach(search);
    }
  }

  search(form);
}
