import { expect, test, vi } from "vitest";
import { fetchToken, SignedOut } from "./tokenUrl";

function answering(body, status = 200) {
  vi.stubGlobal("fetch", async () => new Response(body, { status }));
  return fetchToken("/codraft-token");
}

test.each(["a.b.c\n", '"a.b.c"', '{"token": "a.b.c"}'])("the token is read from %j", async (body) => {
  expect(await answering(body)).toBe("a.b.c");
});

test.each([401, 403])("%i means that nobody is signed in", async (status) => {
  await expect(answering("", status)).rejects.toBeInstanceOf(SignedOut);
});

test("any other failure signs nobody out, and names its status", async () => {
  const error = await answering("", 500).catch((thrown) => thrown);
  expect([error instanceof SignedOut, error.message]).toEqual([false, "/codraft-token gave 500."]);
});
