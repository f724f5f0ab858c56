// The error that the page shows for a field. Where it is not clear whose a message is, it is nobody's.

import { isDisplayed } from "../../core/hosts/page/displayed";
import {
  FIELD,
  facesOf,
  HEADING,
  holdsField,
  labelOf,
  looksLikeError,
  looksLikeHint,
  referredBy,
  tidy,
} from "../../core/hosts/page/labels";
import { type Control, controlsOf } from "../../core/hosts/page/match";
import { widgetOf } from "../../core/hosts/page/widget";
import { isInMessage, isMessage, summariesIn } from "./errorElements";
import { isDatePart, stepsOf, withoutDatePart } from "./names";
import { stemOf } from "./parts";
import { clip, inWords, spaced } from "./text";

const MESSAGE_CHARACTERS = 300;
/** Django and GOV.UK put a message before its field. All others put it after. */
const LEADING = ".errorlist,.govuk-error-message";
const INVALID = "[aria-invalid=true]";

function shownText(node: Node): string {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  const isForScreenReaders = node.matches(".govuk-visually-hidden,.visually-hidden,.sr-only");
  if (isForScreenReaders || node.matches(`${FIELD},button,svg,script,style`) || !isDisplayed(node)) return "";
  const text = [...node.childNodes].map(shownText).join("");
  return node.matches("li,p,div,br") ? ` ${text} ` : text;
}

function textOf(messages: Element[]): string {
  const outermost = messages.filter((one) => !messages.some((other) => other !== one && other.contains(one)));
  const texts = outermost.map((one) => tidy(shownText(one)));
  // A red star, and the note that explains it, are no errors.
  return [...new Set(texts.filter((text) => /\p{L}/u.test(text) && !text.startsWith("*")))].join(" ");
}

/** The messages that the markup ties to the field. */
function tiedTo(faces: Element[], form: Element): Element[] {
  const isInvalid = faces.some((face) => face.matches(INVALID));
  const described = faces.flatMap((face) => referredBy(face, "aria-describedby"));
  const named = isInvalid ? faces.flatMap((face) => referredBy(face, "aria-errormessage")) : [];
  const pointing = [...form.querySelectorAll("[data-valmsg-for],label.error[for],[id$=_error],[id$=-error]")];
  const messages = [
    ...named,
    ...described.flatMap(messagesIn),
    ...pointing.filter((one) => isMessage(one) && faces.some((face) => pointsAt(one, face))),
  ];
  return messages;
}

function pointsAt(message: Element, face: Element): boolean {
  const name = message.getAttribute("data-valmsg-for");
  if (name !== null) return name === face.getAttribute("name");
  const id = message.getAttribute("for") ?? message.id.replace(/[-_]error$/, "");
  if (!id || face.id === id) return id !== "";
  // Django has one list of errors for all the boxes of a field, and no box has that field's id.
  return message.matches(".errorlist") && stemOf(face.id) === id && !document.getElementById(id)?.matches(FIELD);
}

function messagesIn(element: Element): Element[] {
  return [element, ...element.querySelectorAll("*")].filter(isMessage);
}

/** The messages that stand by the field, and nearer to it than to any other. */
function beside(faces: Element[], form: Element): Element[] {
  const isOwn = (field: Element) => faces.some((face) => face.contains(field));
  const isOnlyOwn = (element: Element) => [...element.querySelectorAll(FIELD)].every(isOwn);
  const boxes = faces.map((face) => {
    let box = face;
    while (box.parentElement && box.parentElement !== form && isOnlyOwn(box.parentElement)) box = box.parentElement;
    return box;
  });
  const found = [...new Set(boxes)].flatMap((box) => [...messagesIn(box), ...outside(box, faces, form)]);
  if (found.length === 0) return [];
  const others = [...form.querySelectorAll(FIELD)].filter((field) => !isOwn(field));
  const claimed = others.flatMap((one) => [
    ...referredBy(one, "aria-describedby"),
    ...referredBy(one, "aria-errormessage"),
  ]);
  const summaries = summariesIn(form);
  const isAnothers = (message: Element) =>
    [...claimed, ...summaries].some((one) => one.contains(message)) || others.some((one) => pointsAt(message, one));
  return found.filter((message) => !isAnothers(message) && !message.matches("[data-valmsg-for]"));
}

function siblingsUntilField(box: Element, direction: "previousElementSibling" | "nextElementSibling") {
  const passed: Element[] = [];
  let next = box[direction];
  while (next && !holdsField(next) && !next.matches(`${HEADING},button,[type=submit],tr`)) {
    passed.push(next);
    next = next[direction];
  }
  return { passed, reachedField: next !== null && holdsField(next) };
}

