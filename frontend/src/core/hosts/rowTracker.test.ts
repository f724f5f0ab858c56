// @vitest-environment happy-dom

import { beforeEach, expect, test } from "vitest";
import { idsOf } from "../form/rows";
import { RowTracker } from "./rowTracker";

const ANN = { name: "Ann", town: "Ayr" };
const BOB = { name: "Bob", town: "Bath" };
const IDENTITY = { draftName: "draft" };

function idsIn(tracker, people) {
  const fields = { people };
  return idsOf({ fields, rows: tracker.follow(fields) }, ["people"]);
}

beforeEach(() => sessionStorage.clear());

test.each([
  ["rows that swap keep their ids", [BOB, ANN], [1, 0]],
  ["a row with one field overwritten keeps its id", [ANN, { ...BOB, name: "Robert" }], [0, 1]],
  ["a row with all overwritten is another row", [ANN, { name: "Cy", town: "Cork" }], [0, -1]],
  ["a row that both moves and changes is another row", [{ ...BOB, name: "Robert" }], [-1]],
])("%s", (_, people, oldPositions) => {
  const tracker = new RowTracker(IDENTITY);
  const before = idsIn(tracker, [ANN, BOB]);
  expect(idsIn(tracker, people).map((id) => before.indexOf(id))).toEqual(oldPositions);
});

test("after a reload the same rows get the same ids, also if the page draws them late", () => {
  const before = idsIn(new RowTracker(IDENTITY), [ANN, BOB]);
  const reloaded = new RowTracker(IDENTITY);
  idsIn(reloaded, []);
  expect(idsIn(reloaded, [ANN, BOB])).toEqual(before);
});

test("after a reload other rows get none of the old ids", () => {
  const before = idsIn(new RowTracker(IDENTITY), [ANN, BOB]);
  expect(before).not.toContain(idsIn(new RowTracker(IDENTITY), [BOB])[0]);
});
