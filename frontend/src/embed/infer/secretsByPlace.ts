// Secrets that their own words do not give away: "Number" under "Card details", or one digit of a code.

import type { PageField } from "./pageField";
import { CARD_REASON, CODE_REASON, ONE_TIME_CODE, PASSWORD_REASON } from "./privacy";
import { createSectionFinder } from "./sections";
import { spaced } from "./text";

const CARD_SECTION =
  /\b((credit|debit|payment|bank) card|card (details|info\w*|payment)|kreditkarte|carte bancaire|tarjeta de crédito)\b/;
const IN_CARD_SECTION = /^(number|no|name|holder|owner|month|year|mm|yy|yyyy|code|cid|pan)$/;
const BESIDE_CARD = /^(month|year|mm|yy|yyyy|code|cid)$/;
/** Passports and policies expire too. */
const EXPIRY = /\b(exp|expiry|expiration|expires|mm yy(yy)?|valid (thru|until))\b/;
const IN_CODE_SECTION = /\b(code|digit|character)\b/;
/** A booking has one too, so it counts only in a form with a password. */
const ACCOUNT_CODE = /\b(confirmation|activation|reset) code\b/;
/** How many fields away from a card's another still counts as beside it. */
const REACH = 2;
/** So many boxes of one character in a row hold a code or a PIN. */
const CODE_BOXES = 4;

function wordsOf({ label, name }: PageField): string {
  return spaced(label || name);
}

function isExpiry({ label, name }: PageField): boolean {
  return EXPIRY.test(spaced(`${name} ${label}`));
}

function withholdBySection(form: HTMLFormElement, fields: PageField[]): void {
  const sectionsOf = createSectionFinder(form, (_owner, _role, text) => text);
  const isUnder = (field: PageField, title: RegExp) =>
    title.test(spaced(sectionsOf(field.template ?? field.controls[0])[0]?.title ?? ""));
  for (const field of fields) {
    const words = wordsOf(field);
    const mayBeCards = IN_CARD_SECTION.test(words) || isExpiry(field);
    if (mayBeCards && isUnder(field, CARD_SECTION)) field.secretBecause ??= CARD_REASON;
    if (IN_CODE_SECTION.test(words) && isUnder(field, ONE_TIME_CODE)) field.secretBecause ??= CODE_REASON;
  }
}

function withholdBesideCards(fields: PageField[]): void {
  for (const [at, field] of fields.entries()) {
    const near = fields.slice(Math.max(0, at - REACH), at + REACH + 1);
    if (!near.some(({ secretBecause }) => secretBecause === CARD_REASON)) continue;
    if (isExpiry(field) || BESIDE_CARD.test(wordsOf(field))) field.secretBecause ??= CARD_REASON;
  }
}

function withholdCodes(fields: PageField[]): void {
  const hasPassword = fields.some(({ secretBecause }) => secretBecause === PASSWORD_REASON);
  let run: PageField[] = [];
  for (const field of fields) {
    if (hasPassword && ACCOUNT_CODE.test(wordsOf(field))) field.secretBecause ??= CODE_REASON;
    run = field.controls[0].getAttribute("maxlength") === "1" ? [...run, field].slice(-CODE_BOXES) : [];
    if (run.length === CODE_BOXES) for (const box of run) box.secretBecause ??= CODE_REASON;
  }
}

export function withholdByPlace(form: HTMLFormElement, fields: PageField[]): void {
  withholdBySection(form, fields);
  withholdBesideCards(fields);
  withholdCodes(fields);
}