/** Messages between this field's box and the next, as Django's `as_p` and forms with no wrappers have them. */
function outside(box: Element, faces: Element[], form: Element): Element[] {
  const isInvalid = faces.some((face) => face.matches(INVALID));
  // A page that marks its faulty fields has said that this is none.
  if (!isInvalid && form.querySelector(INVALID)) return [];
  const before = siblingsUntilField(box, "previousElementSibling").passed.filter((one) => one.matches(LEADING));
  const { passed, reachedField } = siblingsUntilField(box, "nextElementSibling");
  const nextLabel = passed.findIndex(
    (one) => one.matches("label") && !isMessage(one) && !faces.includes((one as HTMLLabelElement).control as Element),
  );
  const after = (nextLabel < 0 ? passed : passed.slice(0, nextLabel)).filter(isMessage);
  const isBare = faces.includes(box) || box.matches("label,.field_with_errors,.input-group");
  // After the last wrapped field, a message is the whole form's.
  if (!isBare && !reachedField && !isInvalid) return before;
  return [...before, ...after.filter((one) => !one.matches(LEADING) || (!reachedField && before.length === 0))];
}

function wholeNameOf(control: Element): string {
  return withoutDatePart(control.getAttribute("name") ?? "");
}

/** The ways in which a summary's line may begin: Rails writes "Items cost" for `claim[items_attributes][0][cost]`. */
function openingsOf(control: Element): string[] {
  const keys = stepsOf(wholeNameOf(control)).filter(({ isRow }) => !isRow);
  const attribute = keys.slice(keys.length > 1 ? 1 : 0).map(({ key }) => inWords(key));
  return [labelOf(control), attribute.join(" ")].map(spaced).filter(Boolean);
}

function inSummary(controls: readonly Element[], form: HTMLFormElement): Element[] {
  const above = form.previousElementSibling?.matches("form") ? null : form.previousElementSibling;
  const summaries = summariesIn(form.parentElement ?? form).filter((one) => form.contains(one) || above?.contains(one));
  const lines = summaries.flatMap((summary) => [...summary.querySelectorAll("li")]);
  if (lines.length === 0) return [];
  const marked = (one: Element) => one.closest(".field_with_errors") !== null;
  const all = controlsOf(form).filter((one) => one.type !== "hidden" || widgetOf(one));
  const suspects = (all.some(marked) ? all.filter(marked) : all).map((one) => ({ one, openings: openingsOf(one) }));
  return lines.filter((line) => {
    const target = line.querySelector("a[href^='#']")?.getAttribute("href")?.slice(1);
    if (target) return controls.some(({ id }) => id === target);
    // Laravel and ASP.NET write "The name field is required".
    const words = `${spaced(line.textContent ?? "")} `.replace(/^the (?=.+ field )/, "");
    // "Name of spouse is missing" also begins with "Name".
    const fit = (openings: string[]) =>
      Math.max(0, ...openings.map((one) => (words.startsWith(`${one} `) ? one.length : 0)));
    const best = Math.max(...suspects.map(({ openings }) => fit(openings)));
    const owners = suspects.filter(({ openings }) => best > 0 && fit(openings) === best).map(({ one }) => one);
    const isOwn = (one: Element) => controls.includes(one);
    const isOfSameDate = (one: Control) =>
      isDatePart(one.name) && controls.some((own) => wholeNameOf(own) === wholeNameOf(one));
    return owners.some(isOwn) && owners.every((one) => isOwn(one) || isOfSameDate(one));
  });
}

/** With `aria-invalid`, a description that is no hint is the error, whatever it looks like. */
function describing(faces: Element[]): Element[] {
  const described = faces
    .filter((face) => face.matches(INVALID))
    .flatMap((face) => referredBy(face, "aria-describedby"));
  return described.filter((one) => !looksLikeHint(one) && !holdsField(one));
}

function browsersMessage(controls: readonly Element[]): string {
  const invalid = (controls as Control[]).find((one) => one.validationMessage && one.matches(":user-invalid"));
  return invalid?.validationMessage ?? "";
}

/** `controls` are those of one field: one box, or all the radios of a group. */
export function errorTextOf(controls: readonly Element[]): string | undefined {
  const form = (controls[0] as Control | undefined)?.form ?? controls[0]?.closest("form");
  if (!form) return undefined;
  const faces = controls.flatMap(facesOf);
  const text =
    textOf(tiedTo(faces, form)) ||
    textOf(beside(faces, form)) ||
    textOf(describing(faces)) ||
    textOf(inSummary(controls, form)) ||
    browsersMessage(controls);
  return clip(text, MESSAGE_CHARACTERS) || undefined;
}

/** Whether the form shows any error: a field's, or one about the whole form. */
export function showsErrors(form: HTMLFormElement): boolean {
  const summaries = summariesIn(form);
  // Red text that belongs to no field may be a standing warning.
  const saysSo = (one: Element) =>
    /error|invalid/i.test(one.getAttribute("class") ?? "") || one.matches("[role=alert]");
  const messages = [...form.querySelectorAll("[class],[role=alert]")].filter(
    (one) => looksLikeError(one) && saysSo(one) && isInMessage(one, summaries),
  );
  if (textOf([...summaries, ...messages]) || form.querySelector(".field_with_errors")) return true;
  return controlsOf(form).some((control) => (control.type !== "hidden" || widgetOf(control)) && errorTextOf([control]));
}
