// @vitest-environment happy-dom

import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { form as manifestOf, set, text } from "../core/testing/forms";
import { halfType } from "../core/testing/hosts";
import { TASK } from "../core/testing/page";
import { pass, Server, tokenFor } from "../core/testing/server";
import { drawn } from "../react/testing/drawn";
import { createEmbedding } from "./embedding";
// Loaded beforehand, because an import takes real time and these tests run on a clock of their own.
import "./panels";
import { SignedOut } from "./tokenUrl";

const SECRET = manifestOf({ code: text({ disclosure: "never" }) });
const TOKEN_EXPIRED = 4401;
let server: Server;
/** Stands for the site's back end: it gives the token, or throws. */
let token: ReturnType<typeof vi.fn>;
let embedding: ReturnType<typeof createEmbedding>;

beforeEach(() => {
  server = new Server({ ...TASK, fields: [...TASK.fields, ...SECRET.fields], submitPolicy: "user_only" });
  token = vi.fn(async () => tokenFor("ann"));
  embedding = createEmbedding({ baseUrl: "https://codraft.test", token });
  HTMLElement.prototype.showPopover ??= () => {};
  onTestFinished(async () => {
    await signIn(null);
    document.body.replaceChildren();
  });
});

async function addForm(options = {}) {
  const form = document.body.appendChild(document.createElement("form"));
  form.innerHTML = `<input name="title"><input name="notes"><input name="code"><input name="pin" type="password">
    <textarea name="undeclared"></textarea><input name="csrf" type="hidden" value="the site's">`;
  let remove = () => {};
  await drawn(() => {
    remove = embedding.add(form, { formId: TASK.id, ...options });
  });
  const input = (name) => form.querySelector(`[name=${name}]`);
  return {
    remove,
    input,
    valueOf: (name) => input(name).value,
    type(name, value) {
      input(name).value = value;
      input(name).dispatchEvent(new Event("input", { bubbles: true }));
    },
    /** Where the AI help button is drawn, or the note that stands in for it. */
    slot: form.querySelector("codraft-button").shadowRoot,
  };
}

const dock = () => document.querySelector("codraft-dock")?.shadowRoot.querySelector("aside") ?? null;

function press(within, words) {
  const button = [...within.querySelectorAll("button")].find(({ textContent }) => textContent === words);
  return drawn(() => button.click());
}

async function launchedForm() {
  const form = await addForm();
  await press(form.slot, "AI help");
  await press(dock(), "Launch");
  return form;
}

/** The site signs this user in, or nobody, and says so. */
async function signIn(user) {
  token.mockImplementation(async () => (user ? tokenFor(user) : Promise.reject(new SignedOut())));
  await drawn(embedding.refresh);
}

async function failToSayWho() {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  token.mockRejectedValue(new Error("The site is down"));
  await drawn(embedding.refresh);
  warn.mockRestore();
}

describe("when another user signs in", () => {
  test("what the earlier one typed, and what their agent filled in, is emptied", async () => {
    const form = await launchedForm();
    form.type("notes", "Ann's notes");
    await server.propose([set("title", "Ann's title")]);
    await pass(1000);
    expect(form.valueOf("title")).toBe("Ann's title");
    await signIn("bob");
    expect([form.valueOf("title"), form.valueOf("notes")]).toEqual(["", ""]);
  });

  test.each([
    ["shop", ""],
    [undefined, ""],
    ["claims", "4711"],
  ])("Ann of the issuer claims is followed by Ann of %s, and the form holds '%s'", async (issuer, left) => {
    const annOf = (iss) => `header.${btoa(JSON.stringify({ sub: "ann", iss })).replaceAll("=", "")}.signature`;
    token.mockResolvedValue(annOf("claims"));
    const form = await addForm();
    form.type("code", "4711");
    token.mockResolvedValue(annOf(issuer));
    await drawn(embedding.refresh);
    expect(form.valueOf("code")).toBe(left);
  });

  test.each(["code", "pin", "undeclared"])("the control %s, which is never read, is emptied too", async (name) => {
    const form = await addForm();
    form.type(name, "4711");
    form.input(name).disabled = true;
    await signIn("bob");
    expect([form.valueOf(name), form.valueOf("csrf")]).toEqual(["", "the site's"]);
  });

  test("half a date, which has no value and fires no event, is emptied too", async () => {
    const form = await addForm();
    halfType(form.input("notes"));
    await signIn("bob");
    expect(form.input("notes").validity.badInput).toBe(false);
  });

  test("a form whose AI help never started is emptied too", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    server.refuse("forms", "unavailable");
    const form = await addForm();
    form.type("notes", "Ann's notes");
    await signIn("bob");
    expect(form.valueOf("notes")).toBe("");
  });

  test("the earlier one's dock goes, and their socket closes", async () => {
    await launchedForm();
    await signIn("bob");
    expect(dock()).toBeNull();
    expect(server.sockets.map(({ readyState }) => readyState)).toEqual([3, 1]);
  });

  test("the earlier one's agent is stopped under their own token", async () => {
    await launchedForm();
    await signIn("bob");
    const stops = server.requests.filter(({ path }) => path.endsWith("/stop"));
    expect(stops.map((stop) => stop.token)).toEqual([tokenFor("ann")]);
  });

  test("a Stop that failed waits for its own user, and is never sent as the new one", async () => {
    await launchedForm();
    server.refuse("stop", "unavailable");
    await signIn("bob");
    server.mend("stop");
    await pass(60_000);
    expect(server.session.phase).toBe("active");
    await signIn("ann");
    expect(server.session.phase).toBe("stopped");
  });

  test("they get a session of their own", async () => {
    const form = await launchedForm();
    await signIn("bob");
    await press(form.slot, "AI help");
    expect(server.sessions.map(({ identity }) => identity.profile)).toEqual(["ann", "bob"]);
  });

  test("the earlier one gets their draft back on return", async () => {
    const form = await addForm();
    form.type("notes", "Ann's notes");
    await signIn("bob");
    await signIn("ann");
    expect(form.valueOf("notes")).toBe("Ann's notes");
  });

  test.each([
    ["the socket's token runs out", () => server.dropSockets(TOKEN_EXPIRED)],
    ["the tab comes back into view", () => document.dispatchEvent(new Event("visibilitychange"))],
    ["its window gets the focus", () => dispatchEvent(new Event("focus"))],
  ])("the page notices by itself when %s", async (_, happen) => {
    const form = await addForm();
    form.type("notes", "Ann's notes");
    token.mockResolvedValue(tokenFor("bob"));
    happen();
    await pass();
    expect(form.valueOf("notes")).toBe("");
  });

  test("a late token of the earlier user does not bring them back", async () => {
    const form = await addForm();
    token.mockReturnValueOnce(new Promise((resolve) => setTimeout(resolve, 1000, tokenFor("ann"))));
    void embedding.refresh();
    await signIn("bob");
    form.type("notes", "Bob's notes");
    await pass(1000);
    expect(form.valueOf("notes")).toBe("Bob's notes");
  });
});

