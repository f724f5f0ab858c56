// @vitest-environment happy-dom

import { readFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { pass, Server, tokenFor } from "../testing/server";
import { createClient } from "./client";

const PATH = "/api/dashboard/notes";
const TOKEN_EXPIRED = 4401;
let server: Server;
let site: { user: string; tokens: string[] };

beforeEach(() => {
  server = new Server();
  site = { user: "ann", tokens: [] };
});

async function bearerClient() {
  const token = () => {
    site.tokens.push(tokenFor(site.user, site.tokens.length));
    return site.tokens.at(-1);
  };
  const client = createClient({ baseUrl: "https://codraft.test", token });
  await pass();
  return client;
}

const tokensSent = () => server.requests.map(({ token }) => token);

test("the socket and every request share one token", async () => {
  const client = await bearerClient();
  await Promise.all([client.request("GET", PATH), client.request("GET", PATH)]);
  expect(site.tokens).toHaveLength(1);
});

test("the socket carries its token as a subprotocol, and not in its address", async () => {
  await bearerClient();
  const { url, protocols } = server.sockets[0];
  expect([url, protocols]).toEqual(["wss://codraft.test/api/events", ["codraft", `bearer.${site.tokens[0]}`]]);
});

test("a request that finds its token expired is sent again with a new one", async () => {
  const client = await bearerClient();
  server.expiredTokens.add(site.tokens[0]);
  const result = await client.request("POST", PATH, {});
  expect([result.ok, tokensSent()]).toEqual([true, site.tokens]);
});

test("a request whose new token is refused too is given up", async () => {
  const client = await bearerClient();
  server.refuse("notes", "unauthorized");
  const result = await client.request("POST", PATH, {});
  expect([result.code, server.requests.length]).toEqual(["unauthorized", 2]);
});

test("a socket whose token has run out comes back at once with a new one, and is never shown as lost", async () => {
  const { connection } = await bearerClient();
  const shown = [];
  connection.subscribe(() => shown.push(connection.get()));
  await server.dropSockets(TOKEN_EXPIRED);
  expect([shown, server.sockets[1].protocols[1]]).toEqual([["connecting", "open"], `bearer.${site.tokens[1]}`]);
});

test("a socket that is over the user's share says so, blames no proxy, and seldom tries again", async () => {
  server.socketRefusal = { code: "over_share", error: "Your own share is in use." };
  const client = await bearerClient();
  const shown = [];
  client.connection.subscribe(() => shown.push(client.connection.get()));
  await pass(120_000);
  expect([client.socketRefusal.get(), client.socketFault.get()]).toEqual([server.socketRefusal, null]);
  expect([shown, server.requests, site.tokens.length]).toEqual([[], [], 1]);
  expect(server.sockets.length).toBeLessThanOrEqual(7);

  server.socketRefusal = null;
  window.dispatchEvent(new Event("focus"));
  await pass();
  expect([shown, client.socketRefusal.get(), client.settings.get()]).toEqual([["open"], null, server.settings]);
});

test("another user's token is never sent", async () => {
  const client = await bearerClient();
  server.expiredTokens.add(site.tokens[0]);
  site.user = "bob";
  const result = await client.request("POST", PATH, {});
  expect([result.error, tokensSent()]).toEqual(["Somebody else has signed in. Reload the page.", [site.tokens[0]]]);
});

test.each([
  ["throws", () => Promise.reject(new Error("Down"))],
  ["gives no JWT", () => "<html>"],
  ["gives null", () => null],
  ["never answers", () => new Promise(() => {})],
])("a request is refused, and not sent, when the site's token function %s", async (_, token) => {
  const result = createClient({ token }).request("GET", PATH);
  await pass(15_000);
  expect([(await result).error, server.requests]).toEqual(["This site could not sign you in to AI help.", []]);
});

test("a cookie client that is forbidden asks for its CSRF token afresh, once", async () => {
  server.refuse("notes", "forbidden");
  await createClient().request("POST", PATH, {});
  const sent = server.requests.filter(({ path }) => path === PATH).map(({ csrf }) => csrf);
  expect(sent).toEqual(["csrf-1", "csrf-3"]);
});

test("a network failure is the refusal `unavailable`", async () => {
  server.loseAnswers("notes");
  expect(await createClient().request("GET", PATH)).toMatchObject({ ok: false, code: "unavailable" });
});

test("a lost socket is back within five seconds of its server, however long that was away", async () => {
  const { connection } = await bearerClient();
  server.takesSockets = false;
  await server.dropSockets();
  await pass(600_000);
  expect(connection.get()).toBe("lost");
  server.takesSockets = true;
  await pass(5000);
  expect(connection.get()).toBe("open");
});

test("a closed client opens no other socket", async () => {
  (await bearerClient()).close();
  await pass(60_000);
  expect(server.sockets).toHaveLength(1);
});

test("a cookie client whose cookie has become another user's closes its socket, and sends nothing more", async () => {
  const client = createClient();
  await client.me();
  server.cookieUser = "bob";
  expect((await client.request("POST", PATH, {})).code).toBe("user_changed");
  const sent = server.requests.length;
  await client.request("POST", PATH, {});
  await pass(60_000);
  expect([server.requests.length, server.sockets.map(({ readyState }) => readyState)]).toEqual([sent, [3]]);
});

test("a cookie client's socket names its user when it comes back", async () => {
  server.cookieUser = "Zoë (HR)";
  await createClient().me();
  await server.dropSockets();
  await pass(1000);
  expect(server.sockets[1].protocols).toEqual(["codraft", "user.Zo%C3%AB%20%28HR%29"]);
});

test("a socket counts as blocked while requests go through, and not while the whole server is away", async () => {
  server.takesSockets = false;
  const { socketFault } = createClient();
  await pass(2000);
  expect(socketFault.get()).toBe("unknown");
  server.loseAnswers("me");
  await pass(10_000);
  expect(socketFault.get()).toBe(null);
  server.mend("me");
  await pass(20_000);
  expect(socketFault.get()).toBe("unknown");
  server.takesSockets = true;
  await pass(5000);
  expect(socketFault.get()).toBe(null);
});

test("a proxy is named on the server's word, and stays named when another dashboard is asked", async () => {
  Object.assign(server, { takesSockets: false, dropsUpgrades: true });
  const { socketFault } = createClient();
  const seen = [];
  socketFault.subscribe(() => seen.push(socketFault.get()));
  await pass(2000);
  server.dropsUpgrades = false;
  await pass(20_000);
  server.takesSockets = true;
  await pass(5000);
  expect(seen).toEqual(["proxy", null]);
});

test("a token that is refused is no fault of the socket", async () => {
  Object.assign(server, { takesSockets: false, dropsUpgrades: true });
  server.refuse("me", "unauthorized");
  const { socketFault } = createClient();
  await pass(20_000);
  expect(socketFault.get()).toBe(null);
});

test("a policy is named only if it is enforced, and against this socket", async () => {
  server.takesSockets = false;
  const { socketFault } = createClient({ baseUrl: "https://example.com/codraft/" });
  const report = (blockedURI, disposition) =>
    document.dispatchEvent(Object.assign(new Event("securitypolicyviolation"), { blockedURI, disposition }));
  await pass();
  report("wss://example.com/chat", "enforce");
  report("wss://example.com/codraft/api/events", "report");
  expect(socketFault.get()).toBe(null);
  report("wss://example.com/codraft/api/events", "enforce");
  await pass(20_000);
  expect(socketFault.get()).toBe("policy");
});

test("with no socket, the tab's own write says that its lists are out of date", async () => {
  const client = await bearerClient();
  const heard = [];
  client.onChanged("records", (formId) => heard.push(formId));
  await client.request("POST", PATH, {});
  expect(heard).toEqual([]);
  client.connection.set("connecting");
  await client.request("GET", PATH);
  await client.request("POST", PATH, {});
  expect(heard).toEqual([null]);
});

test("a person is not told to try again with the same id, as the server tells a script", async () => {
  const client = await bearerClient();
  const python = readFileSync("../contracts/codraft_contracts/refusals.py", "utf8");
  const [, error] = /^UNAVAILABLE = Refusal\("unavailable", "(.*)"\)$/m.exec(python) ?? [];
  server.refuse("notes", "unavailable", error);
  expect((await client.request("POST", PATH, {})).error).toBe("Codraft could not confirm this in time.");
});
