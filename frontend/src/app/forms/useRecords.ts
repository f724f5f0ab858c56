import type { Records } from "../../core";
import { formApi } from "../server/paths";
import { useResource } from "../server/useResource";

/** What this user has submitted, as `ItemList` takes it. */
export function useRecords(formId: string) {
  const { data, refusal } = useResource<Records>(`${formApi(formId)}/records`, "records", formId);
  return { items: data?.records, refusal };
}
