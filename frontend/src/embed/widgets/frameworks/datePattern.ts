// Dates in the patterns of Day.js, such as "DD/MM/YYYY HH:mm".

const TOKEN = /\[([^\]]*)\]|YYYY|YY|M{1,4}|DD?|HH?|hh?|mm?|ss?|[Aa]/g;

function monthName(month: number, token: string): string {
  const language = document.documentElement.lang.replace("_", "-") || "en";
  return new Date(2000, month).toLocaleString(language, { month: token === "MMMM" ? "long" : "short" });
}

export function formatDate(date: Date, pattern: string): string {
  return pattern.replace(TOKEN, (token, literal?: string) => {
    const hours = date.getHours();
    if (literal !== undefined) return literal;
    if (token.startsWith("MMM")) return monthName(date.getMonth(), token);
    if (token === "A") return hours < 12 ? "AM" : "PM";
    if (token === "a") return hours < 12 ? "am" : "pm";
    const numbers: Record<string, number> = {
      Y: date.getFullYear() % 10 ** token.length,
      M: date.getMonth() + 1,
      D: date.getDate(),
      H: hours,
      h: hours % 12 || 12,
      m: date.getMinutes(),
      s: date.getSeconds(),
    };
    return String(numbers[token.charAt(0)]).padStart(token.length, "0");
  });
}

/** The date that the pattern writes as exactly this text. */
export function parseDate(text: string, pattern: string): Date | undefined {
  const tokens = [...pattern.matchAll(TOKEN)].flatMap(([token, literal]) => (literal === undefined ? token : []));
  const numeric = tokens.filter((token) => !/^(MMM|a)/i.test(token));
  const digits = numeric.map((token) => `(\\d{${token.length},${Math.max(token.length, 2)}})`).join("\\D*");
  const found = new RegExp(digits).exec(text);
  if (!found) return undefined;
  const given = new Map(numeric.map((token, at) => [token.charAt(0), Number(found[at + 1])]));
  const year = (given.get("Y") ?? 2000) + (tokens.includes("YY") ? 2000 : 0);
  const month = given.get("M");
  const months = month === undefined ? [...Array(12).keys()] : [month - 1];
  const halfDayHour = (given.get("h") ?? 0) % 12;
  const hours = given.has("h") ? [halfDayHour, halfDayHour + 12] : [given.get("H") ?? 0];
  return months
    .flatMap((one) =>
      hours.map((hour) => new Date(year, one, given.get("D") ?? 1, hour, given.get("m") ?? 0, given.get("s") ?? 0)),
    )
    .find((date) => formatDate(date, pattern) === text);
}
