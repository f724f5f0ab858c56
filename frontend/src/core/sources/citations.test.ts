import { expect, test } from "vitest";
import { form, list, object, set, text } from "../testing/forms";
import { Tab } from "../testing/tab";
import { citationsFor, citationsOfPatch, citationsOfSet, excerptOf, spanOf } from "./citations";

const FORM = form({ name: text(), home: object({ city: text(), zip: text() }), tags: list(text()) });
const user = (messageId, text) => ({ messageId, role: "user", text });
const quoting = (operation, quote) => ({ ...operation, source: { quote } });
const marked = (found) => found && `${found.before}[${found.quote}]${found.after}`;
const shown = (quote, messages, turnId = "turn") => marked(excerptOf({ source: { quote }, turnId }, messages));

test.each([
  ["Hello. I live in Leeds now. Bye.", "Leeds", "I live in [Leeds] now."],
  ["Name: Ada\r\nCity: Leeds\r\nZip: 1", "leeds", "City: [Leeds]"],
  ["Hi! At 12  Mill\n  Lane, Leeds. Bye.", "12 mill lane", "At [12  Mill\nLane], Leeds."],
  ["Hi. Ask Dr. J. Okafor, e.g. by mail. Bye.", "Okafor", "Ask Dr. J. [Okafor], e.g. by mail."],
  ["It is $1,500.00 in all. Bye.", "in all.", "It is $1,500.00 [in all.]"],
  ["One. Two. Three. Four.", "Two. Three", "[Two. Three]."],
  ["İİ 😀 Große Straße 5", "STRASSE", "İİ 😀 Große [Straße] 5"],
  ["Leeds first. Leeds again.", "Leeds", "[Leeds] first."],
  ["She is female. He is male.", "male", "He is [male]."],
  ["你好。我住在北京。再见。", "北京", "我住在[北京]。"],
  ["Use (a+b)* <b>here</b>", "(a+b)*", "Use [(a+b)*] <b>here</b>"],
])("in %j, the quote %j is shown as %j", (message, quote, expected) => {
  expect(shown(quote, [user("turn", message)])).toBe(expected);
});

test("the context is bounded, and cut between words", () => {
  const filler = "word ".repeat(1000);
  expect(shown("Leeds", [user("turn", `${filler}Leeds ${filler}`)])).toMatch(
    /^…(word ){25,32}\[Leeds\]( word){25,32}…$/,
  );
});

test("the turn's own message is searched first, then earlier ones, and never a reply or a later one", () => {
  const messages = [
    user("first", "Old Ada and old Bo."),
    { messageId: "turn", role: "assistant", text: "Is it Cy?" },
    user("turn", "New Ada."),
    user("later", "Late Ada and late Cy."),
  ];
  const found = ["Ada", "Bo", "Cy"].map((quote) => shown(quote, messages));
  expect(found).toEqual(["New [Ada].", "Old Ada and old [Bo].", "[Cy]"]);
});

test("an object's source goes to the fields that it sets, and a list has one for each item", () => {
  const operations = [
    set("name", "Ada"),
    quoting(set("home", { city: "Leeds" }), "in Leeds"),
    quoting(set(["tags", 0], "a"), "red"),
    quoting(set(["tags", 1], "b"), "blue"),
  ];
  const citations = citationsOfPatch(FORM, operations, "turn");
  const quotesFor = (name) => citationsFor(citations, name)?.map(({ source }) => source.quote);
  expect(["name", "home.city", "tags"].map(quotesFor)).toEqual([undefined, ["in Leeds"], ["red", "blue"]]);
});

test("no quote is stored, and a set's source is found again after a reload by its place", async () => {
  const messages = [user("turn", "Hello. They call me Ada.")];
  const source = { quote: "call me Ada" };
  const operations = [{ ...set("name", "Ada"), source }];
  const origin = { turnId: "turn", sourceSpan: spanOf(source, messages, "turn") };
  const tab = await new Tab(FORM).open();
  tab.share();
  await tab.ledger.receive({ id: "set", baseKey: "turn", operations, origin, source });
  await tab.deliver("patch", operations);
  expect([...tab.session.values()].join()).not.toContain("call me");

  const [citation] = citationsOfSet((await tab.reload()).ledger.find("set")).get("name");
  expect(marked(excerptOf(citation, messages))).toBe("They [call me Ada].");
  expect(excerptOf(citation, [])).toBeUndefined();
});
