// @vitest-environment happy-dom

import { expect, test, vi } from "vitest";
import { controlsOf, createMatcher } from "../../core/hosts/page/match";
import { list, form as manifestOf, object, text } from "../../core/testing/forms";
import { bound, drawWidgets, show } from "./testing/pages";

const ITEMS = { items: list(object({ cost: text() })) };

function declared(fields, form, onChange = () => {}) {
  const manifest = manifestOf(fields);
  return { manifest, match: createMatcher(manifest, form, new AbortController().signal, onChange) };
}

test("a widget stands once among the controls, in the page's order, and is matched once it is found", () => {
  const form = show('<div id="w" data-codraft-field="a"><input id="inner"></div><input id="b" name="b">');
  const { match } = declared({ a: text(), b: text() }, form);
  expect(match().children.get("a").controls[0].id).toBe("inner");
  drawWidgets(form, ["#w", "#w", "choice"]);
  expect(controlsOf(form).map(({ id }) => id)).toEqual(["w", "b"]);
  expect(match().children.get("a").controls[0].id).toBe("w");
});

test("Django's names bind, and a row's hidden id is noted", () => {
  const form = show(`<input type="hidden" name="items-TOTAL_FORMS" value="2"><input type="hidden" name="items-0-id">
    <input name="items-0-cost" value="a"><input name="items-1-cost" value="b"><input name="items-__prefix__-cost">
    <input name="home-city" value="c">`);
  const matcher = declared({ ...ITEMS, home: object({ city: text() }) }, form);
  expect(bound(matcher)).toEqual({ "items.0.cost": "a", "items.1.cost": "b", "home.city": "c" });
  expect(matcher.match().children.get("items").children.get("0").hasUndeclared).toBe(true);
});

test("a nameless control binds by a label that is its field's title or key, unless there is doubt", () => {
  const box = (label, value, name = "") =>
    `<div><label>${label}</label><div><input name="${name}" value="${value}"></div></div>`;
  const form = show(
    box("Your town:", "a") +
      box("Due date", "b", "el-id-12-3") +
      box("Street", "c") +
      box("Street", "d") +
      box("Note", "e", "other"),
  );
  const fields = { city: text({ label: "Your town" }), dueDate: text(), street: text(), note: text() };
  expect(bound(declared(fields, form))).toEqual({ city: "a", dueDate: "b" });
});

test("data-codraft-ignore holds for a declared form", () => {
  const form = show('<p data-codraft-ignore><input name="a" value="1"></p><input name="b" value="2">');
  expect(bound(declared({ a: text(), b: text() }, form))).toEqual({ b: "2" });
});

test.each([
  ["items-0-cost", "items-1-cost", '<input type="checkbox" name="items-0-DELETE">'],
  ["items[0][cost]", "items[1][cost]", '<input type="hidden" name="items[0][_destroy]" value="false">'],
])("a row that is marked as deleted and hidden is no row: %s", async (first, second, mark) => {
  const form = show(`<div><input name="${first}" value="a">${mark}</div><div><input name="${second}" value="b"></div>`);
  const onChange = vi.fn();
  const matcher = declared(ITEMS, form, onChange);
  Object.assign(form.elements[1], { checked: true, value: "1" });
  expect(bound(matcher)).toEqual({ "items.0.cost": "a", "items.1.cost": "b" });
  form.firstElementChild.style.display = "none";
  await vi.waitFor(() => expect(onChange).toHaveBeenCalled());
  expect(bound(matcher)).toEqual({ "items.0.cost": "b" });
});

test("a counter or an error message does not make the form be matched again, and a new manifest does", () => {
  const form = show('<input name="a"><input name="b"><span>0</span>');
  let manifest = manifestOf({ a: text() });
  const match = createMatcher(
    () => manifest,
    form,
    new AbortController().signal,
    () => {},
  );
  const first = match();
  form.querySelector("span").innerHTML = "<b>Too short</b>";
  expect(match()).toBe(first);
  manifest = manifestOf({ a: text(), b: text() });
  expect([...match().children.keys()]).toEqual(["a", "b"]);
});
