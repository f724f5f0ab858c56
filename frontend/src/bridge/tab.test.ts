// @vitest-environment happy-dom

import { describe, expect, onTestFinished, test } from "vitest";
import { Page } from "../core/testing/page";
import { ATTACHMENT, Bridged } from "./testing/bridged";

describe("after a reload", () => {
  test("a set that was waiting lands once, and nothing that had been dealt with runs again", async () => {
    const tab = await Bridged.load();
    await tab.send(tab.action("open"));
    tab.page.assistant.mode.set("preview");
    const actions = [tab.setting("title", "Waits"), tab.action("submit")];
    await tab.send(...actions);
    const reloaded = await tab.reload();
    expect(reloaded.offer.following).toEqual({ [ATTACHMENT.id]: 1 });
    await reloaded.send(...actions);
    expect(reloaded.page.fields.title).toBe("Waits");
    expect(reloaded.submitHandler).not.toHaveBeenCalled();
    expect((await reloaded.reload()).offer.following).toEqual({ [ATTACHMENT.id]: 3 });
  });

  test("the tab has its id still, which a duplicate or another address does not get", async () => {
    const tab = await Bridged.load();
    await tab.send();
    const first = tab.server.sockets[0].sent.find(({ type }) => type === "tab").tab;
    const reloaded = await tab.reload();
    expect(reloaded.offer.tab).toBe(first);
    const duplicate = await Bridged.load(await Page.load(tab.server));
    expect(duplicate.offer.tab).not.toBe(first);
    dispatchEvent(new Event("pagehide"));
    location.hash = "#/another-record";
    onTestFinished(() => history.replaceState(null, "", "/"));
    const last = duplicate.offer.tab;
    expect((await Bridged.load(await Page.load(tab.server))).offer.tab).not.toBe(last);
  });
});

test("another tab shows an agent whose changes are in the draft, with their Undo", async () => {
  const tab = await Bridged.load();
  await tab.send(tab.setting("title", "Report"));
  sessionStorage.clear();
  const other = await Bridged.load(await Page.load(tab.server, { drafts: tab.page.drafts }));
  expect(other.offer.following).toEqual({ [ATTACHMENT.id]: 0 });
  await other.send();
  await other.agent.form.get().ledger.get().undo("key-1");
  expect(other.page.fields.title).toBe("");
});
