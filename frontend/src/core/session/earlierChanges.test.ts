// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { set } from "../testing/forms";
import { Page } from "../testing/page";
import { pass } from "../testing/server";

const journalKeys = (storage = localStorage) =>
  Object.keys(storage).filter((key) => key.startsWith("codraft:journal:"));
const earlier = (page) => page.assistant.earlierChanges.journals.get().map(({ ledger }) => ledger);
const marked = (page) => Object.fromEntries(page.assistant.marks.marks.get());

/** Title has been filled in, and Notes is suggested. */
async function helped() {
  const page = await Page.launched();
  await page.server.propose([set("title", "Report"), { ...set("notes", "Guess"), suggest: true }]);
  return page;
}

async function renewed(page) {
  page.assistant.end();
  await pass();
  page.assistant.renew();
  await pass();
  return page;
}

/** Opened beside the first, which goes on. */
function secondTab({ server, drafts }) {
  sessionStorage.clear();
  return Page.load(server, { drafts });
}

function tellOtherTabs(key = journalKeys()[0]) {
  dispatchEvent(new StorageEvent("storage", { key }));
  return pass();
}

test.each([
  ["End and a new conversation", renewed],
  ["the tab", secondTab],
])("Undo and a waiting suggestion outlast %s, and their receipts go to their own session", async (_, goOn) => {
  const page = await goOn(await helped());
  expect(marked(page)).toEqual({ notes: "pending" });
  const [ledger] = earlier(page);
  await ledger.undo("patch-1");
  await ledger.apply("patch-1");
  await pass();
  expect(page.fields).toEqual({ title: "", notes: "Guess" });
  expect(page.server.sessions[0].patches[0].receipt.appliedFields).toEqual(["notes"]);
});

test("a new conversation may use a patch id of the one before", async () => {
  const page = await renewed(await helped());
  await page.launch();
  await page.server.propose([set("title", "Again")]);
  expect([page.server.session.patches[0].patchId, page.fields.title]).toEqual(["patch-1", "Again"]);
});

test("a suggestion that one tab dismisses goes from the other", async () => {
  const first = await helped();
  await earlier(await secondTab(first))[0].dismiss("patch-1");
  await tellOtherTabs();
  expect(marked(first).notes).toBeUndefined();
});

test("an entry that another tab has written over is stored again", async () => {
  const page = await helped();
  const [key] = journalKeys();
  const outdated = localStorage.getItem(key);
  await page.conversation.ledger.undo("patch-1");
  localStorage.setItem(key, outdated);
  await tellOtherTabs();
  expect(earlier(await secondTab(page))[0].find("patch-1").undone).toBe(true);
});

test("every journal goes with the draft", async () => {
  const page = await renewed(await helped());
  expect(journalKeys()).toHaveLength(2);
  await page.draft.clear();
  expect([journalKeys(), earlier(page), marked(page)]).toEqual([[], [], {}]);
});

test("old journals are dropped, but not one with a waiting suggestion", async () => {
  const page = await helped();
  for (let count = 0; count < 12; count++) {
    await pass(1);
    await renewed(page);
    await page.launch();
    await page.server.propose([set("title", `${count}`)]);
  }
  expect([earlier(page).length, marked(page).notes]).toEqual([9, "pending"]);
});

test("a journal that was kept in the tab moves to where the draft is", async () => {
  const before = await helped();
  const [key] = journalKeys();
  const { entries, bases } = JSON.parse(localStorage.getItem(key));
  localStorage.clear();
  sessionStorage.setItem(key, JSON.stringify({ entries, bases }));
  const page = await before.reload();
  await page.conversation.ledger.undo("patch-1");
  expect([page.fields.title, journalKeys(), journalKeys(sessionStorage)]).toEqual(["", [key], []]);
});

test.each([
  [true, 0],
  [undefined, 2],
])(
  "if erased is %s, %s journals of the conversations that are gone stay, and so does the draft",
  async (erased, left) => {
    const page = await renewed(await helped());
    await page.launch();
    await page.server.propose([{ ...set("notes", "Another guess"), suggest: true }]);
    page.compose("Unsent");
    Object.assign(page.server, { sessions: [], erased });
    const refusal = { code: "session_not_found", error: "No." };
    await page.server.broadcast({ type: "refused", sessionId: page.state.sessionId, refusal });
    await pass();
    expect(journalKeys().filter((key) => /guess/i.test(localStorage[key])).length).toBe(left);
    expect([page.fields.title, page.state.unsent]).toEqual(["Report", "Unsent"]);
    expect(page.conversation.problem.get()?.text.includes("was erased")).toBe(erased);
  },
);

test.each([true, undefined])("if erased is %s, a closed dock keeps its unsent text until it opens", async (erased) => {
  const page = await helped();
  page.compose("Unsent");
  page.assistant.hide();
  Object.assign(page.server, { sessions: [], erased });
  const next = await page.reload();
  expect([next.assistant.open.get(), next.server.sessions]).toEqual([false, []]);
  await next.openDock();
  expect(next.state.unsent).toBe("Unsent");
});
