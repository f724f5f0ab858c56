import { expect, test } from "vitest";
import { createJsonStorage } from "./webStorage";

function newStorage(items = {}) {
  const methods = {
    full: false,
    getItem: (key) => items[key] ?? null,
    removeItem: (key) => delete items[key],
    setItem(key, text) {
      if (this.full) throw new Error("Full");
      items[key] = text;
    },
  };
  return Object.setPrototypeOf(items, methods);
}

test("where storage is denied, values are held in memory", () => {
  const storage = createJsonStorage(() => {
    throw new Error("Denied");
  });
  storage.set("codraft:one", { a: 1 });
  expect([storage.get("codraft:one"), storage.keys("codraft:")]).toEqual([{ a: 1 }, ["codraft:one"]]);
});

test("a value that does not fit leaves no older one to be believed after a reload", () => {
  const browser = newStorage();
  const storage = createJsonStorage(() => browser);
  storage.set("key", "old");
  browser.full = true;
  storage.set("key", "new");
  expect([storage.get("key"), browser.getItem("key")]).toEqual(["new", null]);
});

test("a damaged value reads as none", () => {
  expect(createJsonStorage(() => newStorage({ key: "{" })).get("key")).toBeUndefined();
});
