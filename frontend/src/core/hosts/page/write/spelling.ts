// A mask or a page may spell a value in its own way. This says whether it still means what was written, and in what
// other spellings a box might take it.

import { digitsOf } from "../control";

const ISO_DATE = /^(\d{4})-(\d\d)-(\d\d)$/;
const ISO_TIME = /^(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d(:\d\d(\.\d+)?)?$/;
const PLAIN_NUMBER = /^-?\d+(\.\d+)?$/;
/** Digits in groups, with perhaps a sign, and a currency or a unit on either side. */
const AMOUNT = /^[^\d]{0,5}?(\d[\d.,'’\s]*|[.,]\d+)[^\d]{0,5}$/;

export type DateOrder = "dmy" | "mdy" | "ymd";

const looksLikeAmount = (text: string) => PLAIN_NUMBER.test(text) || /^[^\p{L}]*\d[.,]\d\d[^\p{L}\d]{0,2}$/u.test(text);

/** Letters and digits, without case or accents. `@` counts too, since an address without it is none. */
export function essenceOf(text: string): string {
  return text
    .normalize("NFKD")
    .toUpperCase()
    .replace(/[^\p{L}\p{N}\p{Extended_Pictographic}@]/gu, "");
}

/** What an amount can mean: one number or, where a mark may group digits or begin decimals as in `1.500`, two. */
function amountsIn(text: string): number[] {
  const digits = AMOUNT.exec(text.trim())?.[1]?.replace(/['’\s]/g, "");
  if (!digits) return [];
  const sign = /^[^\d]*[-−]/.test(text) ? -1 : 1;
  const readings = [
    /^(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?$/.test(digits) && digits.replaceAll(",", ""),
    /^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?$/.test(digits) && digits.replaceAll(".", "").replace(",", "."),
  ];
  return [...new Set(readings.flatMap((reading) => (reading ? sign * Number(reading) : [])))];
}

function isSameDate(iso: string, shown: string): boolean {
  const [year = 0, month = 0, day = 0] = iso.split("-").map(Number);
  const numbers = (shown.match(/\d+/g) ?? []).map(Number).join();
  const spellings = [year, year % 100].flatMap((y) => [
    [day, month, y],
    [month, day, y],
  ]);
  if ([[year, month, day], ...spellings].some((spelling) => spelling.join() === numbers)) return !shown.includes("_");
  if (numbers !== [day, year].join()) return false;
  const date = new Date(year, month - 1, day);
  return ["en", languageOfPage()].some((language) => {
    const name = date.toLocaleDateString(language, { month: "short" });
    return essenceOf(shown).includes(essenceOf(name).slice(0, 3));
  });
}

function languageOfPage(): string {
  return /^[a-z]{2,3}\b/i.exec(document.documentElement.lang)?.[0] ?? "en";
}

/** Whether text that a page shows is the text that was written, perhaps reformatted, and neither cut nor mangled. */
export function means(written: string, shown: string, isNumber = false): boolean {
  if (written.trim() === shown.trim()) return true;
  if (ISO_DATE.test(written)) return isSameDate(written, shown);
  if (ISO_TIME.test(written) && ISO_TIME.test(shown)) {
    const [one, other] = [written, shown].map((time) => digitsOf(time).padEnd(20, "0"));
    return one === other;
  }
  // A mask that is left with gaps has not had a whole value.
  if (shown.includes("_") && !written.includes("_") && !/\p{L}/u.test(written)) return false;
  const [amount, otherAmount] = amountsIn(written);
  // `1.500` may have meant 1500, which `1,5` does not.
  if (otherAmount !== undefined && !digitsOf(shown).includes(digitsOf(written))) return false;
  const isAmount = amount !== undefined && (isNumber || looksLikeAmount(written));
  // A code such as 02134 is not the number 2134.
  if (isAmount && (isNumber || !/^0\d/.test(written)) && amountsIn(shown).includes(amount)) return true;
  // The same digits with the decimal mark elsewhere are another amount.
  if (isAmount && (isNumber || /\D/.test(written) || /^[^.,]*[.,]\d\d?\D*$/.test(shown))) return false;
  const essence = essenceOf(written);
  const withoutPrefix = shown.replace(/^(\+\d{1,3}\b|https?:\/\/)/, "");
  return essence !== "" && [shown, withoutPrefix].some((text) => essenceOf(text) === essence);
}

/** The order that a hint such as `dd/mm/yyyy`, `TT.MM.JJJJ` or `jj/mm/aaaa` gives. */
export function dateOrderIn(hint: string): DateOrder | undefined {
  if (/\b(yyyy|jjjj|aaaa)\Wmm?\W(dd?|tt|jj)\b/i.test(hint)) return "ymd";
  if (/\b(dd?|tt|jj|gg)\Wmm?\W(yy|jj|aa)/i.test(hint)) return "dmy";
  return /\bmm?\W(dd?|jj)\W(yy|aa)/i.test(hint) ? "mdy" : undefined;
}

export function isIsoDate(text: string): boolean {
  return ISO_DATE.test(text);
}

export function spellDate(iso: string, order: DateOrder, separator: string): string {
  const [y, m, d] = iso.split("-");
  return { dmy: [d, m, y], mdy: [m, d, y], ymd: [y, m, d] }[order].join(separator);
}

/** Other spellings of a number, or of digits such as a phone number's, for a mask that has refused the first. */
export function otherSpellings(value: unknown, isNumber: boolean): string[] {
  const text = String(value);
  // Text such as `1.500` may be either of two amounts. Its digits are right if the mask gives that very text back.
  if (typeof value === "string" && amountsIn(text).length > 1) return [text.replace(/[.,]/, "")];
  const amounts = isNumber || looksLikeAmount(text) ? amountsIn(text) : [];
  // With two decimals for a mask that fills from the right, as a till does.
  const numbers = amounts.slice(0, 1).flatMap((amount) => [String(amount), amount.toFixed(2)]);
  const spellings = numbers.flatMap((number) => [number, number.replace(".", ",")]);
  if (spellings.length === 0 && /^[\d\s()./-]+$/.test(text)) spellings.push(digitsOf(text));
  return [...new Set(spellings)].filter((spelling) => spelling !== text && means(text, spelling, isNumber));
}
