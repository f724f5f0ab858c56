// A field's label and hints, from wherever the page has them.

import {
  FIELD,
  facesOf,
  groupLabelOf,
  holdsField,
  isOption,
  labelElementsOf,
  labelIn,
  labelOf,
  looksLikeError,
  looksLikeHint,
  nameOfGroup,
  ownLabelOf,
  referredBy,
  tidy,
  wordsIn,
} from "../../core/hosts/page/labels";
import { type Control, isTickable } from "../../core/hosts/page/match";
import { widgetOf } from "../../core/hosts/page/widget";

const COUNTER = /\d+ ?(\/|of) ?\d+$|\d+ \p{L}+ (left|remaining|used|too many)/iu;
const NO_HINT =
  "[aria-live],[role=status],[class*=counter],[class*=-count],[id*=placeholder],[id*=live-region],[class*=preview]";

function columnOf(cell: Element): number {
  let column = 0;
  for (let before = cell.previousElementSibling; before; before = before.previousElementSibling) {
    column += Number(before.getAttribute("colspan") ?? 1);
  }
  return column;
}

/** In a table: the row's header if it has one, and the column's. */
function headersOf(element: Element): string {
  const cell = element.closest("td");
  const table = cell?.closest("table");
  if (!cell || !table?.closest("form")) return "";
  // Element Plus draws the head as a table of its own.
  const head = table.querySelector("thead") ?? table.closest(".el-table")?.querySelector("thead");
  const headRow = head?.lastElementChild ?? table.querySelector("tr");
  const isHead = headRow && !holdsField(headRow) && (head || !headRow.querySelector("td"));
  const header = isHead ? [...headRow.children].findLast((one) => columnOf(one) <= columnOf(cell)) : undefined;
  const ofRow = [...(cell.parentElement?.children ?? [])].findLast(
    (one) => one.localName === "th" && columnOf(one) < columnOf(cell),
  );
  return [labelIn(ofRow), labelIn(header)].filter(Boolean).join(", ");
}

/** The legend of a fieldset that holds nothing but this field. */
function legendOf(controls: Control[]): string {
  const faces = controls.flatMap(facesOf);
  const group = controls[0]?.closest("fieldset,[role=group],[role=radiogroup]");
  const holdsOthers = [...(group?.querySelectorAll(FIELD) ?? [])].some((one) => !faces.includes(one));
  return group && !holdsOthers ? nameOfGroup(group) : "";
}

/** The outermost wrapper that begins with an element. */
function openedBy(element: Element): Element {
  const parent = element.parentElement;
  const first = [...(parent?.childNodes ?? [])].find((node) => node instanceof Element || node.textContent?.trim());
  return parent?.matches("div,span,ul,li") && first === element ? openedBy(parent) : element;
}

/** Bare words next to a control, as in `Name: <input>` and `<input type=checkbox> I agree`. */
export function looseWordsBy(control: Control, isGroup: boolean): string {
  const start = widgetOf(control)?.element ?? (isGroup ? openedBy(control.closest("label") ?? control) : control);
  const direction = isTickable(control) && !isGroup ? "nextSibling" : "previousSibling";
  let node: Node | null = start[direction] ?? start.closest("td")?.previousElementSibling ?? null;
  while (node && (node.nodeName === "BR" || node instanceof Comment || (node instanceof Text && !node.data.trim()))) {
    node = node[direction];
  }
  if (node instanceof Text) return tidy(node.data).replace(/[ *:]+$/, "");
  if (!(node instanceof Element) || !node.matches("p,span,b,strong,td")) return "";
  return holdsField(node) || looksLikeError(node) || looksLikeHint(node) ? "" : labelIn(node);
}

/** Some select widgets show the chosen option as their placeholder. */
function placeholderOf(control: Control): string {
  if (widgetOf(control)?.kind.startsWith("choice")) return "";
  const placeholders = facesOf(control).map((face) => face.getAttribute("placeholder"));
  return tidy(placeholders.find(Boolean));
}

