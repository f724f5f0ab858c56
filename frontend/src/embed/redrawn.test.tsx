// @vitest-environment happy-dom
// A form that its page submits, draws again or takes away, as Turbo and htmx do.

import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { set } from "../core/testing/forms";
import { TASK } from "../core/testing/page";
import { pass, Server, tokenFor } from "../core/testing/server";
import { drawn } from "../react/testing/drawn";
import { createEmbedding } from "./embedding";
// Loaded beforehand, because an import takes real time and these tests run on a clock of their own.
import "./derivedForm";
import "./panels";
import { forgetTakenForms } from "./sentForm";

const FIELDS = `<input name="title"><input name="notes">`;
const SAVE = "<button>Save</button>";
let server: Server;
let user: string | null;
let embedding: ReturnType<typeof createEmbedding>;

beforeEach(() => {
  server = new Server({ ...TASK, submitPolicy: "user_only" });
  user = "ann";
  history.replaceState(null, "", "/new");
  embedding = createEmbedding({ baseUrl: "https://codraft.test", token: async () => user && tokenFor(user) });
  HTMLElement.prototype.showPopover ??= () => {};
  onTestFinished(async () => {
    user = null;
    await drawn(embedding.refresh);
    document.body.replaceChildren();
  });
});

function draw(inside = FIELDS + SAVE, attributes = 'action="/tasks" method="post"') {
  document.querySelector("form")?.remove();
  document.body.insertAdjacentHTML("afterbegin", `<form ${attributes}>${inside}</form>`);
  return document.querySelector("form");
}

const box = (name) => document.querySelector(`[name=${name}]`);
const dock = () => document.querySelector("codraft-dock").shadowRoot;
const stored = () => Object.keys(sessionStorage).map((key) => sessionStorage.getItem(key));

function type(name, value) {
  box(name).value = value;
  box(name).dispatchEvent(new Event("input", { bubbles: true }));
}

function press(within, words) {
  return drawn(() => [...within.querySelectorAll("button")].find(({ textContent }) => textContent === words).click());
}

async function add(form, options = { formId: TASK.id }) {
  let remove = () => {};
  await drawn(() => {
    remove = embedding.add(form, options);
  });
  return remove;
}

/** An agent has filled in the title. */
async function filled(form) {
  const remove = await add(form);
  await press(form.querySelector("codraft-button").shadowRoot, "AI help");
  await press(dock(), "Launch");
  await server.propose([set("title", "Ann's title")]);
  await pass(1000);
  return remove;
}

function submit(form, { byBrowser = false } = {}) {
  if (!byBrowser) form.addEventListener("submit", (event) => event.preventDefault());
  form.dispatchEvent(new Event("submit", { bubbles: true, cancelable: true }));
  return pass();
}

async function redraw(form, next) {
  let goesOn = false;
  await drawn(() => {
    goesOn = embedding.redrawn(form, next);
  });
  return goesOn;
}

test("a form that is drawn again for another user shows nothing of the earlier one's", async () => {
  const form = draw();
  await filled(form);
  user = "bob";
  await redraw(form, draw());
  expect([box("title").value, server.session.phase]).toEqual(["", "stopped"]);
});

test("a copy that Back shows without loading a page is emptied for another user", async () => {
  (await filled(draw()))();
  user = "bob";
  dispatchEvent(new Event("popstate"));
  const copy = draw();
  box("title").value = "Ann's title";
  await add(copy);
  expect(box("title").value).toBe("");
});

test("a form that is replaced or morphed to have another action is another form", async () => {
  const form = draw(FIELDS, 'hx-put="/tasks/1"');
  await filled(form);
  expect(await redraw(form, draw(FIELDS, 'hx-put="/tasks/2"'))).toBe(false);
  form.setAttribute("hx-put", "/tasks/2");
  expect(await redraw(form)).toBe(false);
});

