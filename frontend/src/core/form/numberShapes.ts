// Finds what has the shape of a bank account, a payment card or a national id in a text.

export interface Span {
  start: number;
  end: number;
}

export interface NumberShape {
  /** As in "That looks like an IBAN". */
  noun: string;
  /** Matches the name or the label of a field that holds such a number, or the server's reason to withhold it. */
  field: RegExp;
  /** Matches the longest stretch that could be one. */
  candidate: RegExp;
  /** Takes letters and digits alone, in upper case. */
  isValid(compact: string): boolean;
}

function isIban(compact: string): boolean {
  if (compact.length < 15 || compact.length > 34) return false;
  const digits = [...(compact.slice(4) + compact.slice(0, 4))].map((character) => Number.parseInt(character, 36));
  return BigInt(digits.join("")) % 97n === 1n;
}

function isCardNumber(compact: string): boolean {
  const doubled = [...compact].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  const sum = doubled.reduce((total, value) => total + (value > 9 ? value - 9 : value), 0);
  return compact.length >= 13 && compact.length <= 19 && sum % 10 === 0;
}

const NATIONAL_IDS = [
  /\d{3}[-\s]?\d{2}[-\s]?\d{4}/, // United States
  /\d{3}([-\s]\d{3}){2}/, // Canada
  /[a-z]{2}(\s?\d{2}){3}\s?[a-d]/, // United Kingdom
  /\d{2}\s?\d{6}\s?[a-z]\s?\d{3}/, // Germany
  /[12](\s?\d{2}){3}(\s?\d{3}){2}\s?\d{2}/, // France
  /[\dxyz]\d{7}-?[a-z]/, // Spain
  /[a-z]{6}\d{2}[a-z]\d{2}[a-z]\d{3}[a-z]/, // Italy
  /(\d{3}\.){2}\d{3}-\d{2}/, // Brazil
];

export const NUMBER_SHAPES: NumberShape[] = [
  {
    noun: "an IBAN",
    field: /iban|bank.?account/i,
    // A lookahead, because a word before it, such as "Q3" or "no12", must not swallow its beginning.
    candidate: /\b(?=([a-z]{2}\s?\d{2}(?:[-\s]{0,2}[a-z\d]){11,30}))/gi,
    isValid: isIban,
  },
  {
    noun: "a card number",
    field: /(payment|credit|debit).?card|card.?n(um|o)/i,
    candidate: /\b(?=([2-6](?:[-\s]{0,2}\d){12,18}))/g,
    isValid: isCardNumber,
  },
  {
    noun: "an id number",
    field: /ssn|social.?security|national.?(id|insurance)/i,
    candidate: new RegExp(`\\b(?=(${NATIONAL_IDS.map(({ source }) => source).join("|")})\\b)`, "gi"),
    isValid: () => true,
  },
];

/** Words may follow a number with only a space between, so each shorter run of a candidate's groups is tried too. */
export function findShape(text: string, { candidate, isValid }: NumberShape): Span[] {
  return [...text.matchAll(candidate)].flatMap(({ index: start, 1: stretch = "" }) => {
    const ends = [...stretch.matchAll(/[a-z\d]+/gi)].map((group) => start + group.index + group[0].length);
    const compactUpTo = (end: number) => text.slice(start, end).replace(/\W/g, "").toUpperCase();
    const end = ends.findLast((one) => !/\w/.test(text.charAt(one)) && isValid(compactUpTo(one)));
    return end ? { start, end } : [];
  });
}
