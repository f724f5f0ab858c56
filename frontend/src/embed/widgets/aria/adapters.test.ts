// @vitest-environment happy-dom
import { expect, test } from "vitest";
import type { Adapter } from "../../../core/hosts/page/widget";
import { adapter as comboboxes } from "./combobox";
import { keepingFocus } from "./keepFocus";
import { adapter as toggles } from "./toggles";

function found(adapter: Adapter, markup: string) {
  document.body.innerHTML = `<form>${markup}</form>`;
  return adapter(document.forms[0] as HTMLFormElement).map((widget) => [widget.kind, widget.name, widget.get()]);
}

function list(...options: string[]): string {
  const items = options.map(
    (words) => `<li role="option" aria-selected="${words.endsWith("*")}">${words.replace("*", "")}</li>`,
  );
  return `<ul id="list" role="listbox" hidden>${items.join("")}</ul>`;
}

const ROLE = 'role="combobox" aria-expanded="false" aria-controls="list"';
const OPENER = '<button type="button" tabindex="-1">▾</button>';

test.each([
  ["completions", `<input ${ROLE} value="Le">`, ["text", undefined, "Le"]],
  ["a named box with a button", `<div><input ${ROLE} name="town" value="Le">${OPENER}</div>`, ["text", "town", "Le"]],
  ["a nameless box with a button", `<div><input ${ROLE} value="Leeds">${OPENER}</div>`, ["choice", undefined, "Leeds"]],
  [
    "a box with a hidden key",
    `<div><input ${ROLE}><input type="hidden" name="town"></div>`,
    ["choice", "town", undefined],
  ],
  [
    "a box before the form's token",
    `<input ${ROLE}><input type="hidden" name="csrf" value="x">`,
    ["text", undefined, undefined],
  ],
  ["a prompt", `<div ${ROLE}>Pick one</div>${list("Leeds")}`, ["choice", undefined, undefined]],
  [
    "less than the option",
    `<div ${ROLE}>Ann</div>${list("Ann (Sales)*", "Bo (Legal)")}`,
    ["choice", undefined, "Ann (Sales)"],
  ],
  [
    "a summary",
    `<div ${ROLE} class="select-multiple">2 chosen</div>${list("Leeds*", "York", "Hull*")}`,
    ["choices", undefined, ["Leeds", "Hull"]],
  ],
])("a combobox with %s", (_, markup, widget) => {
  expect(found(comboboxes, markup)).toEqual([widget]);
});

test("words with a comma in them are one choice", () => {
  const options = list("Oslo", "Washington, D.C.").replaceAll(' aria-selected="false"', "");
  const markup = `<div ${ROLE} class="select-multiple">Washington, D.C., Oslo</div>${options}`;
  expect(found(comboboxes, markup)).toEqual([["choices", undefined, ["Washington, D.C.", "Oslo"]]]);
});

test("a box that opens a calendar is no combobox", () => {
  expect(found(comboboxes, `<input ${ROLE} aria-haspopup="dialog">`)).toEqual([]);
});

test("checkboxes in a group are one list only if none has a name or a policy of its own", () => {
  const group = (first: string, second: string) =>
    `<div role="group"><input type="checkbox" value="a" checked ${first}><input type="checkbox" value="b" ${second}></div>`;
  expect(found(toggles, group("", ""))).toEqual([["choices", undefined, ["a"]]]);
  expect(found(toggles, group('name="a"', 'name="b"'))).toEqual([]);
  expect(found(toggles, group("", 'data-codraft-disclosure="never"'))).toEqual([]);
});

test("the page can move the focus again after work that has failed", async () => {
  document.body.innerHTML = "<input>";
  const box = document.querySelector("input");
  const work = async () => {
    box?.focus();
    throw new Error("The library has failed.");
  };
  await expect(keepingFocus(work)).rejects.toThrow();
  expect(document.activeElement).toBe(document.body);
  box?.focus();
  expect(document.activeElement).toBe(box);
});
