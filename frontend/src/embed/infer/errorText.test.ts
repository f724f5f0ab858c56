// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { errorTextOf, showsErrors } from ".";
import { show } from "./testing/pages";

const label = (id) => `<label for="${id}">${id.toUpperCase()}</label>`;
const box = (id, more = "") => `<input id="${id}" name="${id}" ${more}>`;
const LIST = '<ul class="errorlist"><li>Wrong.</li></ul>';
const INVALID = 'aria-invalid="true"';

/** Each draws a field, with its error if it is `bad`. */
const PAGES = {
  "aria-errormessage": (id, bad) =>
    `${box(id, `aria-errormessage="${id}m" ${bad && INVALID}`)}<p id="${id}m">Wrong.</p>`,
  "aria-describedby": (id, bad) =>
    `${box(id, `aria-describedby="${id}m" ${bad && INVALID}`)}<p id="${id}m">${bad ? "Wrong." : "A hint"}</p>`,
  "Django's as_p": (id, bad) => `${bad && LIST}<p>${label(id)}${box(id)}<span class="helptext">A hint</span></p>`,
  "Django's as_div": (id, bad) => `<div>${label(id)}${bad && LIST}${box(id)}</div>`,
  "Django's as_table": (id, bad) => `<table><tr><th>${label(id)}</th><td>${bad && LIST}${box(id)}</td></tr></table>`,
  crispy: (id, bad) =>
    `<div class="mb-3">${label(id)}${box(id, bad && 'class="is-invalid"')}${bad && `<span id="error_1_${id}" class="invalid-feedback"><strong>Wrong.</strong></span>`}</div>`,
  Bootstrap: (id, bad) =>
    `<div>${label(id)}${box(id)}<div class="invalid-feedback" style="display: ${bad ? "block" : "none"}">Wrong.</div></div>`,
  "ASP.NET": (id, bad) =>
    `${label(id)}${box(id)}<span class="text-danger" data-valmsg-for="${id}">${bad && "Wrong."}</span>`,
  MUI: (id, bad) =>
    `<div><label for="${id}" class="${bad && "Mui-error"}">X<span class="${bad && "Mui-error"}">*</span></label><div class="${bad && "Mui-error"}">${box(id, `aria-describedby="${id}-helper-text" ${bad && INVALID}`)}</div><p id="${id}-helper-text" class="MuiFormHelperText-root ${bad && "Mui-error"}">${bad ? "Wrong." : "A hint"}</p></div>`,
  "Element Plus": (id, bad) =>
    `<div class="el-form-item ${bad && "is-error"}">${label(id)}<div><div class="el-input">${box(id)}</div>${bad && '<div class="el-form-item__error">Wrong.</div>'}</div></div>`,
  "GOV.UK": (id, bad) =>
    `<div class="${bad && "govuk-form-group--error"}">${label(id)}${bad && `<p id="${id}-error" class="govuk-error-message"><span class="govuk-visually-hidden">Error:</span> Wrong.</p>`}${box(id)}</div>`,
  "Laravel Breeze": (id, bad) =>
    `<div>${label(id)}${box(id)}${bad && '<ul class="text-sm text-red-600"><li>Wrong.</li></ul>'}</div>`,
  "jQuery Validation": (id, bad) =>
    `${label(id)}${box(id)}${bad && `<label id="${id}-error" class="error" for="${id}">Wrong.</label>`}`,
  "an alert, with no wrappers": (id, bad) => `${label(id)}${box(id)}${bad && '<p role="alert">Wrong.</p>'}`,
};

const errorsIn = (form) => [...form.querySelectorAll("input")].map((control) => errorTextOf([control]));

test.each(Object.entries(PAGES))("%s: an error is its own field's, and no neighbour's", (_, draw) => {
  const ids = ["a", "b", "c"];
  for (const faulty of [...ids, "none"]) {
    const form = show(ids.map((id) => draw(id, id === faulty ? "yes" : "")).join(""));
    expect(errorsIn(form)).toEqual(ids.map((id) => (id === faulty ? "Wrong." : undefined)));
    expect(showsErrors(form)).toBe(faulty !== "none");
  }
});

test("a line of Rails' summary goes to the marked field whose label it begins with", () => {
  const field = (name, words) => `<div><div class="field_with_errors"><label for="${name}">${words}</label></div>
    <div class="field_with_errors"><input id="${name}" name="claim${name}"></div></div>`;
  const form = show(`<div style="color: red"><h2>3 errors prohibited this claim from being saved:</h2>
    <ul><li>Name of spouse is too long</li><li>Name can't be blank</li><li>Items cost must be positive</li></ul></div>
    ${field("[name]", "Name")}${field("[spouse]", "Name of spouse")}${field("[items_attributes][0][cost]", "Cost")}
    <label>Cost <input name="claim[items_attributes][1][cost]"></label>`);
  expect(errorsIn(form)).toEqual([
    "Name can't be blank",
    "Name of spouse is too long",
    "Items cost must be positive",
    undefined,
  ]);
});

test.each([
  '<ul class="errorlist nonfield"><li>Wrong.</li></ul>',
  '<div class="alert alert-danger">Wrong.</div>',
  '<div role="alert">Wrong.</div>',
])("an error of the whole form is no field's: %s", (error) => {
  const form = show(`${error}<p>${label("a")}${box("a")}</p>`);
  expect([errorsIn(form), showsErrors(form)]).toEqual([[undefined], true]);
});

test("a red star, a red button and good news are no errors", () => {
  const form =
    show(`<p class="text-danger">Fields with a star are needed</p><div class="alert-success" role="alert">Saved.</div>
    <div>${label("a")}<span class="text-danger">*</span>${box("a")}<button class="btn-danger">Remove</button></div>`);
  expect(showsErrors(form)).toBe(false);
});

test("a message that the markup gives to another field is not this one's, however near it stands", () => {
  const form = show(
    `<div>${box("a")}<p class="error" id="m">Wrong.</p></div><div>${box("b", 'aria-describedby="m"')}</div>`,
  );
  expect(errorsIn(form)).toEqual([undefined, "Wrong."]);
});

test("Django's error for a field of several boxes is each box's, and not that of a field with a like name", () => {
  const list = (id) => `<ul class="errorlist" id="${id}_error"><li>Wrong ${id}.</li></ul>`;
  const form = show(`${list("at")}<p>${box("at_0", INVALID)}${box("at_1", INVALID)}</p>
    ${list("line")}<p>${box("line", INVALID)}</p><p>${box("line_2")}</p>`);
  expect(errorsIn(form)).toEqual(["Wrong at.", "Wrong at.", "Wrong line.", undefined]);
});

test("a summary's line may name a date of several boxes, or begin as Laravel's and ASP.NET's do", () => {
  const lines = ["Born on can't be blank", "The first name field is required.", "The town is closed today."];
  const form = show(`<div class="alert-danger"><ul>${lines.map((line) => `<li>${line}</li>`).join("")}</ul></div>
    <input name="user[born_on(1i)]"><input name="user[born_on(2i)]"><input name="first_name"><input name="town">`);
  expect(errorsIn(form)).toEqual([lines[0], lines[0], lines[1], undefined]);
});
