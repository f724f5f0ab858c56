// @vitest-environment happy-dom

import { afterEach, expect, test } from "vitest";
import { scopeStorageTo } from "./storageScope";
import { browserStorage } from "./webStorage";

const ADDRESSES = ["https://example.com/", "https://example.com/codraft/", "/codraft/staging", "/other"];

afterEach(() => {
  scopeStorageTo("");
  localStorage.clear();
});

test("each Codraft of an origin has its own values, and at the root a key is stored as it is", () => {
  for (const address of ADDRESSES) {
    scopeStorageTo(address);
    expect(browserStorage.keys("codraft:")).toEqual([]);
    browserStorage.set("codraft:user", address);
  }
  for (const address of ADDRESSES) {
    scopeStorageTo(address);
    expect([browserStorage.keys("codraft:"), browserStorage.get("codraft:user")]).toEqual([["codraft:user"], address]);
  }
  expect(localStorage.getItem("codraft:user")).toBe('"https://example.com/"');
});

test("a tab hears the changes of its own Codraft only", () => {
  scopeStorageTo("/codraft");
  const heard: string[] = [];
  const stop = browserStorage.watch?.((key) => heard.push(key));
  for (const key of ["codraft:a", "/other:codraft:b", "/codraft:codraft:c", null]) {
    dispatchEvent(new StorageEvent("storage", { key }));
  }
  stop?.();
  expect(heard).toEqual(["codraft:c"]);
});
