import { expect, test } from "vitest";
import { form, json, list, object, text } from "../testing/forms";
import { findWithheld, withoutFindings } from "./findWithheld";

const optIn = (more = {}) => text({ disclosure: "opt_in", ...more });
const FORM = form({
  title: text(),
  summary: text({ empty: "To be written" }),
  code: text({ disclosure: "never" }),
  account: optIn({ withheldBecause: "It looks like a bank account number." }),
  cardNumber: optIn(),
  people: list(object({ name: text(), ssn: optIn() })),
  extras: json(),
  illness: { kind: "choice", choices: [{ value: "E11", label: "Diabetes" }] },
  agreed: { kind: "boolean" },
});
const SHARED = ["title", "people"];
const IBAN = "DE89 3704 0044 0532 0130 00";

function found(message, fields = {}, shared = SHARED) {
  return findWithheld(message, FORM, fields, shared).map(({ name, start, end }) => [name, message.slice(start, end)]);
}

test.each([
  [{ summary: "Merger with Acme" }, "re: MERGER  with\nacme.", "summary", "MERGER  with\nacme"],
  [{ summary: "Große Straße" }, "GROSSE STRASSE 5", "summary", "GROSSE STRASSE"],
  [{ summary: "José" }, "ask Jose\u0301 or", "summary", "Jose\u0301"],
  [{ summary: "糖尿病" }, "私は糖尿病です", "summary", "糖尿病"],
  [{ code: "4711" }, "😀 the code is 47 11", "code", "47 11"],
  [{ code: "#hunter2!" }, "use #hunter2! there", "code", "#hunter2!"],
  [{ code: "12345678" }, "ref0012345678", "code", "12345678"],
  [{ people: [{ name: "Ann", ssn: "AB-12" }] }, "Ann has ab12", "people.*.ssn", "ab12"],
  [{ extras: '{"pin": 90210}' }, "my pin is 90210", "extras", "90210"],
  [{ illness: "E11" }, "I have diabetes", "illness", "diabetes"],
])("the value of %j is found in %j", (fields, message, name, stretch) => {
  expect(found(message, fields)).toEqual([[name, stretch]]);
});

test.each([
  [`Pay to ${IBAN} by Friday`, "account", IBAN],
  ["Q3 no12 gb82west12345698765432.", "account", "gb82west12345698765432"],
  ["BE68\u00a05390\u00a00754\u00a07034 is mine", "account", "BE68\u00a05390\u00a00754\u00a07034"],
  ["card 4111-1111-1111-1111 12 28", "cardNumber", "4111-1111-1111-1111"],
  ["SSN: 078-05-1120.", "people.*.ssn", "078-05-1120"],
  ["NI QQ 12 34 56 C", "people.*.ssn", "QQ 12 34 56 C"],
])("%j has the shape of an empty withheld field", (message, name, stretch) => {
  expect(found(message)).toEqual([[name, stretch]]);
});

test("a withheld field's own value tells which shape to look for", () => {
  const withoutAccount = [...SHARED, "account"];
  expect(found("GB82 WEST 1234 5698 7654 32", { summary: IBAN }, withoutAccount)).toHaveLength(1);
  expect(found("GB82 WEST 1234 5698 7654 32", {}, withoutAccount)).toEqual([]);
});

test.each([
  ["a shared field's value", { title: "Report" }, "Report"],
  ["what a shared field holds too", { title: "Report", summary: "report" }, "Report"],
  ["a default", { summary: "To be written" }, "To be written"],
  ["a tick or a very short value", { agreed: true, code: "12", summary: "Yes" }, "true, yes, 12"],
  ["a short value inside a word or a number", { summary: "Ann", code: "471" }, "Annual planning 4711"],
  ["a number with a wrong check digit", {}, "DE88 3704 0044 0532 0130 00 and 4111 1111 1111 1112"],
  ["a date or a phone number", {}, "On 2027-01-10 call 020 7946 0958 or (555) 010-4477"],
])("%s is no finding", (_, fields, message) => {
  expect(found(message, fields)).toEqual([]);
});

test("removing takes out every finding, overlapping ones too, and nothing else", () => {
  const message = `IBAN ${IBAN}, code 4711, again 4711.`;
  const findings = findWithheld(message, FORM, { account: IBAN, code: "4711", summary: "0532" }, SHARED);
  expect(withoutFindings(message, findings)).toBe("IBAN , code , again .");
});

test.each([
  ["1984-03-07", "7 March 1984"],
  ["1984-03-07", "Mar 7, 1984"],
  ["1984-03-07", "07.03.1984"],
  ["1984-03-07", "3/7/1984"],
  ["+44 20 7946 0958", "0 7946 0958"],
])("%j is found when it is written %j", (summary, written) => {
  expect(found(`It is ${written}.`, { summary })).toContainEqual(["summary", written]);
});

test("a date that a shared field holds too is no finding, however it is written", () => {
  expect(found("On 7 March 1984", { title: "1984-03-07", summary: "1984-03-07" })).toEqual([]);
});
