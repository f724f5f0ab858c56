// The first version stored `never` fields and passwords with the rest of a draft. Opening a draft takes them out, but
// some drafts are never opened again, and some are other users'. So each browser's drafts are all gone through once.

import { type Client, type FormView, indexedDbRepository } from "../../core";
import { purged } from "../../core/hosts/stored/edits";
import { storedDraftKeys } from "../../core/hosts/stored/repository";
import { formApi } from "../server/paths";
import { recall, remember } from "../ui/preferences";

const DONE = "drafts-purged";

/** A draft's key ends in its `identityKey`, whose fifth part is the form's id in the dashboard. */
function formIdOf(key: string): string {
  return JSON.parse(key.slice(key.indexOf("[")))[4];
}

/** Never rejects. What fails is tried again at the next load. */
export async function purgeStoredSecrets(client: Client): Promise<void> {
  if (recall(DONE)) return;
  try {
    const repository = indexedDbRepository();
    for (const [formId, keys] of Map.groupBy(await storedDraftKeys(), formIdOf)) {
      const form = await client.request<FormView>("GET", formApi(formId));
      // Without its form, nothing says which of a draft's fields are secret.
      if (!form.ok && form.code === "form_not_found") continue;
      if (!form.ok) return;
      for (const key of keys) await repository.swap(key, (stored) => purged(form.value.manifest, stored));
    }
    remember(DONE, true);
  } catch {
    // Storage is denied, which `DraftNotice` tells the person.
  }
}
