// @vitest-environment happy-dom

import { beforeEach, expect, test, vi } from "vitest";
import { createClient } from "../client/client";
import { pass, Server } from "../testing/server";
import { deliveriesOf } from "./queue";

const MINUTE = 60_000;
let server: Server;
let queue: ReturnType<typeof deliveriesOf>;

beforeEach(async () => {
  server = new Server();
  queue = deliveriesOf(createClient());
  await pass();
});

function delivery(id, more = {}) {
  const path = `/api/dashboard/notes/${id}`;
  return { id, path, body: { id }, finalCodes: ["not_found"], failureText: "", onDone: vi.fn(), ...more };
}

const errors = () => queue.pending.get().map(({ error }) => error);

test("an accepted delivery is done, and is sent once", async () => {
  const note = delivery("a");
  await queue.add(note);
  await pass(MINUTE);
  expect([server.posted("a").length, note.onDone.mock.calls.length, errors()]).toEqual([1, 1, []]);
});

test("a final refusal is the end of a delivery", async () => {
  server.refuse("a", "not_found");
  await queue.add(delivery("a"));
  await pass(MINUTE);
  expect([server.posted("a").length, errors()]).toEqual([1, []]);
});

test.each(["unavailable", "rate_limited", "store_full", "forbidden", "invalid_request"])(
  "after %s a delivery is kept, shown, and sent again by itself",
  async (code) => {
    server.refuse("a", code);
    const note = delivery("a");
    await queue.add(note);
    expect(errors()).toEqual([`Refused as ${code}.`]);
    expect(note.onDone).not.toHaveBeenCalled();
    server.mend("a");
    await pass(1000);
    expect(errors()).toEqual([]);
  },
);

test("the wait doubles from a second up to fifteen", async () => {
  const random = vi.spyOn(Math, "random").mockReturnValue(0);
  server.refuse("a", "unavailable");
  await queue.add(delivery("a"));
  const secondsOfAttempts = [];
  for (let second = 1; second <= 45; second++) {
    const before = server.posted("a").length;
    await pass(1000);
    if (server.posted("a").length > before) secondsOfAttempts.push(second);
  }
  random.mockRestore();
  expect(secondsOfAttempts).toEqual([1, 3, 7, 15, 30, 45]);
});

test("a socket that opens again ends the wait", async () => {
  server.refuse("a", "unavailable");
  await queue.add(delivery("a"));
  server.mend("a");
  await server.dropSockets();
  await pass(250);
  expect(errors()).toEqual([]);
});

test("Try again does not repeat an attempt that is under way", async () => {
  server.hold("a");
  void queue.add(delivery("a"));
  void queue.retry();
  await pass();
  expect(server.posted("a")).toHaveLength(1);
});

test("only a sequential delivery waits for an earlier one", async () => {
  const release = server.hold("slow");
  void queue.add(delivery("slow", { sequential: true }));
  await pass();
  void queue.add(delivery("next", { sequential: true }));
  void queue.add(delivery("urgent"));
  await pass();
  await release();
  expect(server.posted("notes").map(({ id }) => id)).toEqual(["slow", "urgent", "next"]);
});

test("a delivery that has been replaced is not sent again", async () => {
  server.refuse("a", "unavailable");
  await queue.add(delivery("a", { body: { status: "applied" } }));
  server.mend("a");
  await queue.add(delivery("a", { body: { status: "undone" } }));
  await pass(MINUTE);
  expect(server.posted("a")).toEqual([{ status: "applied" }, { status: "undone" }]);
});

test("the answer to a replaced delivery does not finish its successor", async () => {
  const release = server.hold("a");
  void queue.add(delivery("a", { sequential: true }));
  await pass();
  void queue.add(delivery("a", { sequential: true, body: { status: "undone" } }));
  await release();
  expect(server.posted("a").at(-1)).toEqual({ status: "undone" });
});

test("a closed queue tries what is added once, and repeats nothing", async () => {
  server.refuse("notes", "unavailable");
  await queue.add(delivery("before"));
  queue.close();
  await queue.add(delivery("after"));
  await pass(MINUTE);
  expect(server.posted("notes")).toEqual([{ id: "before" }, { id: "after" }]);
});
