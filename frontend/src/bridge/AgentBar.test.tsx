// @vitest-environment happy-dom

import { createRoot } from "react-dom/client";
import { expect, onTestFinished, test } from "vitest";
import { RENDEZVOUS_SECONDS } from "../core";
import { pass } from "../core/testing/server";
import { drawn } from "../react/testing/drawn";
import { AgentBar } from "./AgentBar";
import { Bridged, SECOND } from "./testing/bridged";

const LONG_AFTER = 2 * RENDEZVOUS_SECONDS * SECOND;

/** An agent has set a field, and then the tab has lost its socket and opened another. */
async function reconnected() {
  const tab = await Bridged.load();
  const bar = document.createElement("div");
  const root = createRoot(bar);
  onTestFinished(() => drawn(() => root.unmount()));
  await drawn(() => root.render(<AgentBar bridge={tab.bridge} />));
  await drawn(() => tab.send(tab.setting("title", "Report")));
  await drawn(() => tab.server.dropSockets());
  await drawn(() => pass(SECOND));
  return { tab, bar, buttons: () => [...bar.querySelectorAll("button")].map((one) => one.textContent) };
}

test("an agent of which a new socket brings no news is not called connected, until it comes again", async () => {
  const { tab, bar, buttons } = await reconnected();
  await drawn(() => pass(LONG_AFTER));
  expect([bar.textContent, buttons()]).toEqual([expect.stringContaining("no longer connected"), ["Undo"]]);
  await drawn(() => tab.send());
  expect(buttons()).toEqual(["Disconnect", "Undo"]);
});

test.each([
  ["the new socket has brought news of it", (tab) => tab.send()],
  ["the tab is offline again", (tab) => Object.assign(tab.server, { takesSockets: false }).dropSockets()],
])("an agent can still be disconnected if %s", async (_, happen) => {
  const { tab, buttons } = await reconnected();
  await drawn(() => happen(tab));
  await drawn(() => pass(LONG_AFTER));
  expect(buttons()).toEqual(["Disconnect", "Undo"]);
});
