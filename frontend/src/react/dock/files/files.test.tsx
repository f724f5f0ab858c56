// @vitest-environment happy-dom

import { describe, expect, onTestFinished, test } from "vitest";
import { set } from "../../../core/testing/forms";
import { Page } from "../../../core/testing/page";
import { drawn } from "../../testing/drawn";
import { launchedDock } from "../../testing/launchedDock";

const BILL = "Bill\fItem\tPrice\nTea\t4.00\nPrivate\nTotal\t4.00";
const texts = (elements) => elements.map(({ textContent }) => textContent.trim());
const source = (quote) => ({ quote, fileId: "file-1", page: 2 });

async function dockWith(files) {
  const dock = await launchedDock();
  await drawn(() => dock.page.attach(files));
  const key = (key, more = {}) =>
    drawn(() =>
      dock.all("[role=listbox]")[0].dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, ...more })),
    );
  return { ...dock, key, struck: () => texts(dock.all("[aria-selected=true]")) };
}

async function sentBill() {
  const page = await Page.launched();
  await page.attach({ "bill.pdf": BILL });
  page.conversation.files.strike(page.cards[0].file.key, [4]);
  await page.send("");
  return page;
}

test("progress is announced, and then the card has the notes, the text by page and the recipient", async () => {
  const dock = await launchedDock();
  dock.server.readsSlowly = true;
  await drawn(() => dock.page.attach({ "bill.pdf": BILL }));
  await drawn(() => dock.server.readings[0].say({ page: 2, pages: 7 }));
  expect(texts(dock.all("[aria-live] > p"))).toEqual(["bill.pdf: Reading page 2 of 7…"]);
  expect(dock.button("Cancel")).toBeDefined();
  await drawn(() => dock.server.readings[0].finish({ notes: ["logo.svg was not read."] }));
  expect(texts(dock.all("[aria-label='Page 2'] .codraft-line:first-child > span"))).toEqual(["Item", "Price"]);
  expect(dock.element.textContent).toContain("logo.svg was not read.");
  await drawn(() => dock.page.conversation.launcher.choose({ provider: "other", model: "large" }));
  expect(dock.element.textContent).toContain("Send shares this text with large (other).");
});

test("the lines and the files are counted, because some may be scrolled out of view", async () => {
  const dock = await dockWith({ "bill.pdf": BILL, "empty.txt": "" });
  expect(dock.element.textContent).toContain("2 pages · 5 lines");
  expect(dock.element.textContent).not.toContain("is attached");
  await drawn(() => dock.page.attach({ "note.txt": "One" }));
  expect(dock.element.textContent).toContain("2 files are attached");
});

test("lines are struck and restored by click and by key, one or several at a time", async () => {
  const dock = await dockWith({ "bill.pdf": BILL });
  await drawn(() => dock.all("[role=option]")[2].click());
  await dock.key("ArrowDown", { shiftKey: true });
  expect(dock.struck()).toEqual(["Tea 4.00", "Private"]);
  await dock.key(" ");
  await dock.key("Home");
  await dock.key(" ");
  expect(dock.struck()).toEqual(["Bill", "Tea 4.00"]);
  await dock.press("Send");
  expect(dock.server.posted("messages")[0].struckLines).toEqual({ "file-1": [1, 3] });
});

test("a long text is drawn a part at a time, in one tab stop, and its last line can be struck", async () => {
  const dock = await dockWith({ "long.txt": Array.from({ length: 5000 }, (_, at) => `Line ${at + 1}`).join("\n") });
  expect([dock.all("[role=option]").length, dock.all("[role=listbox] [tabindex]")]).toEqual([200, []]);
  await dock.press("Later lines");
  expect(texts(dock.all("[role=option]"))[0]).toBe("Line 201");
  await dock.key("End");
  await dock.key(" ");
  expect([dock.struck(), dock.page.cards[0].file.struckLines]).toEqual([["Line 5000"], [5000]]);
});

test("the question about a withheld value names the file", async () => {
  const dock = await dockWith({ "bill.pdf": BILL });
  dock.page.draft.set("notes", "private");
  await drawn(() => dock.page.tick("notes", false));
  await dock.press("Send");
  expect(texts(dock.all("[role=alert] p"))[0]).toContain("The file “bill.pdf” holds what is in notes");
  await dock.press("Remove it");
  expect(dock.struck()).toEqual(["Private"]);
});

