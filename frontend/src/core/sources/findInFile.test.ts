import { expect, test } from "vitest";
import { findInFile, rowsAround } from "./findInFile";

const FILE = { fileId: "f", text: "Bill\nItem\tPrice\nTea\t\t4.00\nPrivate\nTotal\t4.00\fAgain\nTotal\t4.00" };
const sending = (messageId, struckLines = []) => ({ messageId, role: "user", files: [{ fileId: "f", struckLines }] });

function shown(quote, page, messages = [sending("turn")], file = FILE) {
  const span = findInFile({ quote, page }, file, messages, "turn");
  const cell = ({ before, quote, after }) => (quote ? `${before}[${quote}]${after}` : after);
  return span && [span.page, ...rowsAround(span, file, messages).map(({ cells }) => cells.map(cell).join("|"))];
}

test("a quote is marked in each cell that it covers, between the neighbouring rows", () => {
  expect(shown("EA 4.0", 1)).toEqual([1, "Item|Price", "T[ea]||[4.0]0", "Private"]);
  expect(shown("Price Tea", 1)).toEqual([1, "Bill", "Item|[Price]", "[Tea]||4.00", "Private"]);
});

test("the broker's page is searched first, and a neighbour is never from another page", () => {
  expect(shown("Total 4.00", 1)).toEqual([1, "Private", "[Total]|[4.00]"]);
  expect(shown("Total 4.00", 2)).toEqual([2, "Again", "[Total]|[4.00]"]);
  expect(shown("Again", undefined)).toEqual([2, "[Again]", "Total|4.00"]);
});

test("a struck line is neither found nor shown, unless an earlier message shared it", () => {
  expect(shown("Total", 1, [sending("turn", [4])])).toEqual([1, "Tea||4.00", "[Total]|4.00"]);
  expect(shown("Private", 1, [sending("turn", [4]), sending("later")])).toBeUndefined();
  expect(shown("Private", 1, [sending("first", [3]), sending("turn", [4])])).toEqual([
    1,
    "Item|Price",
    "[Private]",
    "Total|4.00",
  ]);
});

test("long lines are cut", () => {
  const filler = "word ".repeat(1000);
  const rows = shown("Leeds", 1, undefined, { fileId: "f", text: `${filler}\n${filler}Leeds ${filler}` });
  expect(rows.join("\n")).toMatch(/^1\n(word ?){25,32}…\n…(word ){25,32}\[Leeds\]( word){25,32}…$/);
});
