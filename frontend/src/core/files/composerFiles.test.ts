// @vitest-environment happy-dom

import { describe, expect, test } from "vitest";
import { FILE_BYTES } from "../generated/wire";
import { plainText } from "../session/transcript";
import { unansweredIn } from "../session/unanswered";
import { IDENTITY, Page } from "../testing/page";
import { OFFLINE, pass } from "../testing/server";
import { heldFilesOf } from "./heldFiles";

const RECEIPT = "Café Müller\nTotal\t12.50\fThank you\nCome again";
const uploads = ({ server }) => server.posted("files").map(({ name }) => name);
const sent = ({ server }) => server.posted("messages").map(({ messageId: _, ...body }) => body);
const strike = (page, lines, at = 0) => page.conversation.files.strike(page.cards[at].file.key, lines);
const numbered = (count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`${at + 1}.txt`, "Text"]));

async function withReceipt() {
  const page = await Page.launched();
  await page.attach({ "a.pdf": RECEIPT });
  return page;
}

async function readingSlowly(files = { "a.pdf": RECEIPT }) {
  const page = await Page.launched();
  page.server.readsSlowly = true;
  await page.attach(files);
  return page;
}

describe("reading", () => {
  test("nothing is uploaded before Launch, and all is after it", async () => {
    const page = await Page.opened();
    await page.attach({ "a & b?.pdf": "One", "c.pdf": "Two" });
    expect([uploads(page), page.fileStates]).toEqual([[], ["a & b?.pdf: held", "c.pdf: held"]]);
    await page.launch();
    expect([page.fileStates, sent(page)]).toEqual([["a & b?.pdf: read", "c.pdf: read"], []]);
  });

  test("a file that comes while the dock opens is kept", async () => {
    const page = await Page.load();
    await page.attach({ "a.pdf": RECEIPT });
    await page.openDock();
    expect(page.fileStates).toEqual(["a.pdf: held"]);
  });

  test.each([
    ["Preview", (page, on) => page.assistant.mode.set(on ? "preview" : "operate")],
    ["Arrange", (page, on) => page.assistant.mode.set(on ? "arrange" : "operate")],
    ["read-only mode", (page, on) => page.server.changeSettings({ readOnly: on })],
    ["a Disconnect", (page, on) => page.conversation.disconnectedHere.set(on ? 1 : null)],
    ["a Stop", (page, on) => (on ? page.assistant.stop() : page.launch())],
  ])("%s cancels a reading, and holds every file until it is over", async (_, pause) => {
    const page = await readingSlowly();
    await pause(page, true);
    await page.attach({ "b.pdf": "Two" });
    expect([uploads(page), page.fileStates]).toEqual([["a.pdf"], ["a.pdf: held", "b.pdf: held"]]);
    expect(page.server.readings[0].signal.aborted).toBe(true);
    page.server.readsSlowly = false;
    await pause(page, false);
    await pass();
    expect(page.fileStates).toEqual(["a.pdf: read", "b.pdf: read"]);
  });

  test("progress follows the server's lines, and files take turns", async () => {
    const page = await readingSlowly({ "a.pdf": RECEIPT, "b.pdf": "Two" });
    const after = async (step) => {
      step(page.server.readings[0]);
      await pass();
      return page.cards[0].state;
    };
    expect(page.fileStates).toEqual(["a.pdf: sending", "b.pdf: waiting"]);
    expect(await after(({ say }) => say({ waiting: true }))).toEqual({ is: "waiting" });
    expect(await after(({ say }) => say({ page: 2, pages: 7 }))).toEqual({ is: "reading", page: 2, pages: 7 });
    expect((await after(({ finish }) => finish())).view.text).toBe(RECEIPT);
    expect(page.fileStates).toEqual(["a.pdf: read", "b.pdf: sending"]);
  });

  test("Cancel aborts the request, and the next file goes on", async () => {
    const page = await readingSlowly({ "a.pdf": RECEIPT, "b.pdf": "Two" });
    page.conversation.files.remove(page.cards[0].file.key);
    await pass();
    expect(page.server.readings.map(({ signal }) => signal.aborted)).toEqual([true, false]);
    expect(page.fileStates).toEqual(["b.pdf: sending"]);
  });

  test("the same file twice is one card, also after a reload, and a namesake is another", async () => {
    let page = await Page.opened();
    await page.attach([new File(["One"], "image.png"), new File(["One"], "image.png"), new File(["Two"], "image.png")]);
    expect(page.cards.map(({ isRepeated }) => isRepeated)).toEqual([true, false]);
    await page.launch();
    strike(page, [1], 1);
    page = await page.reload();
    await page.attach({ "image.png": "Two" });
    expect(page.cards.map(({ file }) => file.struckLines)).toEqual([[], [1]]);
  });
});

