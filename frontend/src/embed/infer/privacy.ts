// Which controls are no fields at all, and which are fields that are never read or filled.

import { DELETION_MARK } from "../../core/hosts/page/deletedRows";
import { type Control, wasPassword } from "../../core/hosts/page/match";
import { widgetOf } from "../../core/hosts/page/widget";
import { type Disclosure, strictest } from "./definition";
import { spaced } from "./text";

const CSRF = /csrf|xsrf|authenticity_token|RequestVerificationToken|^_token$|^_wpnonce$/i;
const CAPTCHA = /captcha|turnstile|altcha/i;
const HONEYPOT_NAME = /honey ?pot|\b(hp|honey|gotcha|bot ?field|bot ?check)\b/;
const HONEYPOT_LABEL =
  /leave (this|it)( field)? (blank|empty)\W*$|if you are (a )?human|(don.t|do not) fill (this|in)/i;

const PASSWORD = /\b(pass ?word|passwd|pwd|pass ?phrase|pin|pin number|(security|secret) answer)\d*$/;
export const ONE_TIME_CODE = new RegExp(
  "\\b(t?otp|[2m]fa|code (that )?(we|was) (just |have |ve )?(sent|texted|emailed)" +
    "|(one time|verification|authentication|authenticator|sms|two factor|backup|recovery|log ?in|sign in|digit)" +
    " (code|pass ?(code|word)))\\b",
);
const CARD = new RegExp(
  "\\b((card|cc) ?(number|num|no|holder|exp\\w*|code|cvv|cvc|csc|verification)|(credit|debit) ?card$|cvv2?|cvc2?|cv2|csc" +
    "|(name|number|digits) on (the )?((front|back) of )?(the |your )?card|digits on the back|verification value" +
    "|security code|exp (month|year)|(kredit)?karten ?(nummer|prüfnummer)|numéro de carte|número de (la )?tarjeta)\\b",
);
const CARD_PLACEHOLDER = /^([\d•*x]{4} ){3}[\d•*x]{4}$/i;
export const PASSWORD_REASON = "It is a password.";
export const CODE_REASON = "It is a one-time code.";
export const CARD_REASON = "It is a payment card's.";

function around(control: Element, anchor: Element | undefined, attribute: string): string[] {
  const elements = new Set<Element>();
  for (const start of [control, widgetOf(control)?.element, anchor]) {
    for (let node = start ?? null; node; node = node.parentElement) elements.add(node);
  }
  return [...elements].flatMap((element) => element.getAttribute(attribute)?.trim() ?? []);
}

/** Why a control is no field. `anchor` stands on the page for a control of a template. */
export function reasonToSkip(control: Control, label: string, anchor?: Element): string | undefined {
  const name = control.getAttribute("name") ?? "";
  const isNative = !widgetOf(control);
  if (around(control, anchor, "data-codraft-ignore").length > 0) return "It has data-codraft-ignore.";
  if (CSRF.test(name)) return "It is a CSRF token.";
  if (isNative && control.type === "hidden") return "It is a hidden input.";
  if (CAPTCHA.test(`${name} ${control.id} ${label}`)) return "It is a captcha.";
  if (DELETION_MARK.test(name)) return "It marks its row for deletion, which is left to the person.";
  if (isNative && control.closest(".selector-available,.selector-chosen")) {
    return "It is part of a chooser with two lists, which is left to the person.";
  }
  if (isNative && control.localName.includes("-") && !("value" in control || "checked" in control)) {
    return "It is a custom element with no value.";
  }
  const isHiddenFromAll =
    control.closest("[aria-hidden=true]") || control.matches("[autocomplete=off],[autocomplete=nope]");
  const isTypedIn =
    isNative && !control.readOnly && control.matches("textarea,input:not([type=radio],[type=checkbox])");
  const isUnreachable = isTypedIn && control.getAttribute("tabindex") === "-1" && isHiddenFromAll;
  const isNamedSo = HONEYPOT_NAME.test(spaced(name)) && !(label && /^(hp|honey)$/i.test(name));
  if (isUnreachable || isNamedSo || HONEYPOT_LABEL.test(label))
    return "It is a trap for robots, or a widget's own part.";
  return undefined;
}

/** Why a field is never read or filled, unless the control itself says otherwise. */
export function reasonForSecrecy(control: Control, label: string): string | undefined {
  const autocomplete = control.getAttribute("autocomplete")?.toLowerCase() ?? "";
  if (wasPassword(control) || control.type === "password") return PASSWORD_REASON;
  if (/\bcc-/.test(autocomplete)) return CARD_REASON;
  if (autocomplete.includes("one-time-code")) return CODE_REASON;
  if (control.type === "checkbox" || control.type === "radio") return undefined;
  const ownName = widgetOf(control)?.name ?? control.getAttribute("name") ?? "";
  const names = [ownName, label.replace("#", " number ")].map(spaced);
  const isNamed = (pattern: RegExp) => names.some((name) => pattern.test(name));
  // Sites also put `new-password` on ordinary boxes, to keep the browser from filling them.
  const isRevealed =
    autocomplete.includes("current-password") || (autocomplete.includes("new-password") && isNamed(/pass/));
  if (isRevealed || isNamed(PASSWORD)) return PASSWORD_REASON;
  if (isNamed(ONE_TIME_CODE)) return CODE_REASON;
  const looksLikeCard =
    CARD.test(spaced(control.id)) || CARD_PLACEHOLDER.test(control.getAttribute("placeholder") ?? "");
  return isNamed(CARD) || looksLikeCard ? CARD_REASON : undefined;
}

/** A word that is no disclosure counts as `never`, because a slip of the pen must not share a field. */
function asDisclosure(word: string): Disclosure {
  return word === "on_launch" || word === "opt_in" ? word : "never";
}

/** The strictest that is said on or around a control. Only the control itself can open a secret, and no password. */
export function disclosureOf(control: Control, isSecret: boolean, anchor?: Element): Disclosure | undefined {
  const said = around(control, anchor, "data-codraft-disclosure").map(asDisclosure);
  const isOpened =
    control.hasAttribute("data-codraft-disclosure") && !wasPassword(control) && control.type !== "password";
  if (isSecret && !isOpened) return "never";
  return strictest(...said);
}
