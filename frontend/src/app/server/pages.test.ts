import { expect, test } from "vitest";
import type { Client } from "../../core";
import { readNewest } from "./pages";

function listOf(total: number) {
  const asked: string[] = [];
  const request = async (_: string, path: string) => {
    asked.push(path);
    const query = new URL(path, "http://localhost").searchParams;
    const end = Number(query.get("before") ?? total);
    const start = Math.max(0, end - Number(query.get("limit")));
    const proposals = Array.from({ length: end - start }, (_, index) => start + index);
    return { ok: true, value: { proposals, next: start > 0 ? String(start) : null, total } };
  };
  return { asked, client: { request } as Pick<Client, "request"> };
}

test("more than one page holds is read in several, and no further than was wanted", async () => {
  const { asked, client } = listOf(5000);
  const result = await readNewest<number>(client, "/list?waiting=true", "proposals", 1010);
  expect(asked).toEqual(["/list?waiting=true&limit=1000", "/list?waiting=true&limit=10&before=4000"]);
  const items = Array.from({ length: 1010 }, (_, index) => 3990 + index);
  expect(result).toEqual({ ok: true, value: { items, total: 5000 } });
});

test("a short list takes one request", async () => {
  const { asked, client } = listOf(2);
  expect(await readNewest(client, "/list", "proposals", 10)).toEqual({ ok: true, value: { items: [0, 1], total: 2 } });
  expect(asked).toEqual(["/list?limit=10"]);
});
