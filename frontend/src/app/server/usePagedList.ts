// The newest of a user's records or proposals on one form, kept current, as `ItemList` takes them.

import { useMemo } from "react";
import type { Client } from "../../core";
import { FIRST_ITEMS, MORE_ITEMS } from "../ui/ItemList";
import { type ListName, readNewest } from "./pages";
import { formApi } from "./paths";
import { useResource } from "./useResource";

export function usePagedList<T>(formId: string, list: ListName, query = "") {
  const path = `${formApi(formId)}/${list}${query}`;
  // The count is no part of the path, so the items that are shown stay while more are read.
  const reader = useMemo(() => {
    let count = FIRST_ITEMS;
    return {
      read: (client: Client) => readNewest<T>(client, path, list, count),
      wantAtLeast(wanted: number) {
        count = Math.max(count, wanted);
      },
    };
  }, [path, list]);
  const { data, refusal, reload } = useResource(path, list, formId, undefined, reader.read);

  function showMore() {
    reader.wantAtLeast((data?.items.length ?? 0) + MORE_ITEMS);
    reload();
  }
  return { items: data?.items, refusal, isIncomplete: data?.incomplete, paging: { total: data?.total ?? 0, showMore } };
}
