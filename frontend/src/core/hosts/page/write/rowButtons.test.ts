// @vitest-environment happy-dom
// Rows that are added and removed with the page's own buttons.

import { expect, test, vi } from "vitest";
import { list, object, text } from "../../../testing/forms";
import { pass, withFakeTimers, writtenPage } from "../../../testing/writtenPage";

withFakeTimers();

const FIELDS = { items: list(object({ what: text(), count: text() })), note: text() };
const ITEMS = [{ what: "Taxi" }, { what: "Hotel" }, { what: "Lunch" }];
const ADD = `<button type="button" id="add">Add another</button>`;
const REMOVE = `<button type="button">Remove</button>`;

/** Whatever has the id `add` adds a row, up to `most`. */
async function open({ after = ADD, remove = REMOVE, rows = 1, most = 9, delayMs = 0, count = "" } = {}) {
  const clicked = vi.fn();
  const page = await writtenPage(FIELDS, `<div id="rows"></div>${after}`, (_, form) => {
    const all = form.firstChild;
    let made = 0;
    const add = () => {
      const name = `items[${made++}]`;
      const inputs = `<input name="${name}[what]" maxlength="9"><input name="${name}[count]" value="${made > 1 ? count : ""}">`;
      if (all.children.length < most) all.insertAdjacentHTML("beforeend", `<div><p>${inputs}</p>${remove}</div>`);
    };
    while (made < rows) add();
    form.addEventListener("click", (event) => {
      event.preventDefault();
      clicked();
      if (event.target.id === "add") setTimeout(add, delayMs);
      else event.target.closest("#rows > div")?.remove();
    });
  });
  const shown = (key = "what") => [...page.element.querySelectorAll(`[name$="[${key}]"]`)].map(({ value }) => value);
  return { ...page, clicked, shown };
}

test.each([
  ADD,
  `<a href="#" id="add">Weitere Position hinzufügen</a>`,
  `<input type="button" id="add" value="Ajouter une ligne">`,
  `<button type="button" id="add" aria-label="Añadir"></button>`,
  `<a href="#" class="add_fields" id="add">More</a>`,
  `<button type="button" data-action="nested-form#add" id="add">More</button>`,
  `<input name="note"><button type="button" data-codraft-add-row="items" id="add">More</button>`,
])("rows are added with %s, and Undo removes them", async (after) => {
  const page = await open({ after });
  expect(Object.values(await page.patch({ items: ITEMS }))).toEqual(["applied"]);
  expect(page.shown()).toEqual(["Taxi", "Hotel", "Lunch"]);
  expect([Object.values(await page.undo()), page.shown()]).toEqual([["undone"], [""]]);
});

test.each([
  `<button id="add">Add another</button>`,
  `<button id="add" data-codraft-add-row="items">Add another</button>`,
  `<a href="/items/new" id="add">Add another</a>`,
  `<input name="note"><button type="button" id="add">Add a note</button>`,
  `<fieldset><legend>Files</legend><button type="button" id="add">Add</button></fieldset>`,
])("%s is never pressed", async (after) => {
  const page = await open({ after });
  expect(Object.values(await page.patch({ items: ITEMS }))).toEqual(["pending"]);
  expect([page.clicked.mock.calls, page.shown()]).toEqual([[], [""]]);
});

test("a list with no rows gets its first from the button that names it, however slowly", async () => {
  const after = `<button type="button">Add a guest</button><button type="button" id="add">Add an item</button>`;
  const page = await open({ after, rows: 0, delayMs: 900 });
  await page.patch({ items: ITEMS });
  expect(page.shown()).toEqual(["Taxi", "Hotel", "Lunch"]);
});

test.each([
  ["gives too few rows", { most: 2 }, ITEMS],
  ["refuses a value in the last row", {}, [...ITEMS, { what: "Far too long for its box" }]],
])("a page that %s is left as it was", async (_, options, items) => {
  const page = await open(options);
  expect([Object.values(await page.patch({ items })), page.shown()]).toEqual([["pending"], [""]]);
});

test.each(["", `<button>Remove</button>`, `<a href="#" data-confirm="Sure?">Remove</a>`])(
  "Undo only empties the rows if their button is '%s'",
  async (remove) => {
    const page = await open({ remove });
    await page.patch({ items: ITEMS });
    expect([Object.values(await page.undo()), page.shown()]).toEqual([["undone"], ["", "", ""]]);
  },
);

test("a new row keeps the page's default where the patch says nothing", async () => {
  const page = await open({ count: "1" });
  await page.patch({ items: [{ what: "Taxi" }, { what: "Hotel" }, { what: "Lunch", count: "2" }] });
  expect(page.shown("count")).toEqual(["", "1", "2"]);
  expect([Object.values(await page.undo()), page.shown()]).toEqual([["undone"], [""]]);
});

test("a kept draft brings back the rows that a reload has lost", async () => {
  const left = await open();
  await left.patch({ items: ITEMS });
  left.leave();
  const page = await open();
  await pass(5000);
  expect([page.shown(), page.draft.offered]).toEqual([["Taxi", "Hotel", "Lunch"], []]);
});
