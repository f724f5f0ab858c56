// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { secretControlsOf } from "../../core/hosts/page/match";
import { derive, describe, pathOf } from ".";
import { bound, matcherOf, schemas, show } from "./testing/pages";

const disclosureOf = (schema) => schema["x-codraft"]?.disclosure;

test.each([
  '<input name="x" type="password">',
  '<input name="x" type="password" data-codraft-disclosure="on_launch">',
  '<input name="x" autocomplete="current-password">',
  '<input name="x" autocomplete="one-time-code">',
  '<label>Verification code <input name="x"></label>',
  '<select name="x" autocomplete="billing cc-exp-month"></select>',
  '<label>Card number <input name="x"></label>',
  '<div data-codraft-disclosure="on_launch"><label>CVC <input name="x"></label></div>',
  '<label>Expiry <input name="x"></label><input name="ccNum">',
  '<label>Card # <input name="x"></label>',
  '<label>Long number on the front of your card <input name="x"></label>',
  '<label>3 digits on the back <input name="x"></label>',
  '<label>Verification value <input name="x"></label>',
  '<label>Number <input name="x" id="cc-number"></label>',
  '<label>Number <input name="x" placeholder="1234 5678 9012 3456"></label>',
  '<fieldset><legend>Card details</legend><label>Number <input name="x"></label></fieldset>',
  '<h3>Credit card</h3><label>Name <input name="x"></label>',
  '<input name="ccNum"><input name="cvc"><input name="month"><input name="year"><label>Code <input name="x"></label>',
  '<label>Enter the 6-digit code <input name="x"></label>',
  '<label>The code that we sent you <input name="x"></label>',
  '<label>Backup code <input name="x"></label>',
  '<label>Security answer <input name="x"></label>',
  '<input name="p" type="password"><label>Confirmation code <input name="x"></label>',
  '<fieldset><legend>Verification code</legend><label>Code <input name="x"></label></fieldset>',
  ["a", "b", "c", "x"].map((name) => `<input name="${name}" maxlength="1">`).join(""),
  '<div data-codraft-disclosure="never"><input name="x" data-codraft-disclosure="on_launch"></div>',
  '<input name="x" data-codraft-disclosure="opt-inn">',
  '<div data-codraft-disclosure="opt_in"><label>API key <input name="x"></label></div>',
])("never read: %s", (markup) => {
  const form = show(markup);
  const matcher = matcherOf(form);
  expect(disclosureOf(derive(form).properties.x)).toBe("never");
  expect(bound(matcher)).toEqual({});
  expect(secretControlsOf(matcher.manifest, form, pathOf)).toContain(form.querySelector("[name=x]"));
});

test("names that only resemble a secret's are left to the server", () => {
  const all =
    schemas(`<input name="passport_expiry"><input name="town" autocomplete="new-password"><input name="pin_code">
    <input name="show_password" type="checkbox"><input name="shipping">`);
  expect(Object.values(all).map(disclosureOf)).toEqual(Array(5).fill(undefined));
});

test("words that a card or a code shares with other things are no secret by themselves", () => {
  const fields = describe(
    show(`<h2>Gift card</h2><label>Name <input name="card[name]"></label><label>Month <input name="month"></label>
    <label>Confirmation code <input name="booking"></label><label>Initial <input name="initial" maxlength="1"></label>
    <h2>Credit card</h2><label>Postal code <input name="zip"></label><label>Phone number <input name="phone"></label>`),
  ).fields;
  expect(fields.map(({ disclosure }) => disclosure)).toEqual(Array(6).fill("by name"));
});

test("every box of a secret that is split over several is secret", () => {
  const boxes = '<label for="a">Card number</label><input id="a" name="n1"><input name="n2"><input name="n3">';
  expect(Object.values(schemas(boxes)).map(disclosureOf)).toEqual(["never", "never", "never"]);
});

test("the two lists of Django's admin are no fields, because what is selected in them is not what is sent", () => {
  const form = show(`<div class="selector"><div class="selector-available"><input><select multiple></select></div>
    <div class="selector-chosen"><input><select name="groups" multiple></select></div></div>`);
  expect(describe(form).fields).toEqual([]);
});

test("a control can open its own field, and a section can ask for a tick", () => {
  const { a, b } = schemas(`<label>Card number <input name="a" data-codraft-disclosure="opt_in"></label>
    <fieldset data-codraft-disclosure="opt_in"><input name="b"></fieldset>`);
  expect([a, b].map(disclosureOf)).toEqual(["opt_in", "opt_in"]);
});

test("a password stays one when it is revealed, and a box that becomes one is not read any more", () => {
  const form = show('<input name="a" type="password"><input name="b" value="1">');
  const first = derive(form);
  const matcher = matcherOf(form, first);
  form.elements.a.type = "text";
  form.elements.b.type = "password";
  expect(bound(matcher)).toEqual({});
  expect(Object.values(derive(form).properties).map(disclosureOf)).toEqual(["never", "never"]);
});

test("describe says what was skipped and why, and holds no value", () => {
  const form =
    show(`<input type="hidden" name="csrfmiddlewaretoken" value="VALUE"><input type="hidden" name="next" value="VALUE">
    <label>Title <input name="title" value="VALUE" required></label><input type="password" name="pw" value="VALUE">
    <label>Receipt <input type="file" name="receipt"></label><textarea name="g-recaptcha-response">VALUE</textarea>
    <input name="website" tabindex="-1" autocomplete="off"><p data-codraft-ignore><input name="search"></p>
    <div hidden><input name="later"></div><details><summary>More</summary><input name="folded"></details>`);
  const { fields, skipped, definition } = describe(form);
  expect(fields).toEqual([
    { name: "title", control: "title", label: "Title", type: "string", required: true, disclosure: "by name" },
    {
      name: "pw",
      control: "pw",
      label: "Pw",
      type: "string",
      required: false,
      disclosure: "never",
      reason: "It is a password.",
    },
  ]);
  expect(Object.fromEntries(skipped.map(({ name, reason }) => [name, reason]))).toEqual({
    csrfmiddlewaretoken: "It is a CSRF token.",
    next: "It is a hidden input.",
    receipt: "It is a file input.",
    "g-recaptcha-response": "It is a captcha.",
    website: expect.stringContaining("trap"),
    search: "It has data-codraft-ignore.",
    later: expect.stringContaining("not displayed"),
    folded: expect.stringContaining("not displayed"),
  });
  expect(definition).toEqual(derive(form));
  expect(JSON.stringify(describe(form))).not.toContain("VALUE");
});

test("a hidden checkbox with a visible label is a field, once its form is shown", () => {
  const markup = '<label><input type="checkbox" name="a" style="display: none"> Agree</label><input name="b">';
  expect(Object.keys(schemas(markup))).toEqual(["a", "b"]);
  expect(schemas(markup, "hidden")).toEqual({});
});

test("deriving does not even read a secret, or a control that is no field", () => {
  const form = show(`<input type="password" name="a"><label>Card number <input name="b"></label><input name="api_key">
    <input name="c" data-codraft-disclosure="never"><input name="d" data-codraft-ignore><input type="hidden" name="e">
    <input name="open">`);
  const read = new Set();
  for (const box of form.elements) Object.defineProperty(box, "value", { get: () => read.add(box.name) && "" });
  derive(form);
  expect([...read]).toEqual(["open"]);
});