describe("refusals", () => {
  test("what the page can tell is said with no upload", async () => {
    const page = await Page.launched();
    const large = Object.defineProperty(new File(["x"], "large.pdf"), "size", { value: FILE_BYTES + 1 });
    const moved = Object.assign(new File(["x"], "moved.pdf"), { arrayBuffer: () => Promise.reject(new Error()) });
    heldFilesOf(page.conversation.host).offer([{ file: new File([], "Receipts"), isFolder: true }]);
    await page.attach([large, new File([], "empty.pdf"), moved]);
    expect(page.fileStates).toEqual([
      "Receipts: refused, This is a folder. Open it, and attach the files that are in it.",
      "large.pdf: refused, This file is over the limit of 20 MiB.",
      "empty.pdf: refused, This file is empty.",
      "moved.pdf: refused, The browser could not open this. It may be a folder, or have been moved.",
    ]);
    expect(uploads(page)).toEqual([]);
  });

  test("an 11th file is refused at once, counting those that this Launch has sent, but not a repeat", async () => {
    const page = await withReceipt();
    await page.send("");
    await page.attach(numbered(11));
    await page.attach({ "1.txt": "Text", "2.txt": "Other" });
    expect(page.fileStates.slice(8)).toEqual([
      "9.txt: read",
      "10.txt, 11.txt: refused, One Launch takes at most 10 files.",
      "2.txt: refused, One Launch takes at most 10 files.",
    ]);
    expect(uploads(page)).toHaveLength(10);
  });

  test("a refused file keeps its cause, and the message and the other files go", async () => {
    let page = await readingSlowly({ "locked.pdf": "x", "a.pdf": RECEIPT });
    page.compose("Mine");
    page.server.readsSlowly = false;
    page.server.readings[0].say({ refusal: { code: "unreadable_file", error: "It is locked." } });
    await pass();
    page = await page.reload();
    expect([page.fileStates, page.state.unsent]).toEqual([
      ["locked.pdf: refused, It is locked.", "a.pdf: read"],
      "Mine",
    ]);
    await page.send("Mine");
    expect(sent(page)).toEqual([{ text: "Mine", files: ["file-1"] }]);
    await page.attach({ "locked.pdf": "Unlocked" });
    expect(page.fileStates).toEqual(["locked.pdf: read"]);
  });

  test("a file past the server's limit for one Launch is read after the next, with no Stop between", async () => {
    const page = await Page.launched();
    page.server.refuse("files", "limit_reached");
    await page.attach({ "a.pdf": RECEIPT });
    page.server.mend("files");
    await page.launch();
    expect(page.fileStates).toEqual(["a.pdf: read"]);
  });

  test("a proxy's own 413 is named as too large", async () => {
    const page = await Page.launched();
    page.server.answerAsProxy("files", 413);
    await page.attach({ "a.pdf": RECEIPT });
    expect(page.fileStates).toEqual(["a.pdf: refused, This file is too large for the server in front of Codraft."]);
  });

  test.each([
    ["a lost answer", (server) => server.loseAnswers("files")],
    ["a proxy's 502", (server) => server.answerAsProxy("files", 502)],
    ["an answer that is cut short", (server) => Object.assign(server, { readsSlowly: true })],
  ])("%s can be tried again", async (_, spoil) => {
    const page = await Page.launched();
    spoil(page.server);
    await page.attach({ "a.pdf": RECEIPT });
    page.server.readings[0]?.cut();
    await pass();
    expect(page.fileStates).toEqual(["a.pdf: failed, Codraft could not be reached."]);
    page.server.mend("files");
    page.server.readsSlowly = false;
    page.conversation.files.retry(page.cards[0].file.key);
    await pass();
    expect(page.fileStates).toEqual(["a.pdf: read"]);
  });
});

describe("sending", () => {
  test("a file goes with no text, without its struck lines, and leaves the composer", async () => {
    const page = await withReceipt();
    strike(page, [4, 1, 2]);
    page.conversation.files.strike(page.cards[0].file.key, [2], false);
    await page.send("");
    expect(sent(page)).toEqual([{ text: "", files: ["file-1"], struckLines: { "file-1": [1, 4] } }]);
    expect([page.cards, heldFilesOf(page.conversation.host).bytes.size]).toEqual([[], 0]);
    expect(plainText(page.server.session.messages)).toBe("You: [File: a.pdf]");
  });

  test("Send says that a file is still being read, and sends nothing by itself afterwards", async () => {
    const page = await readingSlowly();
    await page.send("Mine");
    expect(page.conversation.problem.get().text).toContain("A file has not been read yet.");
    page.server.readings[0].finish();
    await pass();
    expect([sent(page), page.state.unsent, page.conversation.problem.get()]).toEqual([[], "Mine", null]);
  });

  test("a typed yes with a file is no answer, and a pressed answer takes no file", async () => {
    const page = await withReceipt();
    const question = { status: "pending", confirmsSubmit: true };
    page.server.change({ messages: [{ messageId: "ask", role: "assistant", text: "Submit?", question }] });
    await pass();
    await page.send("yes");
    await page.attach({ "b.pdf": "Two" });
    page.conversation.outbox.answer("ask", "No");
    await pass();
    expect(sent(page)).toEqual([
      { text: "yes", files: ["file-1"] },
      { text: "No", in_reply_to: "ask" },
    ]);
    expect(page.fileStates).toEqual(["b.pdf: read"]);
  });
});

