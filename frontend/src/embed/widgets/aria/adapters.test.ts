// @vitest-environment happy-dom
import { afterAll, expect, test } from "vitest";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { adapter as comboboxes } from "./combobox";
import { pause } from "./gestures";
import { keepingFocus } from "./keepFocus";
import { adapter as toggles } from "./toggles";

// The focus is held until the last list has faded.
afterAll(() => pause(1500));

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
  ["a placeholder's class", `<span ${ROLE} class="p-placeholder">City</span>`, ["choice", undefined, undefined]],
  ["an arrow", `<div ${ROLE}><span>Leeds</span><span>↓</span></div>`, ["choice", undefined, "Leeds"]],
  [
    "a hidden select that has no words",
    `<div ${ROLE}><select hidden name="town"><option value="Leeds"></option></select>Leeds</div>`,
    ["choice", "town", "Leeds"],
  ],
  [
    "an icon for a button",
    `<div ${ROLE}><input><i role="button" tabindex="-1"></i></div>`,
    ["choice", undefined, undefined],
  ],
  [
    "chips far from its box",
    `<div class="select-multiple" style="border-bottom: 1px solid"><span><div><b>Leeds</b>
      <div><div><input ${ROLE}></div></div></div></span></div>`,
    ["choices", undefined, ["Leeds"]],
  ],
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

/** `script` is the library's, and is given the page's elements by selector. */
function combobox(markup: string, script: (find: (selector: string) => HTMLInputElement) => void): Widget {
  document.body.innerHTML = `<form>${markup}</form>`;
  const find = (selector: string) => document.querySelector(selector) as HTMLInputElement;
  const box = find("[role=combobox]");
  box.addEventListener("keydown", ({ key }) => box.setAttribute("aria-expanded", String(key === "ArrowDown")));
  script(find);
  return comboboxes(document.forms[0] as HTMLFormElement)[0] as Widget;
}

test("an option is pressed on its words, and a text box that turns out to draw its value is read there", async () => {
  const widget = combobox(`<div ${ROLE}><b></b><input></div>${list("<span>Leeds</span>")}`, (find) => {
    find("input").addEventListener("input", () => find("div").setAttribute("aria-expanded", "true"));
    find("input").addEventListener("keydown", ({ key }) => key === "Backspace" && find("b").replaceChildren());
    find("li span").addEventListener("click", () => {
      find("b").textContent = "Leeds";
      find("input").value = "";
    });
  });
  await widget.set("Leeds");
  expect([widget.get(), document.querySelector("b")?.textContent]).toEqual(["Leeds", "Leeds"]);
  await widget.set(undefined);
  expect(widget.get()).toBeUndefined();
});

test("a box that keeps its choice when its text is deleted is emptied by Escape", async () => {
  let choice = "Leeds";
  const widget = combobox(`<div><input ${ROLE} value="Leeds">${OPENER}</div>`, (find) =>
    find("input").addEventListener("keydown", ({ key }) => {
      if (key === "Escape") choice = find("input").value = "";
    }),
  );
  await widget.set(undefined);
  expect([widget.get(), choice]).toEqual([undefined, ""]);
});

test.each([
  ["", undefined],
  ["Clear the form", "Leeds"],
])("a clear button beside the box is its own only if it has no words: %j", async (words, left) => {
  const widget = combobox(
    `<div><i aria-live="polite">Leeds</i><span ${ROLE}>Leeds</span><a class="clear">${words}</a></div>`,
    (find) => find("a").addEventListener("click", () => find("span").replaceChildren()),
  );
  await widget.set(undefined);
  expect(widget.get()).toBe(left);
});

test.each([
  [300, false],
  [30_000, true],
])("of a list %i px long that draws only the rows in view, there are more options: %s", async (scrollHeight, more) => {
  const row = '<li role="option" aria-setsize="1000">Leeds</li>';
  const widget = combobox(`<div ${ROLE}></div><ul id="list" style="overflow-y: auto">${row}</ul>`, (find) => {
    Object.defineProperties(find("ul"), { scrollHeight: { value: scrollHeight }, clientHeight: { value: 100 } });
    find("ul").addEventListener("scroll", () => find("li").replaceChildren(`Row ${find("ul").scrollTop}`));
  });
  await widget.loadOptions?.();
  expect(widget.hasMoreOptions?.()).toBe(more);
});
