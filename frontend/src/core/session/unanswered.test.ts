import { expect, test } from "vitest";
import { unansweredIn } from "./unanswered";

const said = (text, more = {}) => ({ role: "user", messageId: text, text, generation: 1, ...more });
const reply = (turnId, more = {}) => ({ role: "assistant", turnId, generation: 1, ...more });
const greeting = reply(null, { generation: 3 });
const polled = said("a", { in_reply_to: "question" });

test.each([
  ["with no reply", [reply(null), said("a")], { a: "unanswered" }],
  ["with a reply", [said("a"), reply("a")], {}],
  ["answered together with a later one", [said("a"), said("b"), reply("b")], {}],
  ["sent while an earlier one was being answered", [said("a"), said("b"), reply("a")], { b: "unanswered" }],
  ["followed only by a new greeting", [said("a"), greeting], { a: "unanswered" }],
  ["whose agent still runs", [greeting, said("a", { generation: 3 })], {}],
  ["that was sent again", [said("a"), said("a", { messageId: "again", generation: 3 })], { a: "sent_again" }],
  ["that the agent took by a poll, and then replied", [polled, reply(null)], {}],
  ["that answers a question, with nothing after it", [reply(null), polled], { a: "unanswered" }],
])("a message %s", (_, given, expected) => {
  const messages = given.map((message, version) => ({ ...message, version }));
  expect(Object.fromEntries(unansweredIn({ generation: 3, messages, patches: [] }, []))).toEqual(expected);
});

test("a patch with no reply is an answer", () => {
  const session = { generation: null, messages: [said("a")], patches: [{ generation: 1, turnId: "a" }] };
  expect(unansweredIn(session, []).size).toBe(0);
});
