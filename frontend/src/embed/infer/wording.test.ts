// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { derive, describe } from ".";
import { drawWidgets, labels, schemas, show } from "./testing/pages";

test.each([
  ["a label", '<label for="a">Full name:</label><input id="a" name="x">'],
  ["a wrapping label with a star", '<label>Full name <abbr title="required">*</abbr> <input name="x"></label>'],
  ["aria-labelledby", '<b id="a">Full</b><b id="b">name</b><input name="x" aria-labelledby="a b" aria-label="No">'],
  ["aria-label", '<input name="x" aria-label="Full name" placeholder="No">'],
  ["a legend", '<fieldset><legend>Full name</legend><input name="x"></fieldset>'],
  [
    "a column's header",
    '<table><thead><tr><th colspan="2">No</th><th>Full name</th></tr></thead><tbody><tr><td></td><td></td><td><input name="x"></td></tr></tbody></table>',
  ],
  [
    "a form item",
    '<div><div class="ant-form-item-label"><label>Full name</label></div><div><input name="x"></div></div>',
  ],
  ["a title", '<input name="x" title="Full name" placeholder="No">'],
  ["a placeholder", '<input name="x" placeholder="Full name">'],
  ["bare words", 'Full name: <input name="x">'],
  ["a label around a select", '<label>Full name <select name="x"><option>Ines Lopez</option></select></label>'],
  ["a label around a textarea", '<label>Full name <textarea name="x">Ines</textarea> 4 of 20</label>'],
  ["a label with an error", '<label>Full name <span class="error">is missing</span><input name="x"></label>'],
  ["a label with a counter", '<label for="a">Full name (12/200)</label><input id="a" name="x">'],
  [
    "jQuery Validation",
    '<label id="a-error" class="error" for="a">Missing</label><label for="a">Full name</label><input id="a" name="x">',
  ],
  [
    "Rails' faulty label",
    '<div class="field_with_errors"><label for="a">Full name</label></div><div class="field_with_errors"><input id="a" name="x"></div>',
  ],
  [
    "radios in a fieldset",
    '<fieldset><legend>Full name</legend><label><input type="radio" name="x"> A</label><label><input type="radio" name="x"> B</label></fieldset>',
  ],
  [
    "Django's radios",
    '<p><label>Full name:</label></p><div><div><label for="r0"><input type="radio" id="r0" name="x"> A</label></div><div><label for="r1"><input type="radio" id="r1" name="x"> B</label></div></div>',
  ],
  [
    "radios after their labels",
    '<p class="label">Full name</p><label for="r0">A</label><input type="radio" id="r0" name="x"><label for="r1">B</label><input type="radio" id="r1" name="x">',
  ],
  [
    "a paragraph before Bootstrap's radios",
    '<p>Full name</p><div><input type="radio" id="r0" name="x"><label for="r0">A</label></div><div><input type="radio" id="r1" name="x"><label for="r1">B</label></div>',
  ],
])("a label comes from %s", (_, markup) => {
  expect(labels(show(markup))).toEqual({ x: "Full name" });
});

test("a control with no words is called by its name, and never by its neighbour's label", () => {
  const form = show('<label for="a">City</label><input id="a" name="city"><input name="postalCode">');
  expect(labels(form)).toEqual({ city: "City", postalCode: "Postal code" });
});

test("a widget is labelled through its parts, and not by the value that it shows", () => {
  const form = show(`
    <label id="l">Policy</label>
    <div id="mui"><div role="combobox" id="v" aria-labelledby="l v">Gold 4471</div><input name="policy" aria-hidden="true" tabindex="-1"></div>
    <label>Plan <select name="plan" hidden></select><span id="s2"><span role="combobox" aria-labelledby="c"><span id="c" title="Family">Family</span></span></span></label>
    <label for="alt">Day</label><input type="hidden" name="day"><input id="alt">`);
  drawWidgets(
    form,
    ["[name=policy]", "#mui", "choice"],
    ["[name=plan]", "#s2", "choice"],
    ["[name=day]", "#alt", "date"],
  );
  expect(labels(form)).toEqual({ policy: "Policy", plan: "Plan", day: "Day" });
  expect(derive(form).properties.day.format).toBe("date");
  expect(JSON.stringify(describe(form))).not.toMatch(/Gold|Family/);
});

test("a switch is named by its content, but not by its state", () => {
  const form = show(
    '<div id="a" role="switch">Gift</div><span class="label">Insured</span><div id="b" role="switch">On</div>',
  );
  drawWidgets(form, ["#a", "#a", "boolean"], ["#b", "#b", "boolean"]);
  expect(labels(form)).toEqual({ gift: "Gift", insured: "Insured" });
});

