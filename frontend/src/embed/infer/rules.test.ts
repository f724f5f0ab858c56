// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { derive } from ".";
import { schemas, show } from "./testing/pages";

const CHOICE = { type: "string", "x-codraft": { options: "page" } };
const CHOICES = { type: "array", items: CHOICE, uniqueItems: true };

function rulesOf(markup, attributes = "") {
  const { title, description, ...rules } = schemas(markup, attributes).x;
  return rules;
}

test.each([
  [
    '<input name="x" type="email" maxlength="254" value="a@b.example">',
    { type: "string", format: "email", maxLength: 254 },
  ],
  ['<input name="x" type="email" multiple>', { type: "string" }],
  ['<input name="x" type="url">', { type: "string", format: "uri" }],
  ['<input name="x" type="date">', { type: "string", format: "date" }],
  ['<input name="x" type="time">', { type: "string", format: "time" }],
  ['<input name="x" type="number" min="1" max="9">', { type: "integer", minimum: 1, maximum: 9 }],
  ['<input name="x" type="number" step=".01">', { type: "number", multipleOf: 0.01 }],
  ['<input name="x" type="number" step="any" max="Infinity">', { type: "number" }],
  ['<input name="x" type="number" min="1" step="2">', { type: "integer", minimum: 1 }],
  ['<input name="x" type="number" min="9" max="1">', { type: "integer" }],
  ['<input name="x" type="range" step="5">', { type: "integer", minimum: 0, maximum: 100, multipleOf: 5 }],
  ['<input name="x" pattern="a|b" minlength="1">', { type: "string", pattern: "^(?:a|b)$", minLength: 1 }],
  ['<input name="x" pattern="(a">', { type: "string" }],
  ['<input name="x" pattern="a)(b">', { type: "string" }],
  ['<input name="x" pattern="[\\p{L}--[a-z]]">', { type: "string" }],
  ['<input name="x" pattern="(a{1000}){1000}">', { type: "string" }],
  ['<input name="x" data-mask="000-000" pattern="\\d{3}-\\d{3}" minlength="7">', { type: "string" }],
  ['<input name="x" list="l"><datalist id="l"><option>Oslo</option></datalist>', { type: "string" }],
  ['<input name="x" type="hidden" value="0"><input name="x" type="checkbox" value="1" checked>', { type: "boolean" }],
  ['<input name="x" type="checkbox" value="true"><input name="x" type="hidden" value="false">', { type: "boolean" }],
  ['<input name="x" type="checkbox" value="1"><input name="x" type="checkbox" value="2">', CHOICES],
  ['<input name="x[]" type="checkbox" value="1">', CHOICES],
  ['<input name="x[]" type="hidden"><select name="x[]" multiple><option>Oslo</option></select>', CHOICES],
  ['<select name="x" disabled></select>', CHOICE],
  ['<input name="x" type="radio" value="1"><input name="x" type="radio" value="2">', CHOICE],
])("%s", (markup, expected) => {
  expect(rulesOf(markup)).toEqual(expected);
});

test.each([
  ["datetime-local", "2027-03-04T10:30", "2027-03-04"],
  ["month", "2027-03", "2027-13"],
  ["week", "2027-W09", "2027-W54"],
  ["color", "#00ff7F", "red"],
])("a box of type %s takes what the browser's does", (type, good, bad) => {
  const pattern = new RegExp(rulesOf(`<input name="x" type="${type}">`).pattern);
  expect([pattern.test(good), pattern.test(bad)]).toEqual([true, false]);
});

test("a number with no step may have decimals where the browser does not validate", () => {
  expect(rulesOf('<input name="x" type="number">', "novalidate")).toEqual({ type: "number" });
});

test("required is said in several ways", () => {
  const form = show(`<input name="a" required><input name="b" aria-required="true"><input name="c">
    <input name="d" data-val-required="Needed"><input name="e" type="checkbox" data-val-required="Needed">`);
  expect(derive(form).required).toEqual(["a", "b", "d"]);
});
