// @vitest-environment happy-dom
// A draft that was left on a page that edits a record, and the page that the person comes back to.

import { beforeEach, describe, expect, test, vi } from "vitest";
import { fingerprint } from "../../form/canonical";
import { formElement, halfType, pageDraft } from "../../testing/hosts";
import { DOM_VALUES } from "./domValues";

beforeEach(() => {
  sessionStorage.clear();
  vi.useFakeTimers();
  return () => vi.useRealTimers();
});

/**
 * Loads the page with this name in its markup. Before Codraft has started, the person may have `typedEarly`, or a script
 * or the browser may have `filled` the box, with no event. `more` is further markup.
 */
function load(name, { typedEarly, filled, more = "" } = {}) {
  const element = formElement(`<input name="name" value="${name}"><input name="code" value="A">${more}`);
  const box = (key) => element.querySelector(`[name="${key}"]`);
  box("name").value = typedEarly ?? filled ?? name;
  const draft = pageDraft(element, DOM_VALUES, undefined, new WeakSet(typedEarly ? [box("name")] : []));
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

function leftWithEdits(page = load("Ann")) {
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
  load("Ann", { typedEarly: "Mine" }).draft.close();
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

test("a value whose control the page has locked is offered", () => {
  const left = load("Ann", { more: `<input name="locked">` });
  left.type("locked", "Mine");
  left.draft.close();
  expect(load("Ann", { more: `<input name="locked" readonly>` }).offered()).toEqual(["Mine"]);
});

test.each([
  ["no fingerprint", { value: "Mine" }],
  ["only the fingerprint of what was loaded", { value: "Mine", loaded: fingerprint("Ann") }],
])("a draft that an earlier version stored, with %s, is put back", (_, kept) => {
  load("Ann").draft.close();
  const stored = { epoch: "epoch", revision: 3, values: [["name", kept]], submitted: false };
  sessionStorage.setItem(sessionStorage.key(0), JSON.stringify(stored));
  const page = load("Ann");
  expect([page.shown()[0], page.draft.read().epoch]).toEqual(["Mine", "epoch"]);
});

describe("where the browser has refilled the page after Back", () => {
  test("a value that somebody else has saved stands, and the draft's is offered", () => {
    leftWithEdits();
    const page = load("Theirs", { filled: "Mine" });
    expect([page.shown(), page.offered()]).toEqual([["Theirs", "B"], ["Mine"]]);
  });

  test("so does a radio that somebody else has chosen", () => {
    const radio = (value, saved) =>
      `<input type="radio" name="count" value="${value}" ${value === saved ? "checked" : ""}>`;
    const loadRadios = (saved) => formElement([0, 1, 2].map((value) => radio(value, saved)).join(""));
    const left = loadRadios(0);
    const draft = pageDraft(left, DOM_VALUES);
    left.children[1].click();
    draft.close();
    const back = loadRadios(2);
    back.children[1].checked = true;
    const { offered } = pageDraft(back, DOM_VALUES);
    expect([back.children[2].checked, offered.map(({ value }) => value)]).toEqual([true, [1]]);
  });

  test.each([
    ["its markup", "Ann", {}],
    ["a script", "", { filled: "Ann" }],
  ])("the draft stays, and is still kept, while the record in %s is as it was", (_, name, options) => {
    leftWithEdits(load(name, options));
    const back = load(name, { filled: "Mine" });
    expect([back.shown()[0], back.offered()]).toEqual(["Mine", []]);
    back.draft.close();
    expect(load(name, options).shown()[0]).toBe("Mine");
  });
});

describe("on a page that fills its controls by script", () => {
  test.each([
    ["is put back while the record is as it was", "Ann", ["Mine", []]],
    ["is offered once the record has changed", "Theirs", ["Theirs", ["Mine"]]],
  ])("the draft %s", (_, filled, expected) => {
    leftWithEdits(load("", { filled: "Ann" }));
    const page = load("", { filled });
    expect([page.shown()[0], page.offered()]).toEqual(expected);
  });

  test("what nobody typed is not kept", () => {
    load("", { filled: "Ann" }).draft.close();
    const page = load("");
    expect([page.shown()[0], page.offered()]).toEqual(["", []]);
  });

  test("a value that the script writes over is offered, and the script's is not kept", () => {
    leftWithEdits(load(""));
    const page = load("");
    page.box("name").value = "Ann";
    vi.advanceTimersByTime(1000);
    expect([page.shown(), page.offered()]).toEqual([["Ann", "B"], ["Mine"]]);
    page.draft.close();
    const again = load("");
    expect([again.shown(), again.offered()]).toEqual([["", "B"], ["Mine"]]);
  });

  test("it is offered also when the person clicks straight afterwards", () => {
    leftWithEdits(load(""));
    const page = load("");
    page.box("name").value = "Ann";
    for (const type of ["pointerdown", "click"]) page.box("code").dispatchEvent(new Event(type, { bubbles: true }));
    vi.advanceTimersByTime(1000);
    expect(page.offered()).toEqual(["Mine"]);
  });

  test("what the script writes at the person's click is theirs", () => {
    leftWithEdits();
    const page = load("Ann");
    page.box("code").addEventListener("click", () => {
      page.box("name").value = "Picked";
    });
    page.box("code").click();
    vi.advanceTimersByTime(1000);
    dispatchEvent(new Event("pagehide"));
    page.draft.close();
    const again = load("Ann");
    expect([again.shown()[0], again.offered()]).toEqual(["Picked", []]);
  });
});

describe("a list that has become shorter", () => {
  const row = (name, at) => `<p><input name="people.${at}.name" value="${name}"></p>`;
  const loadRows = () => load("Ann", { more: row("Ann", 0) + row("Bob", 1) });
  const names = (page) => [0, 1].map((at) => page.box(`people.${at}.name`).value);

  test("is put back if its last row was only emptied", () => {
    const left = loadRows();
    left.type("people.0.name", "Anne");
    left.type("people.1.name", "");
    left.draft.close();
    const page = loadRows();
    expect([names(page), page.offered()]).toEqual([["Anne", ""], []]);
  });

  test("is offered if a row was removed, and can be restored once that row is removed again", () => {
    const left = loadRows();
    left.box("people.0.name").remove();
    left.type("people.1.name", "Bobby");
    left.draft.close();
    const page = loadRows();
    page.draft.restoreOffered();
    expect([names(page), page.offered()]).toEqual([["Ann", "Bob"], [[{ name: "Bobby" }]]]);
    page.box("people.0.name").remove();
    page.draft.restoreOffered();
    expect([page.box("people.1.name").value, page.offered()]).toEqual(["Bobby", []]);
  });
});
