// Dates as the pickers have them, in the browser's zone, and as ISO 8601 text with no zone.

export type DateKind = "date" | "dateTime" | "time";

const PATTERNS: Record<DateKind, RegExp> = {
  date: /^\d{4}-\d\d-\d\d$/,
  dateTime: /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/,
  time: /^\d\d:\d\d(:\d\d)?$/,
};

function padded(numbers: number[], separator: string): string {
  return numbers.map((number) => String(number).padStart(2, "0")).join(separator);
}

export function toIso(date: Date, kind: DateKind): string {
  const day = `${String(date.getFullYear()).padStart(4, "0")}-${padded([date.getMonth() + 1, date.getDate()], "-")}`;
  const seconds = date.getSeconds() > 0 ? [date.getSeconds()] : [];
  const time = padded([date.getHours(), date.getMinutes(), ...seconds], ":");
  return { date: day, dateTime: `${day}T${time}`, time }[kind];
}

export function fromIso(text: string, kind: DateKind): Date | undefined {
  if (!PATTERNS[kind].test(text)) return undefined;
  const full = { date: `${text}T00:00`, dateTime: text, time: `${toIso(new Date(), "date")}T${text}` }[kind];
  const date = new Date(full);
  // A browser reads 30 February as a day in March.
  const day = full.slice(0, 10);
  const isReal = !Number.isNaN(date.getTime()) && new Date(day).toISOString().startsWith(day);
  return isReal ? date : undefined;
}

/** The day that `format` writes as this text, for a library that has no parser. */
export function dateWrittenAs(text: string, format: (date: Date) => string): Date | undefined {
  const runs = text.match(/\d+/g) ?? [];
  if (runs.length > 6) return undefined;
  const numbers = [...new Set(runs.map(Number))];
  const inFull = numbers.filter((number) => number >= 1000 && number <= 9999);
  const years = inFull.length > 0 ? inFull : numbers.filter((number) => number < 100).map((number) => 2000 + number);
  for (const year of years) {
    for (let month = 0; month < 12; month++) {
      for (const day of numbers.filter((number) => number >= 1 && number <= 31)) {
        const date = new Date(year, month, day);
        if (withoutPadding(format(date)) === withoutPadding(text)) return date;
      }
    }
  }
  return undefined;
}

/** "4.3.2027" is the same day as "04.03.2027". */
function withoutPadding(text: string): string {
  return text.replace(/\b0+(?=\d)/g, "").toLowerCase();
}

/** A library's parser makes a date of nearly anything, such as the first digit of one that is being typed. */
export function parseStrictly(
  text: string,
  parse: (text: string) => Date | null | undefined,
  format: (date: Date) => string,
): Date | undefined {
  try {
    const date = parse(text);
    return date && date.getFullYear() >= 1000 && withoutPadding(format(date)) === withoutPadding(text)
      ? date
      : undefined;
  } catch {
    return undefined;
  }
}
