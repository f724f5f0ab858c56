// What a page calls a control. This is the accessible name but for one thing: that name takes in the values of the
// controls inside a label, and error text too. A label here never does, as it leaves the page before any consent.

import { widgetOf, widgetsIn } from "./widget";

export const FIELD =
  "input:not([type=hidden],[type=submit],[type=button],[type=reset]),select,textarea,[contenteditable]," +
  "[role=combobox],[role=listbox],[role=textbox],[role=switch],[role=radio],[role=checkbox]";
export const HEADING = "h1,h2,h3,h4,h5,h6,[role=heading]";
const NO_WORDS = `${FIELD},button,output,script,style,template,svg,datalist,[hidden],[aria-hidden=true]`;
const LIVE = "[aria-live],[role=status],[role=tooltip],[class*=counter],[class*=-count]";
const LABEL = "label,dt,[class*=label],[class*=Label]";
const ERROR_CLASS = /error|invalid|danger|text-red|destructive/i;
const HINT_CLASS = /help|hint|form-text|description( |$)/i;
const STATE = /^(on|off|yes|no|(en|dis)abled|(in)?active|ja|nein|ein|aus|oui|non|s[ií]|\P{L})*$/iu;
/** A star or "(required)", and a counter such as "12/200". */
const DECORATION = /[*＊]|\(required\)|\(?\b\d+ ?\/ ?\d+\)?$/gi;
/** React, Vue and their component libraries number these as they draw, so they differ after a reload. */
const GENERATED = /^(el-id-|[:«_]r_?\w+[:»_]|(mui|radix|reka|headlessui|base-ui|mat-radio-group)-|react-aria|v-\d)/i;

/** Codraft tags each control with `data-codraft-field` too, and then keeps here what the site had written there. */
export const SITES_TAG = "data-codraft-given";
const TAGGED_BY_SITE = `[${SITES_TAG}],[data-codraft-field]:not([data-codraft-form])`;

/** The nearest element with an attribute, on or around a control or its widget. */
export function markedAround(control: Element, attribute: string): Element | undefined {
  return control.closest(`[${attribute}]`) ?? widgetOf(control)?.element.closest(`[${attribute}]`) ?? undefined;
}

/** The name that the site gives a control, if it gives one that lasts. */
export function ownNameOf(control: Element): string {
  const name = widgetOf(control)?.name ?? control.getAttribute("name") ?? "";
  const own = GENERATED.test(name) ? "" : name;
  const tagged = control.closest(TAGGED_BY_SITE) ?? widgetOf(control)?.element.closest(TAGGED_BY_SITE);
  if (!tagged || (own && tagged !== control)) return own;
  return tagged.getAttribute(SITES_TAG) ?? tagged.getAttribute("data-codraft-field") ?? own;
}

export function holdsField(element: Element): boolean {
  return element.matches(FIELD) || element.querySelector(FIELD) !== null;
}

/** Whether an element is styled or announced as an error. A wrapper around a faulty field is so too. */
export function looksLikeError(element: Element): boolean {
  const names = `${element.getAttribute("class")} ${/[-_]error$|^error_/.test(element.id) ? "error" : ""}`;
  return ERROR_CLASS.test(names) || element.matches("[role=alert],[data-valmsg-for]");
}

export function looksLikeHint(element: Element): boolean {
  return HINT_CLASS.test(`${element.getAttribute("class")} ${element.id}`);
}

export function tidy(text: string | null | undefined): string {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

function bare(label: string | null | undefined): string {
  return tidy(tidy(label).replace(DECORATION, "")).replace(/ ?[:：]$/, "");
}

/** An element's own words. In a label, what follows the box that it wraps is left out: that is a unit or a message. */
export function wordsIn(root: Element): string {
  const form = root.closest("form");
  const drawn = form ? widgetsIn(form).map(({ element }) => element) : [];
  let words = "";
  let isOver = false;
  const visit = (node: Node): void => {
    if (node instanceof Text && !isOver) words += node.data;
    if (!(node instanceof Element)) return;
    const isField = node.matches(FIELD) || drawn.some((one) => one === node);
    isOver ||= isField && /\p{L}/u.test(words);
    if (isField || node.matches(`${NO_WORDS},${LIVE}`)) return;
    const isAside = looksLikeError(node) || (looksLikeHint(node) && words.trim());
    if (isAside && !holdsField(node)) return;
    const gap = node.matches("br,div,p,li,small") ? " " : "";
    words += gap;
    node.childNodes.forEach(visit);
    words += gap;
  };
  root.childNodes.forEach(visit);
  return tidy(words);
}

export function labelIn(element: Element | null | undefined): string {
  return element ? bare(wordsIn(element)) : "";
}

/** The elements that an attribute such as `aria-describedby` names. */
export function referredBy(element: Element, attribute: string): Element[] {
  const root = element.getRootNode() as Document;
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => (id && root.getElementById?.(id)) || []);
}

