// Dates as the person's own locale writes them.

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
});

/** A calendar day is the same day in every time zone. Text that is no day, as a proposal may hold, stays as it is. */
export function formatDay(day: string): string {
  const date = new Date(`${day}T00:00:00Z`);
  return date.toJSON()?.startsWith(day) ? DAY.format(date) : day;
}

export function formatMoment(instant: string): string {
  return MOMENT.format(new Date(instant));
}
