// How a form is sent while it holds a copy of a record. A change made elsewhere is never replaced without a warning.

import type { Client, FormRecord } from "../../core";
import type { Outcome, Sending } from "../forms/form";
import { formApi } from "../server/paths";
import { detach, type OpenedRecord, RECORD } from "./opened";

const CHANGED =
  "Not saved: this was changed elsewhere after you opened it. The list shows it as it is now. " +
  "Save again to replace that with what is here.";
const REMOVED = "Not saved: this has been removed. What is here is kept as a new draft.";

export async function saveChanges(
  client: Pick<Client, "request">,
  formId: string,
  { values, extras, post, ifDraftStays }: Sending,
): Promise<Outcome> {
  const opened = extras[RECORD] as OpenedRecord;
  const goOnFrom = ({ id, version, timeZone }: FormRecord) =>
    ifDraftStays((draft) => draft.setExtra(RECORD, { id, version, timeZone }));

  const result = await post<FormRecord>(`records/${opened.id}`, values);
  if (result.ok) {
    goOnFrom(result.value);
    return { ok: true, value: "Changes saved." };
  }
  if (result.code === "not_found") {
    ifDraftStays(detach);
    return { ...result, error: REMOVED };
  }
  if (result.code !== "stale_revision") return result;
  const current = await client.request<FormRecord>("GET", `${formApi(formId)}/records/${opened.id}`);
  if (!current.ok) return result;
  goOnFrom(current.value);
  return { ...result, error: CHANGED };
}
