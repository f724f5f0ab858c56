import { expect, test } from "vitest";
import { merge } from "./follow";
import { arrange, latestInView } from "./transcript";

const message = (messageId, role, turnId, version) => ({ messageId, role, turnId, version, generation: 1 });
const patch = (patchId, turnId, version) => ({ patchId, turnId, version, generation: 1 });

test("a receipt sits with its reply, else with its turn, else in the history", () => {
  const { lines, history } = arrange({
    messages: [
      message("ask", "user", "ask", 2),
      message("one moment", "assistant", "ask", 3),
      message("done", "assistant", "ask", 5),
      message("again", "user", "again", 6),
    ],
    patches: [patch("at launch", null, 1), patch("answered", "ask", 4), patch("unanswered", "again", 7)],
  });
  expect(lines.map(({ patches }) => patches[0]?.patchId)).toEqual([undefined, undefined, "answered", "unanswered"]);
  expect(history).toEqual([patch("at launch", null, 1)]);
});

test("reading starts at the latest turn's receipt, with a short question pinned below it", () => {
  const line = (turnId, patches, more) => ({ message: { turnId, generation: 1, text: "", ...more }, patches });
  const asking = (text) => line("now", [], { text, question: { status: "pending", choices: [] } });
  const [earlier, reply, plain] = [line("before", [{}]), line("now", [{}]), line("now", [])];
  const [short, long] = [asking("Submit?"), asking("Well? ".repeat(50))];
  expect(latestInView([earlier, plain])).toEqual({ first: plain });
  expect(latestInView([earlier, reply, plain])).toEqual({ first: reply });
  expect(latestInView([reply, short])).toEqual({ first: reply, pinned: short });
  expect(latestInView([reply, long])).toEqual({ first: long });
});

test("a session takes deltas in place, and never goes back", () => {
  const known = { version: 5, messages: [], patches: [patch("a"), patch("b")] };
  const receipted = { ...patch("a"), receipt: {} };
  expect(merge(known, { version: 6, messages: [], patches: [receipted] }).patches).toEqual([receipted, patch("b")]);
  expect(merge(known, { version: 4, messages: [], patches: [receipted] })).toBe(known);
});
