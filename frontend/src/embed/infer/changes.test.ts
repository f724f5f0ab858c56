// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { derive } from ".";
import { bound, matcherOf, show } from "./testing/pages";

test("a wizard's next step joins, and the last one stays", () => {
  const form = show('<div><input name="a" value="1"></div><div hidden><input name="b" value="2"></div>');
  const first = derive(form);
  expect(bound(matcherOf(form, first))).toEqual({ a: "1" });
  for (const step of form.children) step.toggleAttribute("hidden");
  expect(bound(matcherOf(form, derive(form, first)))).toEqual({ a: "1", b: "2" });
  expect(Object.keys(first.properties)).toEqual(["a"]);
});

test("errors, typing, counters and new rows change nothing", () => {
  const row = (n) => `<label>Item ${n + 1} cost <input name="items-${n}-cost"></label>`;
  const form = show(
    `<h2>Claim</h2><div><label>Full name <span>0/20</span><input aria-describedby="h"></label><p id="h">As printed</p></div>${row(0)}`,
  );
  const first = derive(form);
  const box = form.querySelector("input");
  box.value = "Full";
  box.setAttribute("aria-invalid", "true");
  form.querySelector("span").textContent = "4/20";
  form.querySelector("#h").textContent = "Too short";
  form
    .querySelector("h2")
    .insertAdjacentHTML("afterend", '<div class="govuk-error-summary"><h2>There is a problem</h2></div>');
  form.insertAdjacentHTML("beforeend", row(1));
  expect(derive(form, first)).toEqual(first);
});

test("a field that is new in a known list's rows needs a tick of its own", () => {
  const first = derive(show('<input name="items[0][cost]">'));
  const form = show(
    '<input name="items[0][cost]"><input name="items[0][note]"><input name="items[0][token]"><input name="more[0][x]">',
  );
  const { items, more } = derive(form, first).properties;
  const disclosures = [...Object.values(items.items.properties), more.items.properties.x].map(
    (one) => one["x-codraft"]?.disclosure,
  );
  expect(disclosures).toEqual([undefined, "opt_in", "never", undefined]);
});

test("a field is never more open than it was", () => {
  const first = derive(show('<input name="a" data-codraft-disclosure="never"><input name="ssn">'));
  const form = show('<input name="a"><input name="ssn" data-codraft-disclosure="on_launch">');
  expect(derive(form, first)).toEqual(first);
});

test("a name that comes back in another shape gets a new key, and keeps it", () => {
  const first = derive(show('<input name="a">'));
  const form = show('<input name="a[b]" value="1">');
  const second = derive(form, first);
  expect(bound(matcherOf(form, second))).toEqual({ "a_2.b": "1" });
  expect(second.properties.a).toEqual(first.properties.a);
  expect(derive(show('<input name="a[b]">'), second)).toEqual(second);
});

test("a field follows the page to another type, and loses bounds that the page has dropped", () => {
  const first = derive(show('<input name="region" maxlength="2" required>'));
  const second = derive(show('<select name="region"></select>'), first);
  expect(second.properties.region).toEqual({ type: "string", title: "Region", "x-codraft": { options: "page" } });
  expect(second.required).toBeUndefined();
});

test("a nameless box that a framework reuses for another question is not read as the old one", () => {
  const form = show('<h2>You</h2><label>Name <input value="1"></label>');
  const first = derive(form);
  const matcher = matcherOf(form, first);
  expect(bound(matcher)).toEqual({ name: "1" });
  form.querySelector("h2").firstChild.data = "Your doctor";
  expect(bound(matcher)).toEqual({});
  expect(bound(matcherOf(form, derive(form, first)))).toEqual({ your_doctor_name: "1" });
});

test("a box that appears before another of its name does not take its key", () => {
  const form = show('<label>Home <input name="phone" value="1"></label>');
  const first = derive(form);
  form.insertAdjacentHTML("afterbegin", '<label>Doctor <input name="phone" value="2"></label>');
  expect(bound(matcherOf(form, derive(form, first)))).toEqual({ phone: "1", phone_2: "2" });
});

test("the tags that Codraft puts on controls are not taken for the site's names", () => {
  const form = show('<label>Town <input></label><input data-codraft-field="note">');
  const first = derive(form);
  const [town, note] = form.elements;
  Object.assign(town.dataset, { codraftForm: "1", codraftField: "town" });
  Object.assign(note.dataset, { codraftForm: "1", codraftField: "note", codraftGiven: "note" });
  expect(Object.keys(first.properties)).toEqual(["town", "note"]);
  expect(derive(form, first)).toEqual(first);
});

test("a nameless field keeps its key on a page that comes back with a word of its label typed", () => {
  const page = (value) => `<label>Purpose <input value="${value}"></label><label>Travel date <input></label>`;
  const first = derive(show(page("")));
  expect(derive(show(page("Travel")), first)).toEqual(first);
});
