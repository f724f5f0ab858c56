// The job form has two kinds of AI help on one draft: the usual one, and a walkthrough that may end in a submit.

import type { FormManifest } from "../../core";
import { AssistDraftButton, assistedDraftDeclaration, useAssistedDraft } from "../../react";
import { FormCard } from "../forms/FormCard";
import { useBridge } from "../forms/useBridge";
import { sendRecord, useForm } from "../forms/useForm";
import { useView } from "../view/context";

/** The same fields, in a form that an agent may submit. */
const WALKTHROUGH = assistedDraftDeclaration("jobs-add-job");

export function JobForm({ manifest }: { manifest: FormManifest }) {
  const form = useForm(manifest, (sending) => sendRecord(sending, "Job created."));
  const { draftName } = form.draft.identity;
  const walkthrough = useAssistedDraft(draftName, form.draft, { declaration: WALKTHROUGH, mode: useView().mode });
  useBridge(form, walkthrough);
  const otherHelp = <AssistDraftButton assist={walkthrough}>Help me fill this out</AssistDraftButton>;
  return <FormCard form={form} noun="job" otherHelp={otherHelp} />;
}
