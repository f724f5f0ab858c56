// The other ways in which people write a date or a phone number that a field holds.

const ISO_DATE = /^\d{4}-\d\d-\d\d$/;
const PHONE_NUMBER = /^[+0][\d\s()./-]{9,}$/;
/** A phone number ends in at least this many of the same digits, with or without its country's code. */
const PHONE_DIGITS = 9;
/** The browser's own, and English with the day first and with the month first. */
const LOCALES = [undefined, "en-GB", "en-US"];

function dateSpellings(date: Date): string[] {
  const written = LOCALES.flatMap((locale) =>
    (["long", "medium"] as const).map((dateStyle) => date.toLocaleDateString(locale, { dateStyle, timeZone: "UTC" })),
  );
  const inDigits = [1, 2].flatMap((width) => {
    const [day, month] = [date.getUTCDate(), date.getUTCMonth() + 1].map((part) => String(part).padStart(width, "0"));
    return [`${day}/${month}/${date.getUTCFullYear()}`, `${month}/${day}/${date.getUTCFullYear()}`];
  });
  return [...written, ...inDigits];
}

/** The text itself comes first. Punctuation and letter case are not varied. */
export function spellingsOf(text: string): string[] {
  if (ISO_DATE.test(text) && !Number.isNaN(Date.parse(text))) return [text, ...dateSpellings(new Date(text))];
  if (PHONE_NUMBER.test(text)) return [text, text.replace(/\D/g, "").slice(-PHONE_DIGITS)];
  return [text];
}
