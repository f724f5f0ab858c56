import { expect, test } from "vitest";
import { form, list, object, text } from "../../core/testing/forms";
import { newRow, toSubmit } from "./values";

const country = text({ empty: "USA" });
const DOCTOR = object({ name: text(), address: object({ country }), paid: { kind: "boolean", required: true } });
const { fields } = form({
  care: object({ doctors: list(DOCTOR, { required: true }) }),
  doctors: list(DOCTOR),
  visits: list(object({ country })),
});
const [, doctors, visits] = fields;

test("a new row holds nothing, unless its defaults leave nothing to type", () => {
  expect([newRow(doctors.item), newRow(visits.item)]).toEqual([{}, { country: "USA" }]);
});

test("an unticked box is a no in a row that holds anything, and an empty row keeps its place", () => {
  const address = { country: "USA" };
  expect(toSubmit(fields, { doctors: [{}, { address }] })).toEqual({ doctors: [{}, { address, paid: false }] });
});

test("an optional section with only an empty row is not sent", () => {
  expect(toSubmit(fields, { care: { doctors: [{}] } })).toEqual({});
});