/** Empty if the page has no words for the field. `isGroup`: each control is one option. */
export function labelOfField(controls: [Control, ...Control[]], isGroup: boolean): string {
  const [control] = controls;
  const drawn = widgetOf(control)?.element;
  const hasOptions = isGroup || isOption(control) || drawn?.querySelector("[type=radio],[role=radio]");
  const own = hasOptions ? legendOf(controls) : ownLabelOf(control);
  return (
    own ||
    headersOf(drawn ?? control) ||
    (isGroup && !drawn ? groupLabelOf(control) : labelOf(control)) ||
    legendOf(controls) ||
    (drawn || isGroup ? "" : tidy(control.getAttribute("title"))) ||
    placeholderOf(control) ||
    looseWordsBy(control, isGroup)
  );
}

/** Hints that nothing ties to the control, in the wrapper that holds only this field or just after the control. */
function hintsBeside(faces: Element[]): Element[] {
  let box = faces[0] as Element;
  const holdsOnlyOwn = (one: Element) => [...one.querySelectorAll(FIELD)].every((field) => faces.includes(field));
  while (box.parentElement && box.parentElement.localName !== "form" && holdsOnlyOwn(box.parentElement)) {
    box = box.parentElement;
  }
  const near = [...box.querySelectorAll("[class],small")];
  let next = box.nextElementSibling;
  while (next?.localName === "br") next = next.nextElementSibling;
  if (next && (faces.includes(box) || box.localName === "label")) near.push(next);
  return near.filter((one) => looksLikeHint(one) || (one.localName === "small" && !one.closest("label")));
}

export function hintsOf(controls: [Control, ...Control[]], isGroup: boolean): string[] {
  const [control] = controls;
  const drawn = widgetOf(control)?.element;
  const faces = controls.flatMap(facesOf);
  const group = control.closest("fieldset,[role=radiogroup],[role=group]");
  // What describes one radio describes that option, and what describes radios is not about a box among them.
  const isOfGroup =
    isGroup || (group?.hasAttribute("aria-describedby") && !group.querySelector("[type=radio],[type=checkbox]"));
  const described = [...(isGroup ? [] : faces), ...(group && isOfGroup ? [group] : [])];
  const isInvalid = [...faces, ...described].some((face) => face.matches("[aria-invalid=true]"));
  const isHint = (one: Element) => {
    const isFaulty = looksLikeError(one) || one.parentElement?.closest(".errorlist,.invalid-feedback,[role=alert]");
    // Bootstrap 3 gives hints and errors one class, and colours the wrapper.
    const mayBeError = isInvalid ? !looksLikeHint(one) : one.matches(".has-error .help-block");
    const isOfOption =
      isGroup &&
      controls.some(
        (option) =>
          labelElementsOf(option).at(-1)?.parentElement === one.parentElement &&
          one.parentElement?.querySelectorAll(FIELD).length === 1,
      );
    return (
      !isFaulty && !mayBeError && !isOfOption && !holdsField(one) && !one.matches(NO_HINT) && !drawn?.contains(one)
    );
  };
  const errorMessages = faces.flatMap((face) => referredBy(face, "aria-errormessage"));
  const tied = described.flatMap((face) => referredBy(face, "aria-describedby"));
  const elements = [...tied, ...hintsBeside(faces)].filter((one) => isHint(one) && !errorMessages.includes(one));
  const texts = elements.map(wordsIn).filter((text) => !COUNTER.test(text));
  const given = (drawn ?? control).closest("[data-codraft-description]:not(form)");
  const said = control.getAttribute("data-codraft-description") ?? given?.getAttribute("data-codraft-description");
  const placeholder = placeholderOf(control);
  return [tidy(said), ...texts, placeholder && `Placeholder: ${placeholder}`].filter(Boolean);
}
