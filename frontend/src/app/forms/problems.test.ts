import { expect, test } from "vitest";
import { form, list, object, text } from "../../core/testing/forms";
import { afterChange } from "./feedback";
import { problemsIn } from "./problems";

const MANIFEST = form({
  phone: text({ label: "Phone" }),
  email: text({ label: "Email" }),
  tours: list(object({ from: text({ label: "From" }) }), { label: "Tours" }),
  tags: list(text(), { label: "Tags" }),
  extension: text({ appliesWhen: { test: "filled", keys: ["phone"] } }),
});

function remaining(errors, before, after, related = {}) {
  const feedback = { tone: "danger", text: "", errors, related };
  return Object.keys(afterChange(MANIFEST, feedback, { fields: before }, { fields: after })?.errors ?? {});
}

test("errors come in the page's order, under the label of the control that shows them", () => {
  const errors = { "tags.3": "", "tours.10.from": "", "tours.2.from": "", email: "", unknown: "" };
  const labels = problemsIn(MANIFEST, errors).map(({ at }) => at?.label);
  expect(labels).toEqual([undefined, "Email", "Tours 3 › From", "Tours 11 › From", "Tags"]);
});

test("an error goes when a related field changes, and the others stay", () => {
  const errors = { phone: "Fill in one.", email: "Fill in one.", tours: "Add one, or send an Email later." };
  expect(remaining(errors, {}, { email: "a" }, { phone: ["email"], email: ["phone"] })).toEqual(["tours"]);
});

test("an error goes when its field no longer applies", () => {
  const errors = { extension: "Must be digits.", tours: "Add one." };
  expect(remaining(errors, { phone: "1", extension: "x" }, { extension: "x" })).toEqual(["tours"]);
});

function tours(...ids) {
  return { fields: { tours: ids.map((id) => ({ from: `day ${id}` })) }, rows: { tours: ids } };
}

test.each([
  ["added", tours(11, 12, 13, 14), { "tours.0.from": "first", "tours.2.from": "third" }],
  ["removed between them", tours(11, 13), { "tours.0.from": "first", "tours.1.from": "third" }],
  ["removed with its error", tours(12, 13), { "tours.1.from": "third" }],
])("errors follow their rows when a row is %s", (_, after, expected) => {
  const feedback = {
    tone: "danger",
    text: "",
    errors: { "tours.0.from": "first", "tours.2.from": "third" },
    related: {},
  };
  expect(afterChange(MANIFEST, feedback, tours(11, 12, 13), after, "tours")?.errors).toEqual(expected);
});
