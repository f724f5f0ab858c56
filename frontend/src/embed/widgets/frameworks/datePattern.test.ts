// @vitest-environment happy-dom
import { expect, test } from "vitest";
import { formatDate, parseDate } from "./datePattern";

test.each([
  ["DD/MM/YYYY", "04/03/2027", new Date(2027, 2, 4)],
  ["M/D/YY", "3/4/27", new Date(2027, 2, 4)],
  ["YYYYMMDD", "20271130", new Date(2027, 10, 30)],
  ["YYYY[年]M[月]D[日]", "2027年3月4日", new Date(2027, 2, 4)],
  ["MMM D, YYYY [at] h:mm A", "Mar 4, 2027 at 12:05 AM", new Date(2027, 2, 4, 0, 5)],
  ["D MMMM YYYY, hh:mm:ss a", "4 March 2027, 03:05:09 pm", new Date(2027, 2, 4, 15, 5, 9)],
])("%s writes and reads %s", (pattern, text, date) => {
  expect(formatDate(date, pattern)).toBe(text);
  expect(parseDate(text, pattern)).toEqual(date);
});

test.each(["04/03/202", "30/02/2027", "04-03-2027", "soon"])("%s is no date", (text) => {
  expect(parseDate(text, "DD/MM/YYYY")).toBeUndefined();
});
