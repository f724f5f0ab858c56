// @vitest-environment happy-dom

import { expect, onTestFinished, test, vi } from "vitest";
import { list, text } from "../../core/testing/forms";
import { withFakeTimers, writtenPage } from "../../core/testing/writtenPage";
import { field, findWidgets } from "./findWidgets";

withFakeTimers();

/** The site registers its field once the form has started. */
async function open(declared, initial, more = {}) {
  const state = { value: initial };
  const page = await writtenPage({ own: declared, name: text() }, `<div id="own"></div><input name="name">`);
  const set = async (value) => Object.assign(state, await Promise.resolve({ value }));
  onTestFinished(field("#own", { name: "own", get: () => state.value, set, ...more }));
  await findWidgets(page.element);
  return { ...page, state };
}

const OPTIONS = {
  options: [
    { value: 7, label: "Home" },
    { value: 8, label: "Car" },
  ],
};

test.each([
  ["a number", { kind: "integer" }, 2, {}, 4, 4],
  ["a number, from none", { kind: "integer" }, null, {}, 4, 4],
  ["a boolean", { kind: "boolean" }, false, {}, true, true],
  ["a list", list(text()), ["red"], {}, ["red", "blue"], ["red", "blue"]],
  ["an option's value for its words", text({ optionsOnPage: true }), 7, OPTIONS, "Car", 8],
])("the site's set is given %s, and the old value on Undo", async (_, declared, initial, more, value, given) => {
  const page = await open(declared, initial, more);
  expect([await page.patch({ own: value }), page.state.value]).toEqual([{ own: "applied" }, given]);
  expect(page.draft.read().fields.own).toEqual(value);
  expect([await page.undo(), page.state.value]).toEqual([{ own: "undone" }, initial]);
});

const broken = () => {
  throw new Error("Broken");
};

test.each([
  ["get throws", { get: broken }],
  ["set throws", { set: broken }],
  ["set rejects", { set: async () => broken() }],
  ["set never answers", { set: () => new Promise(() => {}) }],
  ["options lack the value", OPTIONS],
])("a field whose %s is suggested, and the rest is filled", async (_, more) => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const page = await open(text(), "Old", more);
  expect(await page.patch({ own: "New", name: "Ada" })).toEqual({ own: "pending", name: "applied" });
  expect(page.state.value).toBe("Old");
});
