import { expect, test } from "vitest";
import { pastedFiles } from "./transfers";

test.each([
  ["a screenshot", "", ["image.png"], true],
  ["cells from Excel", "Total\t12.50\r\n", ["image.png"], false],
  ["a sentence from Word", "100% of image.png", ["image.png"], false],
  ["files from Finder", "a.pdf\rCafe\u0301.pdf", ["a.pdf", "Café.pdf"], true],
  ["a file from a Linux desktop", "file:///home/ann/my%20bill.pdf\n", ["my bill.pdf"], true],
  ["a file with its Windows path", "C:\\Bills\\100%.pdf", ["100%.pdf"], true],
])("%s is pasted as files, or as text", (_, text, names, asFiles) => {
  const items = [null, ...names.map((name) => new File(["x"], name))].map((file) => ({ getAsFile: () => file }));
  expect(pastedFiles({ items, getData: () => text }).map(({ file }) => file.name)).toEqual(asFiles ? names : []);
});