test("hints are taken, and errors and counters are not", () => {
  const { a, b, c, d } = schemas(`
    <div><label for="a">A</label><ul class="errorlist" id="ae"><li>Wrong.</li></ul>
      <input id="a" name="a" aria-invalid="true" aria-describedby="a_helptext ae"><div class="helptext" id="a_helptext">As on your card</div></div>
    <div><label>B <input name="b" placeholder="AB-12" autocomplete="postal-code"></label><div class="form-text">Five signs.</div><div class="invalid-feedback">Wrong.</div></div>
    <div data-codraft-description="In euros"><label>C <input name="c" aria-describedby="n"></label><p id="n">20 characters left</p></div>
    <div><label>D <input name="d" aria-invalid="true" aria-describedby="m"></label><p id="m">Wrong.</p></div>`);
  expect([a, b, c, d].map(({ description }) => description)).toEqual([
    "As on your card.",
    "Five signs. Placeholder: AB-12. Autocomplete: postal-code.",
    "In euros.",
    undefined,
  ]);
});

test("sections tell two fields of one label apart", () => {
  const { from, to, note } = schemas(`
    <fieldset><legend>Billing</legend><label>Street <input name="from"></label><label>Note <input name="note"></label></fieldset>
    <h2>Shipping</h2><div><label>Street <input name="to"></label></div>`);
  expect([from.title, to.title, note.title]).toEqual(["Billing: Street", "Shipping: Street", "Note"]);
  expect(note.description).toBe("Section: Billing.");
});

test("the form has its heading as a title, and the site's instructions", () => {
  const form = show(
    '<div><h2>1 error prohibited this claim from being saved:</h2></div><input name="a" data-codraft-lookup="policies">',
    'data-codraft-instructions="Use euros."',
  );
  form.insertAdjacentHTML("beforebegin", "<h1>New claim</h1><p>Tell us.</p>");
  expect(derive(form)).toEqual({
    type: "object",
    title: "New claim",
    "x-codraft": { instructions: "Use euros." },
    properties: { a: { type: "string", title: "A", "x-codraft": { lookup: "policies" } } },
  });
});

test("words in which the page repeats a value are cut", () => {
  const form = show(`<h2>Claim of Ines Lopez</h2>
    <label>Name <input name="name" value="Ines Lopez"></label>
    <label>Is Ines Lopez a resident? <input type="checkbox" name="resident"></label>
    <label>Pain: 7 <input type="range" name="pain" value="7"></label>
    <div><label>Plan <select name="plan"><option value="9" selected>Family</option></select></label><p class="hint">Chosen: Family</p></div>
    <input type="date" name="from" value="2027-03-04"><input type="date" name="to" min="2027-03-04" max="2030-01-01">`);
  expect(JSON.stringify(describe(form))).not.toMatch(/Ines|7|Family/);
  expect(labels(form)).toMatchObject({ resident: "Is … a resident?", pain: "Pain" });
  expect(derive(form).properties.to.description).toContain("Not after 2030-01-01.");
});

test("a heading in an editor, or in its preview, is neither the form's title nor a section", () => {
  const editor =
    '<div contenteditable="true"><h2>Dear Ines</h2></div><div class="editor-preview"><h3>Dear Ines</h3></div>';
  expect(JSON.stringify(derive(show(`${editor}<input name="a">`)))).not.toContain("Ines");
});

const DATE_PARTS = ["month", "day", "year"]
  .map((part) => `<select id="${part}" name="born_${part}"></select>`)
  .join("");

test.each([
  `<p><label for="month">Birthday:</label>${DATE_PARTS}</p>`,
  `<table><tr><th><label for="month">Birthday:</label></th><td>${DATE_PARTS}</td></tr></table>`,
  `<fieldset><legend>Birthday:</legend>${DATE_PARTS}</fieldset>`,
  `<fieldset><legend>Birthday</legend>${DATE_PARTS.replace(/<select id="(.)(\w+)"/g, (all, first, rest) => `<label for="${first}${rest}">${first.toUpperCase()}${rest}</label>${all}`)}</fieldset>`,
])("each part of a date is called by the whole and the part: %#", (markup) => {
  expect(Object.values(labels(show(markup)))).toEqual(["Birthday: Month", "Birthday: Day", "Birthday: Year"]);
});

test("numbered parts are called by the words beside them, or else counted", () => {
  const form = show(`<div><label>Start:</label><p>Date: <input name="start_0"><br>Time: <input name="start_1"></p></div>
    <p><label>End:</label><input name="end_0"><input name="end_1"></p>
    <p><input name="name1" placeholder="First"><input name="name2" placeholder="Last"></p>`);
  const expected = ["Start: Date", "Start: Time", "End: Part 1", "End: Part 2", "First", "Last"];
  expect(Object.values(labels(form))).toEqual(expected);
});

test("the hint of a fieldset of boxes is each box's", () => {
  const { a, b } = schemas(`<fieldset aria-describedby="h"><p id="h">Such as 27 3</p>
    <label>A <input name="a"></label><label>B <input name="b"></label></fieldset>`);
  expect([a.description, b.description]).toEqual(["Such as 27 3.", "Such as 27 3."]);
});

test("the record's name, which Django's admin shows under its heading, is not the form's title", () => {
  document.body.innerHTML =
    '<div id="content"><h1>Change claim</h1><h2>Ines Lopez</h2><div><form><input name="a"></form></div></div>';
  expect(derive(document.querySelector("form")).title).toBe("Change claim");
});
