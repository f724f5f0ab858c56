import { expect, test } from "vitest";
import { addressOf, type Question, questionIn, routeOf } from "./address";

const searchOf = (address: string) => new URL(address, "http://localhost").search;

test.each(["a&b=c", "a%26b", "zoë + #1?", "2027-01-15T09:30+01:00"])("the filter %s comes back as typed", (user) => {
  const question: Question = { view: "sessions", filters: { user }, before: "abc-0" };
  expect(questionIn(searchOf(addressOf(question)))).toEqual(question);
  expect(new URLSearchParams(searchOf(routeOf(question, "UTC"))).get("user")).toBe(user);
});

test("blank filters are left out", () => {
  const filters = { field: "iban", user: " ann ", form: " " };
  expect(addressOf({ view: "disclosures", filters })).toBe("/audit?field=iban&user=ann");
});

test("a filter that a list does not have stays in the address, and is not asked", () => {
  const question = questionIn(searchOf(addressOf({ view: "sessions", filters: { field: "iban" } })));
  expect(routeOf(question, "UTC")).toBe("/api/audit/sessions?limit=25");
  expect(addressOf({ ...question, view: "disclosures" })).toBe("/audit?field=iban");
});

test("a time is asked for together with the zone that it was typed in", () => {
  const route = routeOf({ view: "disclosures", filters: { until: "2027-01-15" } }, "Asia/Tokyo");
  expect(new URLSearchParams(searchOf(route)).get("timeZone")).toBe("Asia/Tokyo");
});

test("an address that was cut or mistyped still asks something", () => {
  expect(questionIn("?view=nothing&colour=red&field=%E0%A4%A")).toEqual({
    view: "disclosures",
    filters: { field: "\uFFFD%A" },
  });
});
