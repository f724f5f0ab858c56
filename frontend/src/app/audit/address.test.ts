import { expect, test } from "vitest";
import { addressOf, type Question, questionIn, routeOf } from "./address";

const searchOf = (address: string) => new URL(address, "http://localhost").search;

test.each(["a&b=c", "a%26b", "zoë + #1?", "2027-01-15T09:30+01:00"])("the filter %s comes back as typed", (user) => {
  const question: Question = { view: "sessions", filters: { user }, before: "abc-0" };
  expect(questionIn(searchOf(addressOf(question)))).toEqual(question);
  expect(new URLSearchParams(searchOf(routeOf(question))).get("user")).toBe(user);
});

test("blank filters, and those that a list does not have, are left out", () => {
  const filters = { field: "iban", user: " ann ", form: " " };
  expect(addressOf({ view: "disclosures", filters })).toBe("/audit?field=iban&user=ann");
  expect(addressOf({ view: "sessions", filters })).toBe("/audit?user=ann&view=sessions");
});

test("an address that was cut or mistyped still asks something", () => {
  expect(questionIn("?view=nothing&colour=red&field=%E0%A4%A")).toEqual({
    view: "disclosures",
    filters: { field: "\uFFFD%A" },
  });
});
