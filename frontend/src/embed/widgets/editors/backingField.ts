// Many editors know nothing of forms, and the page's own script copies their content to a hidden field. Finding that
// field gives the editor its name. It is never written: only the page knows whether it wants HTML, JSON or Markdown.

import { announce, leave } from "../../../core/hosts/page/control";

type Field = HTMLInputElement | HTMLTextAreaElement;

const EDITABLE = "[contenteditable]:not([contenteditable=false], .ql-clipboard)";
const TOOLBAR = "[role=toolbar], [class*=toolbar], [id*=toolbar], [class*=menubar]";
const NO_CONTENT = /csrf|xsrf|token|nonce|captcha|method|next|redirect|return|_FORMS$|^__|(^|[^a-z])id\]?$/i;
/** The letters of an empty document: none in HTML, and the keys in the JSON of Quill, ProseMirror and Lexical. */
const EMPTY_DOCUMENT = /^(|opsinsert|typedoccontent\w*|rootchildren\w*)$/;

/** What stands for each editor is settled once. Content that comes to match another field's must not change it. */
const found = new WeakMap<Element, HTMLElement>();
const editors = new WeakMap<Field, Element>();

function lettersOf(text: string): string {
  return text.replace(/<[^>]*>|&\w+;|\\n/g, "").replace(/[^\p{L}\p{N}]/gu, "");
}

function isHidden(field: Field): boolean {
  return field.type === "hidden" || getComputedStyle(field).display === "none";
}

/** TinyMCE, CKEditor and Trix know their own fields. */
function isKeptByEditor({ id, form, previousElementSibling, nextElementSibling }: Field): boolean {
  if (previousElementSibling?.matches(".mce-content-body")) return true;
  if (nextElementSibling?.matches(".tox-tinymce, .ck-editor")) return true;
  return [...(form?.querySelectorAll("trix-editor") ?? [])].some((editor) => editor.getAttribute("input") === id);
}

function hiddenFieldsIn(scope: Element): Field[] {
  return [...scope.querySelectorAll<Field>("input[type=hidden][name], input[hidden][name], textarea[name]")].filter(
    (field) =>
      !editors.get(field)?.isConnected && !NO_CONTENT.test(field.name) && isHidden(field) && !isKeptByEditor(field),
  );
}

function distance(element: Element, field: Field): number {
  const all = [...(field.form?.querySelectorAll(`input, select, textarea, label, ${EDITABLE}`) ?? [])].filter(
    (one) => !one.closest(`${TOOLBAR}, .ql-tooltip`),
  );
  return Math.abs(all.indexOf(element) - all.indexOf(field));
}

/** Whether the field is grouped with a label or an editor of its own. That editor may not have started yet. */
function isAnothers(field: Field, scope: Element): boolean {
  const group = [...scope.children].find((child) => child.contains(field));
  return Boolean(group?.querySelector("label, [contenteditable], input:not([type=hidden]), select"));
}

function search(form: HTMLFormElement, editable: HTMLElement): Field | undefined {
  const start = lettersOf(editable.textContent).slice(0, 12);
  const holdsIt = (field: Field) => start !== "" && lettersOf(field.value).includes(start);
  const isEmpty = (field: Field) => EMPTY_DOCUMENT.test(lettersOf(field.value));
  const fields = hiddenFieldsIn(form).filter((field) => holdsIt(field) || isEmpty(field));
  // Of the fields in the smallest element around the editor, the nearest.
  for (let scope = editable.parentElement; scope && form.contains(scope); scope = scope.parentElement) {
    const near = fields.filter((field) => scope.contains(field) && (holdsIt(field) || !isAnothers(field, scope)));
    near.sort((one, other) => distance(editable, one) - distance(editable, other));
    const [nearest, next] = near;
    if (!nearest) continue;
    const isAlone = !next && scope.querySelectorAll(EDITABLE).length === 1;
    return near.find(holdsIt) ?? (isAlone || distance(editable, nearest) <= 2 ? nearest : undefined);
  }
  return undefined;
}

/** The hidden field that the site gets for this editor or, if there seems to be none, the editor itself. */
function backingField(form: HTMLFormElement, editable: HTMLElement): HTMLElement {
  const known = found.get(editable);
  if (known?.isConnected) return known;
  const field = search(form, editable);
  if (field) editors.set(field, editable);
  found.set(editable, field ?? editable);
  return field ?? editable;
}

function toolbarOf(editable: HTMLElement): Element[] {
  const around = [editable, editable.parentElement, editable.parentElement?.parentElement];
  const before = around.flatMap((element) => element?.previousElementSibling ?? []);
  return before.filter((one) => one.matches(TOOLBAR) && !one.querySelector("[contenteditable], [name]")).slice(0, 1);
}

/** The elements of an editor whose field and toolbar are the page's own. */
export function pageElements(form: HTMLFormElement, editable: HTMLElement) {
  const toolbar = toolbarOf(editable);
  return { control: backingField(form, editable), element: editable, editable, parts: () => toolbar };
}

/** A page copies the content as it changes, when the person leaves the editor, or at the submit. */
export function letPageCopy(editable: HTMLElement): void {
  announce(editable, ["input", "keyup"]);
  if (!editable.matches(":focus")) leave(editable);
}
