// Reads the newest items of a paged list, in as many requests as that takes.

import type { Client, Result } from "../../core";

/** The most that the server gives in one page. */
const PAGE_ITEMS = 1000;

export type ListName = "records" | "proposals";
type Page<T> = Record<ListName, T[]> & { next: string | null; total: number; incomplete?: boolean };

/** `items` are the newest of `total`, oldest first. With `incomplete`, the server has lost some. */
export interface Newest<T> {
  items: T[];
  total: number;
  incomplete?: boolean;
}

/** `path` may have a query of its own. */
export async function readNewest<T>(
  client: Pick<Client, "request">,
  path: string,
  list: ListName,
  count: number,
): Promise<Result<Newest<T>>> {
  let items: T[] = [];
  let before: string | null = null;
  while (true) {
    const limit = String(Math.min(count - items.length, PAGE_ITEMS));
    const query: URLSearchParams = new URLSearchParams(before === null ? { limit } : { limit, before });
    const page: Result<Page<T>> = await client.request("GET", `${path}${path.includes("?") ? "&" : "?"}${query}`);
    if (!page.ok) return page;
    items = [...page.value[list], ...items];
    before = page.value.next;
    const { total, incomplete } = page.value;
    if (before === null || items.length >= count) return { ok: true, value: { items, total, incomplete } };
  }
}
