// A real conversation, against a server that keeps only the control revision and the list of models.

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { refusal } from "../client/http";
import { Marks } from "../patches/marks";
import { createSignal, createStore } from "../store";
import { form, text } from "../testing/forms";
import { Tab } from "../testing/tab";
import { BEING_CHECKED, NOT_OFFERED } from "../words/relayed";
import { Conversation } from "./conversation";
import { newLocalState } from "./localState";
import { whyUnavailable } from "./models";

const OFFLINE = { provider: "offline", model: "rules" };
const OTHER = { provider: "paired", model: "mine" };
const READER = { provider: "reader", model: "qa" };
const READY = { ...READER, preferred: true, unavailable: null, progress: null };
const PREPARING = { ...READY, unavailable: "Fetching.", progress: 0 };
const FAILED = { ...READY, unavailable: "No network." };

function newServer(reader) {
  const view = {
    sessionId: "s",
    version: 1,
    phase: "prepared",
    controlRevision: 0,
    messages: [],
    historyConsents: [],
    patches: [],
  };
  const server = { reader, listings: 0, starts: [], session: { ...view, execution: OFFLINE } };
  server.request = async (method, path, body) => {
    await null;
    if (path.endsWith("/start")) {
      server.starts.push(body);
      return refusal("unavailable", "The answer was lost.");
    }
    if (method === "GET" && path.endsWith("/execution")) {
      server.listings++;
      return { ok: true, value: { options: [OFFLINE, OTHER, server.reader] } };
    }
    if (method === "PATCH") {
      const { version, controlRevision } = server.session;
      if (body.expectedControlRevision !== controlRevision) return refusal("stale_revision", "Stale.");
      const execution = { provider: body.provider, model: body.model };
      const changed = { phase: "prepared", version: version + 1, controlRevision: controlRevision + 1, execution };
      server.session = { ...server.session, ...changed };
    }
    return { ok: true, value: server.session };
  };
  return server;
}

async function openDock(server) {
  const tab = await new Tab(form({ name: text() })).open();
  const ignored = () => () => {};
  const socket = {
    onChanged: ignored,
    onFrame: ignored,
    onOpen: ignored,
    send: () => {},
    connection: createStore("open"),
  };
  const conversation = new Conversation({
    marks: new Marks(),
    client: { ...socket, request: server.request, settings: createStore({ assistance: true }) },
    host: { draft: tab.draft, focused: () => [] },
    storage: tab.storage,
    cleanup: { answers: createSignal() },
    identity: {},
    manifest: tab.manifest,
    session: server.session,
    localState: createStore(newLocalState("prepare", "epoch")),
    mode: createStore("operate"),
  });
  conversation.start();
  await pass(0);
  return conversation;
}

const pass = (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000);
const setOpen = (conversation, open) => conversation.update((localState) => ({ ...localState, open }));

async function becomeReady(server) {
  server.reader = READY;
  await pass(2);
}

vi.stubGlobal("navigator", { language: "en-GB" });
beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("the list is refreshed only while a model is being prepared and the dock is open", async () => {
  const server = newServer(PREPARING);
  const conversation = await openDock(server);
  await pass(3);
  expect(server.listings).toBe(4);
  setOpen(conversation, false);
  await pass(60);
  expect(server.listings).toBe(4);
  server.reader = FAILED;
  setOpen(conversation, true);
  await pass(60);
  expect([server.listings, conversation.modelList.hasFailed(FAILED)]).toEqual([5, true]);
});

test("a model that is still being checked is asked about until the server knows", async () => {
  const server = newServer({ ...READER, unavailable: BEING_CHECKED });
  const conversation = await openDock(server);
  expect(whyUnavailable(conversation.modelList.options.get(), { ...READER, model: "any" })).toBe(BEING_CHECKED);
  server.reader = { ...READER, unavailable: null };
  await pass(60);
  const options = conversation.modelList.options.get();
  expect([server.listings, whyUnavailable(options, READER)]).toEqual([2, null]);
  expect(whyUnavailable(options, { ...READER, model: "any" })).toBe(NOT_OFFERED);
  expect(whyUnavailable([], READER)).toBe(null);
});

test("the preferred model is selected at opening, or when it becomes ready", async () => {
  const [early, late] = [newServer(READY), newServer(PREPARING)];
  await openDock(early);
  await openDock(late);
  expect([early.session.execution, late.session.execution]).toEqual([READER, OFFLINE]);
  await becomeReady(late);
  expect(late.session.execution).toEqual(READER);
});

test("a model that is not preferred is not selected", async () => {
  const server = newServer({ ...READY, preferred: false });
  await openDock(server);
  expect(server.session.execution).toEqual(OFFLINE);
});

test("the person's choice stands, after a reload and in a tab that has not heard of it", async () => {
  const server = newServer(PREPARING);
  const [choosing, unaware] = [await openDock(server), await openDock(server)];
  await choosing.launcher.choose(OTHER);
  await choosing.launcher.choose(OFFLINE);
  await becomeReady(server);
  await openDock(server);
  expect([server.session.execution, unaware.problem.get()]).toEqual([OFFLINE, null]);
});

test("a choice made while the preferred model is being selected has the last word", async () => {
  const server = newServer(PREPARING);
  const conversation = await openDock(server);
  conversation.models.set([READY]);
  await conversation.launcher.choose(OTHER);
  expect(server.session.execution).toEqual(OTHER);
});

test("nothing is switched while the outcome of a Launch is unknown", async () => {
  const server = newServer(PREPARING);
  await (await openDock(server)).launcher.launch();
  await becomeReady(server);
  expect([server.starts.length, server.session.execution]).toEqual([1, OFFLINE]);
});

test("a Launch does not go to a recipient other than the one on display", async () => {
  const server = newServer(READY);
  await (await openDock(server)).launcher.launch(OFFLINE);
  expect(server.starts).toEqual([]);
});