describe("a withheld value", () => {
  async function asked(files) {
    const page = await Page.opened();
    page.draft.set("notes", "Secret Plan");
    page.tick("notes", false);
    await page.launch();
    await page.attach(files);
    await page.send("");
    expect(sent(page)).toEqual([]);
    return page;
  }

  test("Remove it strikes each line that holds a part of it, and then the file goes", async () => {
    const page = await asked({ "a.pdf": "One\n\nThe secret\fplan is\nTwo\nSECRET\tPLAN" });
    page.conversation.outbox.removeFindings();
    expect([page.conversation.outbox.findings.get(), sent(page)]).toEqual([[], []]);
    await page.send("");
    expect(sent(page)).toEqual([{ text: "", files: ["file-1"], struckLines: { "file-1": [3, 4, 6] } }]);
  });

  test("Remove it takes it out of a file's name", async () => {
    const page = await asked({ "my secret-plan.pdf": "One" });
    page.conversation.outbox.removeFindings();
    await pass();
    await page.send("");
    expect(page.server.session.messages[0].files.map(({ name }) => name)).toEqual(["my _.pdf"]);
  });

  test("Send it names the field", async () => {
    const page = await asked({ "a.pdf": "Secret plan" });
    page.conversation.outbox.send(page.conversation.outbox.findings.get());
    await pass();
    expect(sent(page)).toEqual([{ text: "", files: ["file-1"], mayCarry: ["notes"] }]);
  });

  test("stops a Retry, whose file returns to the composer", async () => {
    let page = await withReceipt();
    strike(page, [4]);
    await page.send("");
    page.assistant.stop();
    page.draft.set("notes", "Café Müller");
    page.tick("notes", false);
    page = await page.reload();
    await page.launch();
    await page.conversation.outbox.retry("", page.server.session.messages[0].files);
    await pass();
    expect(page.conversation.outbox.findings.get().map(({ lines }) => lines)).toEqual([[1]]);
    expect([sent(page).length, page.fileStates, page.cards[0].file.struckLines]).toEqual([1, ["a.pdf: read"], [4]]);
  });
});

describe("a line that was struck out", () => {
  const struckIn = (page) => sent(page).map(({ struckLines }) => struckLines?.["file-1"]);

  /** The receipt went without its line 4 and got no answer. There has been another Launch since. */
  async function unanswered() {
    const page = await withReceipt();
    strike(page, [4]);
    await page.send("First");
    page.assistant.stop();
    await pass();
    await page.launch();
    const retry = async () => {
      await page.conversation.outbox.retry("First", page.server.session.messages[0].files);
      await pass();
    };
    return { page, retry };
  }

  test("is struck out when the file is attached again, until the person restores it", async () => {
    const { page } = await unanswered();
    await page.attach({ "a.pdf": RECEIPT });
    expect(page.cards[0].file.struckLines).toEqual([4]);
    page.conversation.files.strike(page.cards[0].file.key, [4], false);
    await page.send("Second");
    await page.attach({ "a.pdf": RECEIPT });
    expect([struckIn(page), page.cards[0].file.struckLines]).toEqual([[[4], undefined], []]);
  });

  test("in the composer is left out of a Retry", async () => {
    const { page, retry } = await unanswered();
    await page.attach({ "a.pdf": RECEIPT });
    strike(page, [2]);
    await retry();
    expect(struckIn(page)).toEqual([[4], [2, 4]]);
  });

  test("in a later message is left out of a Retry", async () => {
    const { page, retry } = await unanswered();
    await page.attach({ "a.pdf": RECEIPT });
    strike(page, [2]);
    await page.send("Second");
    await retry();
    expect(struckIn(page).at(-1)).toEqual([2, 4]);
  });

  test("by Remove it lets a Retry go, with nothing else from the composer", async () => {
    const { page, retry } = await unanswered();
    page.draft.set("notes", "Café Müller");
    page.tick("notes", false);
    await page.attach({ "other.pdf": "Not for sending" });
    await retry();
    page.conversation.outbox.removeFindings();
    await retry();
    expect(sent(page).slice(1)).toEqual([{ text: "First", files: ["file-1"], struckLines: { "file-1": [1, 4] } }]);
  });

  test("stays so when two cards turn out to be one file", async () => {
    const page = await withReceipt();
    await page.attach({ "b.pdf": RECEIPT });
    strike(page, [2], 1);
    page.conversation.files.rename(page.cards[1].file.key, "a.pdf");
    await pass();
    expect(page.cards.map(({ file }) => file.struckLines)).toEqual([[2]]);
  });

  test("holds Send up if it was the file's last, and only for that long", async () => {
    const page = await withReceipt();
    strike(page, [1, 2, 3, 4]);
    await page.send("Mine");
    expect([sent(page), page.state.unsent]).toEqual([[], "Mine"]);
    expect(page.conversation.problem.get().text).toContain("Every line of a file is struck out.");
    page.conversation.files.strike(page.cards[0].file.key, [2], false);
    expect(page.conversation.problem.get()).toBeNull();
  });
});

