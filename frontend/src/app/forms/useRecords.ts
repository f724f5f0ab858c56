import type { FormRecord } from "../../core";
import { usePagedList } from "../server/usePagedList";

/** What this user has submitted, as `ItemList` takes it. */
export function useRecords(formId: string) {
  return usePagedList<FormRecord>(formId, "records");
}
