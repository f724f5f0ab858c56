import { expect, test, vi } from "vitest";
import { ignoreSecondClickElsewhere } from "./doubleClick";

function counts(button, click) {
  const event = { target: { closest: () => button }, detail: 1, timeStamp: 0, clientX: 0, clientY: 0, ...click };
  const stopPropagation = vi.fn();
  ignoreSecondClickElsewhere({ ...event, stopPropagation, preventDefault: () => {} });
  return stopPropagation.mock.calls.length === 0;
}

test.each([
  ["a slow double click", "next", { detail: 2, timeStamp: 700 }, false],
  ["a double tap that is not counted as one", "next", { timeStamp: 180, clientX: 3 }, false],
  ["a later click in the same place", "next", { timeStamp: 700 }, true],
  ["a quick click in another place", "next", { timeStamp: 180, clientY: 40 }, true],
  ["a key", "next", { detail: 0, timeStamp: 180 }, true],
  ["a second press of the same button", "first", { detail: 2, timeStamp: 180 }, true],
])("%s", (_, button, click, isCounted) => {
  counts("first", { clientX: 500 });
  expect([counts("first", {}), counts(button, click)]).toEqual([true, isCounted]);
});
