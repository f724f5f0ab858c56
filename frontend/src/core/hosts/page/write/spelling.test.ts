// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { dateOrderIn, means, otherSpellings } from "./spelling";

test.each([
  ["202-555-0143", "(202) 555-0143"],
  ["2025550143", "202.555.0143"],
  ["2025550143", "+1 (202) 555-0143"],
  ["de89370400440532013000", "DE89 3704 0044 0532 0130 00"],
  ["example.org", "https://example.org"],
  ["1500", "1,500.00"],
  ["1500", "1.500,00 €"],
  ["1500.5", "$ 1'500.50"],
  ["-18.5", "-18,50"],
  ["2027-03-04", "04/03/2027"],
  ["2027-03-04", "4 March 2027"],
  ["2027-03-04T10:00:00", "2027-03-04T10:00"],
])("%s may be shown as %s", (written, shown) => expect(means(written, shown)).toBe(true));

test.each([
  ["+44 20 7946 0958", "(442) 079-4609"],
  ["202555", "(202) 555-____"],
  ["1500", "15.00"],
  ["18.5", "185"],
  ["1.500", "1,5"],
  ["1.500", "1500"],
  ["18.567", "18.57"],
  ["-18", "18"],
  ["02134", "2134"],
  ["ann@example.org", "annexample.org"],
  ["A long sentence", "A long"],
  ["2027-03-04", "20/27/0304"],
  ["2027-03-04", "4 May 2027"],
  ["10:30", "10:00"],
])("%s is not %s", (written, shown) => expect(means(written, shown)).toBe(false));

test("another spelling of an amount is the same amount", () => {
  expect(otherSpellings(18.5, true)).toEqual(["18,5", "18.50", "18,50"]);
  expect(otherSpellings("1,500.00", false)[0]).toBe("1500");
});

test.each([
  ["dd/mm/yyyy", "dmy"],
  ["TT.MM.JJJJ", "dmy"],
  ["jj/mm/aaaa", "dmy"],
  ["Born (MM/DD/YYYY)", "mdy"],
  ["__/__/____", undefined],
])("the hint %s gives the order %s", (hint, order) => expect(dateOrderIn(hint)).toBe(order));
