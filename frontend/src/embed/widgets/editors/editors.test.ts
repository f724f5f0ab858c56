// @vitest-environment happy-dom

import { expect, test } from "vitest";
import type { Widget } from "../../../core/hosts/page/widget";
import { adapter } from "./contentEditable";

function widgetsOf(html: string): Widget[] {
  document.body.innerHTML = `<form>${html}</form>`;
  return adapter(document.forms[0] as HTMLFormElement);
}

const editable = (html = "") => `<div contenteditable="true">${html}</div>`;
const hidden = (name: string, value = "") => `<input type="hidden" name="${name}" value="${value}">`;
const editorOf = (html: string) => widgetsOf(editable(html))[0] as Widget;

test.each([
  ["One<div>Two<br>Three<br></div>", "One\nTwo\nThree"],
  ["\n  <p>One\n  line</p>\n  <p><br></p><p></p><p>a&nbsp;b</p>\n", "One line\n\n\na b"],
  ["<ul><li>One<ul><li><p>Two</p></li></ul></li></ul>", "One\nTwo"],
  ["<pre>a\n  b</pre>", "a\n  b"],
  ["<p><br></p>", undefined],
])("%j reads as %j", (html, text) => {
  expect(editorOf(html).get()).toBe(text);
});

test("a block whose words stay keeps its markup, and a replaced text comes back with its own", () => {
  const before = '<h2>Plan</h2><ul><li><a href="/a">Pack</a></li><li>Go</li></ul>';
  const editor = editorOf(before);
  editor.set("<i>Trip</i>\nPack\nGo");
  expect(editor.element.innerHTML).toBe(before.replace("<h2>Plan</h2>", "<p>&lt;i&gt;Trip&lt;/i&gt;</p>"));
  editor.set("Plan\nPack\nGo");
  expect(editor.element.innerHTML).toBe(before);
});

test("a picture comes back with Undo, but not for the next user", async () => {
  const picture = '<p><img alt="Receipt"></p>';
  const editor = editorOf(picture);
  editor.set("Words");
  editor.set(undefined);
  expect(editor.element.innerHTML).toBe(picture);
  await editor.wipe?.();
  editor.set("Words");
  editor.set(undefined);
  expect(editor.element.innerHTML).toBe("");
});

test.each([
  [hidden("csrf") + hidden("id") + editable(), [null]],
  [`<div><label>Other</label><div></div>${hidden("other")}</div><div>${editable()}</div>`, [null]],
  [hidden("step", "two") + editable(), [null]],
  [hidden("one") + editable() + hidden("two") + editable(), ["one", "two"]],
  [editable() + hidden("one") + editable() + hidden("two"), ["one", "two"]],
  [hidden("two", "<p>Second</p>") + hidden("one", "First") + editable("First") + editable("Second"), ["one", "two"]],
])("the editors in %s stand for the fields %j", (html, names) => {
  expect(widgetsOf(html).map(({ control }) => control.getAttribute("name"))).toEqual(names);
});

test("a page that copies the content on `focusout`, as React's `onBlur` does, gets it", () => {
  const editor = editorOf("");
  let copied = "";
  document.forms[0]?.addEventListener("focusout", () => {
    copied = editor.element.textContent;
  });
  editor.set("Words");
  expect(copied).toBe("Words");
});

test("an editor may lie in a frame that is not editable, and the text box of a list of tags is none", () => {
  expect(widgetsOf(`<div contenteditable="false">${editable()}</div>`)).toHaveLength(1);
  expect(widgetsOf('<span contenteditable aria-autocomplete="both" aria-multiline="false"></span>')).toEqual([]);
});

test("an editor does not take another's field when their texts come to be the same", () => {
  const [editor] = widgetsOf(hidden("summary", "Same words") + editable());
  editor?.set("Same words");
  expect(adapter(document.forms[0] as HTMLFormElement)[0]?.control).toBe(editor?.element);
});