test("after a reload, a sent file opens to the text that was shared", async () => {
  const dock = await launchedDock(await (await sentBill()).reload());
  expect(texts(dock.all(".codraft-bubble"))).toEqual(["You: bill.pdf2 pages · 1 line struck out"]);
  await dock.press("Show text");
  expect(texts(dock.all(".codraft-line"))).toEqual(["Bill", "Item Price", "Tea 4.00", "Total 4.00"]);
});

test.each([false, true])(
  "after a reload, Source shows the file, the page and the rows (suggest: %s)",
  async (suggest) => {
    const page = await sentBill();
    await page.server.propose([{ ...set("title", "Drink"), source: source("tea"), suggest }]);
    const dock = await launchedDock(await page.reload());
    await dock.press("Source");
    expect(texts(dock.all("figcaption, figure mark"))).toEqual(["bill.pdf, page 2", "Tea"]);
    expect(texts(dock.all("figure .codraft-line"))).toEqual(["Item Price", "Tea 4.00", "Total 4.00"]);
    expect(JSON.stringify([{ ...sessionStorage }, { ...localStorage }])).not.toMatch(/tea/i);
  },
);

test("after a file, a suggestion with no source says so, and one with a source is the assistant's doubt", async () => {
  const page = await sentBill();
  const operations = [set("title", "Drink"), { ...set("notes", "Tea"), source: source("Tea") }];
  const version = page.server.session.version + 1;
  await page.server.propose(
    operations.map((operation) => ({ ...operation, suggest: true })),
    { version },
  );
  const dock = await launchedDock(await page.reload());
  expect(texts(dock.all(".codraft-suggestion-title span"))).toEqual([
    "It came with no quote",
    "The assistant leaves this one to you",
  ]);
});

describe("a drop", () => {
  /** Drags over an element, and drops there. Gives whether the dock showed that it would take it, and whether it did. */
  async function dropOn(selector, { types = ["Files"], prepare = () => {} } = {}) {
    const dock = await launchedDock();
    const page = document.body.appendChild(document.createElement("main"));
    onTestFinished(() => page.remove());
    page.innerHTML = `<form><input name="title"><p></p><label><input type="file"></label></form><form><hr></form>`;
    const attributes = dock.page.assistants.controlsOf(dock.page.draft).attributes("title");
    for (const [name, value] of Object.entries(attributes)) page.querySelector("input").setAttribute(name, value);
    const target = page.querySelector(selector) ?? dock.all(selector)[0];
    prepare(target);
    const dataTransfer = { types, items: [{ getAsFile: () => new File(["Text"], "a.txt") }] };
    const fire = (type) => {
      const event = Object.assign(new Event(type, { bubbles: true, cancelable: true }), { dataTransfer });
      return drawn(() => target.dispatchEvent(event)).then(() => event);
    };
    await fire("dragover");
    const wasShown = dock.all(".codraft-drop").length === 1;
    const { defaultPrevented } = await fire("drop");
    expect(dock.all(".codraft-drop")).toEqual([]);
    return { wasShown, wasTaken: dock.page.cards.length === 1, defaultPrevented };
  }

  test.each(["textarea", "[name=title]", "form > p"])("on %s is taken", async (selector) => {
    expect(await dropOn(selector)).toEqual({ wasShown: true, wasTaken: true, defaultPrevented: true });
  });

  test.each([
    ["text", "textarea", { types: ["text/plain"] }],
    ["a file on a file input", "[type=file]", {}],
    ["a file on its label", "form > label", {}],
    ["a file on another form", "hr", {}],
  ])("of %s is left to the browser", async (_, selector, options) => {
    expect(await dropOn(selector, options)).toEqual({ wasShown: false, wasTaken: false, defaultPrevented: false });
  });

  test.each([
    ["an element", "dragover", (target) => target],
    ["an element", "drop", (target) => target],
    ["the window", "dragover", () => window],
  ])("is left to %s of the page's that cancels %s", async (_, type, zoneOf) => {
    const cancel = (event) => event.preventDefault();
    const prepare = (target) => zoneOf(target).addEventListener(type, cancel, { once: true });
    expect((await dropOn("form > p", { prepare })).wasTaken).toBe(false);
  });
});
