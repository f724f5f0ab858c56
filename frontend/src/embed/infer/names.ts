// Reads a control's name as Django, Rails, Laravel and ASP.NET write it.

/** A key of an object, or the name of a list's row. */
export interface Step {
  key: string;
  isRow?: boolean;
  /** For a key that was made from a label: where on the page it stands, and a longer key that says so. */
  place?: string;
  longKey?: string;
  /** For a list or an object that has no name to make a title from. */
  title?: string;
}

/** What a template row has where its copies will have a number. */
const PLACEHOLDER = /^(__\w+__|(NEW|TEMPLATE)_?[A-Z_]*|INDEX|\$?\{+.*\}+|%\w+%)$/;
const GUID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i;
const FORMSET = /^(.+?)-(\d+|__prefix__)-(.+)$/;
const BRACKETS_AND_DOTS = /^[^.[\]]+(\[[^[\]]*\]|\.[^.[\]]+)*$/;
const RAILS_DATE_PART = /^(.+)\(([1-6])i\)$/;
const DATE_PARTS = ["year", "month", "day", "hour", "minute", "second"];
const DEEPEST = 12;

function stepsOfKey(key: string): Step[] {
  const [, list, row, rest] = FORMSET.exec(key) ?? [];
  if (list && row && rest) return [{ key: list }, { key: row, isRow: true }, ...stepsOfKey(rest)];
  const [, date, part] = RAILS_DATE_PART.exec(key) ?? [];
  return date ? [{ key: date }, { key: DATE_PARTS[Number(part) - 1] ?? "" }] : [{ key }];
}

/** The row of `tags[]` has the empty key. A name that follows no convention is one key. */
export function stepsOf(name: string): Step[] {
  // ASP.NET binds a page whose model is itself a list from names such as `[0].Cost`.
  if (/^\[[^\]]+\]\./.test(name)) return stepsOf(`rows${name}`);
  if (!BRACKETS_AND_DOTS.test(name)) return [{ key: name }];
  const steps: Step[] = [];
  for (const { 0: whole, 1: bracketed, index } of name.matchAll(/\[([^\]]*)\]|[^.[\]]+/g)) {
    const key = bracketed ?? whole;
    const next = name[index + whole.length];
    const isIndex = /^\d*$/.test(key) || GUID.test(key) || PLACEHOLDER.test(key);
    // ASP.NET takes any text for an index, and Rails any key under a collection's `_attributes`.
    const isNamedRow = bracketed !== undefined && next === ".";
    const isNewRailsRow = next === "[" && key.startsWith("new_") && steps.at(-1)?.key.endsWith("_attributes");
    if (index > 0 && (isIndex || isNamedRow || isNewRailsRow)) steps.push({ key, isRow: true });
    else steps.push(...stepsOfKey(key));
  }
  return steps.length > DEEPEST ? [{ key: name }] : steps;
}

export function isPlaceholder({ key, isRow }: Step): boolean {
  return isRow === true && (PLACEHOLDER.test(key) || /^new_\D+$/.test(key));
}

/** `claim[day]` for Rails' `claim[day(1i)]`. */
export function withoutDatePart(name: string): string {
  return name.replace(/\([1-6]i\)(?=\]?$)/, "");
}

export function isDatePart(name: string): boolean {
  return withoutDatePart(name) !== name;
}
