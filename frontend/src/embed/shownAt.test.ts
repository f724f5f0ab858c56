// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { DOM_VALUES } from "../core/hosts/page/domValues";
import { formElement, pageDraft } from "../core/testing/hosts";
import { shownAt } from "./shownAt";

const refusedName = (error) =>
  `<input name="name" value="Ines" aria-invalid="true" aria-errormessage="why"><p id="why">${error}</p>`;

test.each([
  ["a password", `<input name="secret" type="password" value="hunter2">`],
  ["a control that is no field", `<input name="other" value="hunter2">`],
  ["an unticked field", `<input name="code" value="hunter2">`],
])("an error does not quote %s, even if that has been edited since", (_, control) => {
  const form = formElement(refusedName("Ines is too like hunter2.") + control);
  const draft = pageDraft(form, DOM_VALUES);
  expect(shownAt(draft, ["name"]).name.error).toBe("Ines is too like ….");
  form.lastElementChild.value = "corrected";
  expect(shownAt(draft, ["name"]).name.error).toBe("Ines is too like ….");
});

test("an error loses a hidden token, and keeps a word that a hidden input happens to hold", () => {
  const hidden = `<input type="hidden" name="do" value="create"><input type="hidden" name="csrf" value="a1b2c3d4e5">`;
  const draft = pageDraft(formElement(refusedName("Cannot create a1b2c3d4e5 now") + hidden), DOM_VALUES);
  expect(shownAt(draft, ["name"]).name.error).toBe("Cannot create … now");
});

test("an option that repeats what was typed in an unticked field stays on the page", () => {
  const driver = `<select name="code"><option></option><option>Ines Silva</option><option>Another</option></select>`;
  const draft = pageDraft(formElement(`<input name="name" value="Ines Silva">${driver}`), DOM_VALUES);
  expect(shownAt(draft, ["code"]).code).toEqual({
    options: [{ value: "Another", label: "Another" }],
    moreOptions: true,
  });
  expect(shownAt(draft, ["name", "code"]).code.options).toHaveLength(2);
});