describe("when the sign-in runs out", () => {
  test("the conversation and the button go", async () => {
    const form = await launchedForm();
    await signIn(null);
    expect([dock(), form.slot.textContent]).toEqual([null, ""]);
  });

  test.each([null, undefined, ""])("a token function that gives %j says so too", async (nothing) => {
    const form = await launchedForm();
    token.mockResolvedValue(nothing);
    await drawn(embedding.refresh);
    expect([dock(), form.slot.textContent, server.session.phase]).toEqual([null, "", "stopped"]);
  });

  test("the same user loses no typing, from before or meanwhile", async () => {
    const form = await addForm();
    form.type("title", "Before");
    await signIn(null);
    form.type("notes", "Meanwhile");
    await signIn("ann");
    expect([form.valueOf("title"), form.valueOf("notes")]).toEqual(["Before", "Meanwhile"]);
  });

  test("the same user keeps what is in a secret control too", async () => {
    const form = await addForm();
    form.type("code", "4711");
    await signIn(null);
    await signIn(null);
    await signIn("ann");
    await failToSayWho();
    expect(form.valueOf("code")).toBe("4711");
  });

  test("secret controls are emptied, once, if the site then cannot say who is signed in", async () => {
    const form = await addForm();
    const names = ["title", "code", "pin"];
    for (const name of names) form.type(name, "Ann's");
    await signIn(null);
    await failToSayWho();
    expect(names.map(form.valueOf)).toEqual(["Ann's", "", ""]);
    form.type("code", "Bob's");
    await failToSayWho();
    expect(form.valueOf("code")).toBe("Bob's");
  });

  test("another user sees none of that typing", async () => {
    const form = await addForm();
    form.type("title", "Before");
    await signIn(null);
    form.type("notes", "Meanwhile");
    await signIn("bob");
    expect([form.valueOf("title"), form.valueOf("notes")]).toEqual(["", ""]);
  });
});

describe("a failed start", () => {
  let warn: ReturnType<typeof vi.spyOn>;
  beforeEach(() => {
    warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    return () => warn.mockRestore();
  });

  test.each([
    ["The site is down", () => token.mockRejectedValue(new Error("The site is down"))],
    ["--allowed-origins", () => server.loseAnswers("forms")],
    ["token's `forms`", () => server.refuse("forms", "form_not_found")],
  ])("leaves a note, and names %s in the console", async (cause, spoil) => {
    spoil();
    const form = await addForm();
    expect(form.slot.textContent).toContain("AI help is not available");
    expect(warn).toHaveBeenCalledWith(expect.stringContaining(cause));
  });

  test("is mended by Try again", async () => {
    token.mockRejectedValueOnce(new Error("The site is down"));
    const form = await addForm();
    await press(form.slot, "Try again");
    expect(form.slot.textContent).toBe("AI help");
  });
});

test("a token that cannot be had later on takes nothing away", async () => {
  await launchedForm();
  token.mockRejectedValue(new Error("The site is down"));
  await drawn(embedding.refresh);
  expect(dock()).not.toBeNull();
});

test("forms that arrive together share one token", async () => {
  await drawn(() => {
    for (const scope of ["one", "two"]) embedding.add(document.createElement("form"), { formId: TASK.id, scope });
  });
  expect(token).toHaveBeenCalledOnce();
});

test("removing a form stops its agent", async () => {
  (await launchedForm()).remove();
  await pass();
  expect(server.session.phase).toBe("stopped");
});

test("a form's scope reaches the server only as a hash", async () => {
  const form = await addForm({ scope: "/orders?code=hunter2" });
  await press(form.slot, "AI help");
  expect(server.session.identity.scopeKey).toMatch(/^[0-9a-f]{64}$/);
});
