import { expect, test } from "vitest";
import { RepeatedPress } from "./repeatedPress";

function afterSubmit() {
  const presses = new RepeatedPress();
  presses.ignores("submit", 6, 0);
  presses.noteEmptied(7, 0);
  return presses;
}

test("presses on the emptied form are ignored until the person pauses", () => {
  const presses = afterSubmit();
  expect([350, 1400, 2800, 5000].map((atMs) => presses.ignores("submit", 7, atMs))).toEqual([true, true, true, false]);
});

test("a press counts at once if anything has been typed since, or if it is of another button", () => {
  expect(afterSubmit().ignores("submit", 8, 350)).toBe(false);
  expect(afterSubmit().ignores("save", 7, 350)).toBe(false);
});
