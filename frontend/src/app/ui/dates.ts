// Dates as the person's own locale writes them.

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT_PARTS: Intl.DateTimeFormatOptions = {
  weekday: "short",
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
};
const MOMENT = new Intl.DateTimeFormat(undefined, MOMENT_PARTS);

/** A calendar day is the same day in every time zone. Text that is no day, as a proposal may hold, stays as it is. */
export function formatDay(day: string): string {
  const date = new Date(`${day}T00:00:00Z`);
  return date.toJSON()?.startsWith(day) ? DAY.format(date) : day;
}

/** By the clocks of `timeZone`, or else the browser's. For a zone that the browser does not know, it is UTC and says so. */
export function formatMoment(instant: string, timeZone?: string): string {
  const date = new Date(instant);
  if (!timeZone) return MOMENT.format(date);
  try {
    return date.toLocaleString(undefined, { ...MOMENT_PARTS, timeZone });
  } catch {
    return date.toLocaleString(undefined, { ...MOMENT_PARTS, timeZone: "UTC", timeZoneName: "short" });
  }
}