/** A control, and the parts of its widget that a page may have labelled or described in its place. */
export function facesOf(control: Element): Element[] {
  const drawn = widgetOf(control)?.element;
  return drawn ? [...new Set([control, drawn, ...drawn.querySelectorAll(FIELD)])] : [control];
}

export function labelElementsOf(control: Element): Element[] {
  const root = control.getRootNode() as Document;
  const pointing = control.id ? root.querySelectorAll(`label[for="${CSS.escape(control.id)}"]`) : [];
  const wrapping = control.closest("label:not([for])") ?? [];
  // jQuery Validation draws its messages as further labels.
  const labels = [...((control as HTMLInputElement).labels ?? [...pointing].concat(wrapping))];
  return labels.filter((label) => !/-error$/.test(label.id) && !(labels[1] && label.matches(".error")));
}

/** Widgets often name themselves by their label and then by the element that shows their value. */
function labelledBy(face: Element, drawn?: Element): string {
  const showsValue = (one: Element) => one.closest(FIELD) || (drawn?.contains(one) && !one.matches(LABEL));
  const labels = referredBy(face, "aria-labelledby").filter((one) => !showsValue(one));
  return labels.map(labelIn).join(" ").trim();
}

export function ariaLabelOf(element: Element, drawn?: Element): string {
  return labelledBy(element, drawn) || bare(element.getAttribute("aria-label"));
}

/** The label that the markup ties to a control. */
export function ownLabelOf(control: Element): string {
  const registered = widgetOf(control)?.label;
  if (registered) return registered;
  const drawn = widgetOf(control)?.element;
  const tied = (face: Element) => labelledBy(face, drawn) || labelElementsOf(face).map(labelIn).find(Boolean);
  const ofCustomElement = bare(control.getAttribute("label"));
  return (
    ariaLabelOf(control, drawn) || facesOf(control).map(tied).find(Boolean) || ofCustomElement || wordsOnToggle(control)
  );
}

/** A switch or a checkbox may hold its own label. A word for its state is none. */
function wordsOnToggle(control: Element): string {
  const words = control.matches("[role=switch],[role=checkbox]") ? labelIn(control) : "";
  return /\p{L}{4}/u.test(words) && !/^(en|dis)abled$|^(in)?active$/i.test(words) ? words : "";
}

/** The label that stands before an element with no field between them, as in a framework's form item. */
function labelBefore(start: Element): string {
  for (let node: Element | null = start; node && node.localName !== "form"; node = node.parentElement) {
    for (let before = node.previousElementSibling; before; before = before.previousElementSibling) {
      if (holdsField(before) || before.matches(`${HEADING},legend`)) return "";
      const label = before.matches("label") ? before : (before.querySelector(LABEL) ?? before);
      const { control } = label as HTMLLabelElement;
      // The label next to a radio is that option's.
      if (control?.matches("[type=radio],[type=checkbox]") && labelElementsOf(control).at(-1) === label) continue;
      if (label.matches(LABEL) && labelIn(label)) return labelIn(label);
    }
  }
  return "";
}

export function nameOfGroup(group: Element): string {
  return ariaLabelOf(group) || labelIn([...group.children].find((child) => child.localName === "legend"));
}

/** The question that a radio, or a checkbox among others, answers. */
export function groupLabelOf(option: Element): string {
  const group = option.closest("fieldset,[role=radiogroup],[role=group]");
  const opensGroup = group && (group === option || group.querySelector(FIELD)?.contains(option));
  const start = option.closest("label") ?? widgetOf(option)?.element ?? option;
  return (opensGroup && nameOfGroup(group)) || labelBefore(start);
}

/** Whether a control's own label is only one option's. */
export function isOption(control: Element): boolean {
  const isOneOfMany = widgetOf(control)?.kind === "choices" && control.matches("[type=checkbox]");
  return isOneOfMany || control.matches("[type=radio],[role=radio]");
}

export function labelOf(control: Element): string {
  const drawn = widgetOf(control)?.element;
  const isGroup = drawn?.matches("[role=radiogroup],[role=group]") || drawn?.querySelector("[type=radio],[role=radio]");
  if (drawn && isGroup) return widgetOf(control)?.label || ariaLabelOf(drawn, drawn) || groupLabelOf(drawn);
  if (isOption(control)) return groupLabelOf(control);
  const ofPart = () => facesOf(control).map((face) => bare(face.getAttribute("aria-label")));
  // A switch is named by its content, unless that only shows its state.
  const content = drawn?.matches("[role=switch],[role=checkbox]") ? labelIn(drawn).replace(STATE, "") : "";
  const before = () => labelBefore(drawn ?? control);
  return ownLabelOf(control) || content || before() || ofPart().find(Boolean) || "";
}
