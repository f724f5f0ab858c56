import { expect, test } from "vitest";
import { tabStorage } from "../webStorage";
import { StoredJournal } from "./storedJournal";

const KEY = "journal";

function openJournal() {
  const where = { storage: tabStorage, key: KEY, epoch: "one", presentManifest: () => ({ id: "form" }) };
  return new StoredJournal(where, (entry) => entry);
}

test("what the agent knows outlasts a late save by another tab, here and after a reload", () => {
  const journal = openJournal();
  journal.setKnown("after the first set");
  const otherTabsCopy = tabStorage.get(KEY);
  journal.setKnown("after the second set");
  tabStorage.set(KEY, otherTabsCopy);
  journal.catchUp();
  expect([journal.known, openJournal().known]).toEqual(["after the second set", "after the second set"]);
});

test("what the agent has come to know in another tab is taken in", () => {
  const [journal, otherTab] = [openJournal(), openJournal()];
  journal.setKnown("here");
  otherTab.setKnown("there");
  journal.catchUp();
  expect(journal.known).toBe("there");
});