test("each record that one address shows in a derived form has its own draft", async () => {
  const titles = [];
  for (const record of [1, 2, 1]) {
    const remove = await add(draw(FIELDS, `action="/tasks/${record}"`), {});
    titles.push(box("title").value);
    type("title", `Record ${record}`);
    remove();
  }
  expect(titles).toEqual(["", "", "Record 1"]);
});

test("a refused form goes on at the address that it was sent to", async () => {
  const form = draw();
  await filled(form);
  await submit(form);
  history.pushState(null, "", "/tasks");
  expect(await redraw(form, draw(`<input name="title" value="Ann's title">`))).toBe(true);
  expect(server.session.phase).toBe("active");
});

test("a form that comes back from a submit with one more row goes on, though it was empty", async () => {
  const form = draw();
  await filled(form);
  type("title", "");
  await submit(form);
  await redraw(form, draw(`${FIELDS}<input name="rows-0-cost">`));
  expect(server.session.phase).toBe("active");
});

test("a form that htmx sends from its button, and that comes back empty, is not filled again", async () => {
  const inside = `${FIELDS}<button hx-post="/tasks">Save</button>`;
  const form = draw(inside, "");
  form.addEventListener("click", (event) => event.preventDefault());
  await filled(form);
  await press(form, "Save");
  await redraw(form, draw(inside, ""));
  expect([box("title").value, server.session.phase]).toEqual(["", "ended"]);
});

test("a box that was ticked and unticked does not make an emptied form look refused", async () => {
  const inside = `<input name="title"><input name="notes" type="checkbox" value="urgent">`;
  const form = draw(inside);
  await filled(form);
  box("notes").dispatchEvent(new Event("input", { bubbles: true }));
  await submit(form);
  await redraw(form, draw(inside));
  expect(server.session.phase).toBe("ended");
});

test("a submit counts while the write before it is still being checked", async () => {
  const form = draw();
  await filled(form);
  box("notes").addEventListener("change", () => queueMicrotask(() => submit(form)));
  await server.propose([set("notes", "Ann's notes")]);
  await pass(1000);
  await redraw(form, draw());
  expect([box("notes").value, server.session.phase]).toEqual(["", "ended"]);
});

test("a patch that comes while Turbo is sending the form is only suggested", async () => {
  const form = draw();
  await filled(form);
  await submit(form);
  form.setAttribute("aria-busy", "true");
  await server.propose([set("notes", "Late")]);
  await pass(5000);
  expect(box("notes").value).toBe("");
});

test("a form that goes after a submit leaves no value in storage", async () => {
  const form = draw();
  const remove = await filled(form);
  await submit(form);
  await drawn(remove);
  expect([stored().join().includes("Ann's title"), server.session.phase]).toEqual([false, "ended"]);
});

test("a later page deletes the values of a form that the browser has sent", async () => {
  const form = draw();
  await filled(form);
  await submit(form, { byBrowser: true });
  dispatchEvent(new Event("pagehide"));
  expect(stored().join()).toContain("Ann's title");
  forgetTakenForms();
  expect(stored().join()).not.toContain("Ann's title");
});

test("a form that is edited while a slow site answers is still known to have been sent", async () => {
  const form = draw();
  await filled(form);
  await submit(form, { byBrowser: true });
  type("notes", "Meanwhile");
  dispatchEvent(new Event("pagehide"));
  expect(stored().join()).toContain("leftAt");
});

test("a field that a wizard has taken off the page is not called changed, and is put back after a reload", async () => {
  const remove = await filled(draw());
  box("title").remove();
  type("notes", "The next step");
  await press(dock(), "Undo");
  expect(dock().textContent).toContain("Could not be restored");
  remove();
  await add(draw());
  expect(box("title").value).toBe("Ann's title");
});

test("a derived form looks again when a nameless box gets other words", async () => {
  const form = draw(`<label for="box">Title</label><input id="box">`);
  await add(form, {});
  form.querySelector("label").firstChild.data = "Street";
  await pass(1000);
  await vi.waitFor(() => expect(JSON.stringify(server.requests.at(-1))).toContain("Street"));
});
