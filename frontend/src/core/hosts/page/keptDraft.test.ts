// @vitest-environment happy-dom
// A draft that was left on a page that edits a record, and the page that the person comes back to.

import { beforeEach, expect, test } from "vitest";
import { formElement, halfType, pageDraft } from "../../testing/hosts";
import { DOM_VALUES } from "./domValues";

beforeEach(() => sessionStorage.clear());

/** Loads the page with this name in its record. `typedEarly` is typed before the script has started. */
function load(name, typedEarly?: string) {
  const element = formElement(`<input name="name" value="${name}"><input name="code" value="A">`);
  const box = (key) => element.querySelector(`[name=${key}]`);
  if (typedEarly) box("name").value = typedEarly;
  const draft = pageDraft(element, DOM_VALUES);
  return {
    draft,
    box,
    shown: () => [box("name").value, box("code").value],
    offered: () => draft.offered.map(({ value }) => value),
    type(key, value) {
      box(key).value = value;
      box(key).dispatchEvent(new Event("input", { bubbles: true }));
    },
  };
}

function leftWithEdits() {
  const page = load("Ann");
  page.type("name", "Mine");
  page.type("code", "B");
  page.draft.close();
}

test("it is put back while the record is as it was", () => {
  leftWithEdits();
  const page = load("Ann");
  expect([page.shown(), page.offered()]).toEqual([["Mine", "B"], []]);
});

test("a value that somebody else has saved stands, and the draft's is offered until it is restored", () => {
  leftWithEdits();
  load("Theirs").draft.close();
  const page = load("Theirs");
  expect([page.shown(), page.offered()]).toEqual([["Theirs", "B"], ["Mine"]]);
  page.draft.restoreOffered();
  page.draft.close();
  const again = load("Theirs");
  expect([again.shown(), again.offered()]).toEqual([["Mine", "B"], []]);
});

test("a value that has been discarded is not offered again", () => {
  leftWithEdits();
  const page = load("Theirs");
  page.draft.discardOffered();
  page.draft.close();
  const again = load("Theirs");
  expect([again.shown(), again.offered()]).toEqual([["Theirs", "B"], []]);
});

test("a value that the record now has is not offered", () => {
  leftWithEdits();
  expect(load("Mine").offered()).toEqual([]);
});

test("what was typed before the script started does not cover somebody else's value either", () => {
  load("Ann", "Mine").draft.close();
  const page = load("Theirs");
  expect([page.shown()[0], page.offered()]).toEqual(["Theirs", ["Mine"]]);
});

test("half a date, which cannot be put back, leaves the field empty and is not taken to be there", () => {
  const left = load("Ann");
  halfType(left.box("name"));
  left.draft.close();
  const page = load("Ann");
  expect([page.shown(), page.draft.read().fields]).toEqual([["", "A"], { code: "A" }]);
});
