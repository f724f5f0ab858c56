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

function remaining(errors, before, after) {
  return Object.keys(afterChange(MANIFEST, { tone: "danger", text: "", errors }, before, after)?.errors ?? {});
}

test("errors come in the page's order, under the label of the control that shows them", () => {
  const errors = { "tags.3": "", "tours.10.from": "", "tours.2.from": "", email: "", unknown: "" };
  const labels = problemsIn(MANIFEST, errors).map(({ at }) => at?.label);
  expect(labels).toEqual([undefined, "Email", "Tours 3 › From", "Tours 11 › From", "Tags"]);
});

test("an error goes when a field that it mentions changes, and the others stay", () => {
  const errors = { phone: "Fill in Phone or Email.", email: "Fill in Phone or Email.", tours: "Add one." };
  expect(remaining(errors, {}, { email: "a" })).toEqual(["tours"]);
});

test("an error goes when its field no longer applies", () => {
  const errors = { extension: "Must be digits.", tours: "Add one." };
  expect(remaining(errors, { phone: "1", extension: "x" }, { extension: "x" })).toEqual(["tours"]);
});
