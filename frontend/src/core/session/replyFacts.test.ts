import { expect, test } from "vitest";
import { factsByReply } from "./replyFacts";

const asks = (messageId, generation = 1) => ({ role: "user", messageId, turnId: messageId, generation });
const replies = (turnId, generation = 1) => ({ role: "assistant", turnId, generation });
const NOTHING = { changedNothing: true, submit: "none" };
const CHANGES = { changedNothing: false, submit: "none" };

function facts(messages, more = {}, submitPolicy = "user_only") {
  const found = factsByReply({ messages, patches: [], ...more }, { submitPolicy });
  return messages.filter(({ role }) => role === "assistant").map((reply) => found.get(reply));
}

test("a greeting has no note, and each reply to a message has one", () => {
  const messages = [replies(null), asks("m1"), replies("m1"), replies("m1"), asks("m2"), replies("m2")];
  expect(facts(messages)).toEqual([undefined, NOTHING, NOTHING, NOTHING]);
  expect(facts(messages, { patches: [{ turnId: "m1" }] })).toEqual([undefined, CHANGES, CHANGES, NOTHING]);
});

test("one reply to several messages counts the patches of them all", () => {
  const patches = [{ turnId: "m1" }];
  expect(facts([asks("m1"), asks("m2"), replies("m2")], { patches })).toEqual([CHANGES]);
  expect(facts([asks("m1"), asks("m2"), replies("m1"), replies("m2")], { patches })).toEqual([CHANGES, NOTHING]);
  expect(facts([asks("m1"), replies(null, 2)], { patches })).toEqual([undefined]);
});

test("a walkthrough's notes follow what the server saw it do, and are left out where that is not known", () => {
  const turns = ["talks", "sets", "tries", "talks again", "submits", "goes on"];
  const messages = turns.flatMap((id) => [asks(id), replies(id)]);
  const walkthroughActions = [
    { turnId: "sets", changes: true, submit: "none" },
    { turnId: "tries", changes: false, submit: "unconfirmed" },
    { turnId: "submits", changes: false, submit: "confirmed" },
  ];
  expect(facts(messages, { walkthroughActions }, "agent_allowed")).toEqual([
    ...[NOTHING, CHANGES, { changedNothing: false, submit: "unconfirmed" }, NOTHING],
    ...[{ changedNothing: false, submit: "confirmed" }, { changedNothing: true }],
  ]);
  expect(facts(messages, {}, "agent_allowed")).toEqual(turns.map(() => undefined));
});