describe("nothing is lost", () => {
  test("a reload keeps names and struck lines, fetches the text again, and has stored none of it", async () => {
    const before = await withReceipt();
    strike(before, [2]);
    before.server.readsSlowly = true;
    await before.attach({ "b.pdf": "Two" });
    const page = await before.reload();
    expect(page.fileStates).toEqual(["a.pdf: read", "b.pdf: gone"]);
    expect([page.cards[0].state.view.text, page.cards[0].file.struckLines]).toEqual([RECEIPT, [2]]);
    const stored = JSON.stringify([{ ...sessionStorage }, { ...localStorage }, [...page.drafts]]);
    expect([stored.includes("a.pdf"), stored.includes("Müller")]).toEqual([true, false]);
  });

  test("a text that cannot be fetched again holds Send up until it can", async () => {
    const before = await withReceipt();
    before.server.refuse("files", "unavailable");
    const page = await before.reload();
    await page.send("Mine");
    expect([sent(page), page.cards[0].state.is]).toEqual([[], "failed"]);
    page.server.mend("files");
    page.conversation.files.retry(page.cards[0].file.key);
    await pass();
    expect(page.fileStates).toEqual(["a.pdf: read"]);
  });

  test("a refused turn returns its files, and a later Launch sends them with no new upload", async () => {
    const page = await withReceipt();
    strike(page, [2]);
    page.server.refuse("messages", "limit_reached");
    await page.send("");
    page.server.mend("messages");
    await page.conversation.launcher.choose(OFFLINE);
    await page.launch();
    await page.send("");
    expect(page.server.session.messages[0].files).toMatchObject([{ name: "a.pdf", struckLines: [2] }]);
    expect(uploads(page)).toEqual(["a.pdf"]);
  });

  test("Retry sends the same files and struck lines once, and marks only that message as sent again", async () => {
    let page = await withReceipt();
    strike(page, [2]);
    await page.send("");
    await page.attach({ "b.pdf": "Two" });
    await page.send("");
    page.assistant.stop();
    page = await page.reload();
    await page.launch();
    const retry = () => page.conversation.outbox.retry("", page.server.session.messages[0].files);
    await Promise.all([retry(), retry()]);
    await pass();
    expect(sent(page).slice(2)).toEqual([sent(page)[0]]);
    expect([...unansweredIn(page.server.session, []).values()]).toEqual(["sent_again", "unanswered"]);
  });

  test("a new conversation reads again what is in memory, and says that the rest is gone", async () => {
    const page = await (await withReceipt()).reload();
    await page.attach({ "b.pdf": "One\nTwo" });
    strike(page, [2], 1);
    page.assistant.end();
    await pass();
    page.assistant.renew();
    await pass();
    expect(page.fileStates).toEqual(["a.pdf: gone", "b.pdf: held"]);
    await page.launch();
    await page.send("");
    expect(page.server.sessions[1].messages[0].files).toMatchObject([{ name: "b.pdf", struckLines: [2] }]);
  });

  test("a reset of the draft cancels the reading and drops the files", async () => {
    const page = await readingSlowly();
    await page.draft.clear();
    await page.openDock();
    expect([page.cards, heldFilesOf(page.conversation.host).bytes.size]).toEqual([[], 0]);
    expect(page.server.readings[0].signal.aborted).toBe(true);
  });

  test("the next user has none of the files, and leaving cancels their reading", async () => {
    const before = await readingSlowly();
    await before.leave();
    expect(before.server.readings[0].signal.aborted).toBe(true);
    const page = await before.reload({ identity: { ...IDENTITY, profile: "bob" } });
    await page.openDock();
    expect(page.cards).toEqual([]);
  });
});
