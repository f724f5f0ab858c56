import { expect, test } from "vitest";
import { dateWrittenAs, fromIso, parseStrictly, toIso } from "./isoDates";

const MARCH_4 = new Date(2027, 2, 4);

test.each([
  ["2027-03-04", "date"],
  ["2027-03-04T15:30", "dateTime"],
  ["09:45:10", "time"],
] as const)("%s comes back as it was", (text, kind) => {
  expect(toIso(fromIso(text, kind) as Date, kind)).toBe(text);
});

test.each(["2027-02-30", "2027-13-01", "04.03.2027", "2027-03-04T15:30"])("%s is no ISO day", (text) => {
  expect(fromIso(text, "date")).toBeUndefined();
});

test.each([
  ["04/03/2027", "en-GB", {}],
  ["4/3/2027", "en-GB", {}],
  ["3/4/27", "en-US", { dateStyle: "short" }],
  ["4. März 2027", "de", { dateStyle: "long" }],
] as const)("%s is read by the format that wrote it", (text, locale, options) => {
  expect(dateWrittenAs(text, (date) => date.toLocaleDateString(locale, options))).toEqual(MARCH_4);
});

test("half a date is no date, whatever a lenient parser makes of it", () => {
  const format = (date: Date) => date.toLocaleDateString("en-GB");
  expect(parseStrictly("04/0", () => MARCH_4, format)).toBeUndefined();
  expect(parseStrictly("4/3/2027", () => MARCH_4, format)).toEqual(MARCH_4);
  expect(dateWrittenAs("04/03", format)).toBeUndefined();
});
