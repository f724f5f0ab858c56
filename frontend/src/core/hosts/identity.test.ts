// @vitest-environment happy-dom
// Two identities that differ in any one part have nothing in common.

import { beforeEach, describe, expect, test } from "vitest";
import { identityKey } from "../ids";
import { formElement, pageDraft } from "../testing/hosts";
import { DOM_VALUES } from "./page/domValues";
import { createDrafts } from "./stored/drafts";

const PARTS = ["profile", "workspace", "app", "view", "widgetType", "widgetInstance", "draftName", "scopeKey"];
const IDENTITY = Object.fromEntries(PARTS.map((part) => [part, "one"]));

function repositoryInMemory() {
  const records = new Map();
  async function swap(key, replace) {
    const record = replace(records.get(key));
    if (record) records.set(key, record);
  }
  return { swap, watch: () => {} };
}

beforeEach(() => sessionStorage.clear());

describe.each(PARTS)("with another %s", (part) => {
  const other = { ...IDENTITY, [part]: "another" };

  test("a stored draft is another draft", async () => {
    const repository = repositoryInMemory();
    await createDrafts(repository).open(IDENTITY, {}).reset({ name: "Ada" });
    const afterReload = createDrafts(repository);
    const drafts = [IDENTITY, other].map((identity) => afterReload.open(identity, {}));
    await Promise.all(drafts.map((draft) => draft.flush()));
    expect(drafts.map((draft) => draft.get("name"))).toEqual(["Ada", undefined]);
  });

  test("a page's form gets nothing put back", async () => {
    const load = (identity) => pageDraft(formElement(`<input name="name">`), DOM_VALUES, identity);
    await load(IDENTITY).write("write", () => [{ path: ["name"], value: "Ada" }]);
    expect([IDENTITY, other].map((identity) => load(identity).read().fields.name)).toEqual(["Ada", undefined]);
  });
});

test("text cannot slip from one part into the next", () => {
  for (const separator of ["", ":", ",", '","']) {
    const one = { ...IDENTITY, app: `a${separator}b`, view: "c" };
    expect(identityKey(one)).not.toBe(identityKey({ ...IDENTITY, app: "a", view: `b${separator}c` }));
  }
});
