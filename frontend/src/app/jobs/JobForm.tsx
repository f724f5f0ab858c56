// Every field of a job stays in sight whatever its type, so nothing that was typed or patched is ever hidden.

import { createContext, Fragment, use } from "react";
import type { Entry, Field, Registry } from "../../core";
import {
  AssistDraftButton,
  assistedDraftDeclaration,
  useAssistedDraft,
  useDraftField,
  useDraftFields,
} from "../../react";
import { Control, type FieldProps } from "../forms/Control";
import { FormCard } from "../forms/FormCard";
import type { Form, Sending } from "../forms/form";
import type { InputProps } from "../forms/inputs";
import { builtInForm } from "../forms/schema";
import { useBridge } from "../forms/useBridge";
import { sendRecord, useForm } from "../forms/useForm";
import { isBlank, spelled } from "../forms/values";
import { useResource } from "../server/useResource";
import { useView } from "../view/context";
import { canonicalName } from "./registry";
import { ScheduleNote } from "./ScheduleNote";
import { Typeahead } from "./Typeahead";

export const JOB = builtInForm("job-create");

/** The same draft, under the form that an agent may submit. */
const WALKTHROUGH = assistedDraftDeclaration("jobs-add-job");
const RegistryContext = createContext<Registry | undefined>(undefined);
const SCOPES: Record<string, keyof Registry> = { job_capability: "capabilities", job_workflow: "workflows" };

function entriesFor(field: Field, registry: Registry | undefined): Entry[] {
  const scope = SCOPES[JOB.policyOf(field).reference ?? ""];
  return (scope && registry?.[scope]) ?? [];
}

function createJob({ values, post }: Sending, registry: Registry | undefined) {
  const resolved = { ...values };
  for (const field of JOB.fields) {
    const typed = values[field.key];
    if (typeof typed === "string") resolved[field.key] = canonicalName(typed, entriesFor(field, registry));
  }
  return sendRecord({ values: resolved, post }, "Job created.");
}

export function JobForm() {
  const registry = useResource<Registry>("/api/registry").data;
  const form = useForm(JOB, (sending) => createJob(sending, registry));
  const { draftName } = form.draft.identity;
  const walkthrough = useAssistedDraft(draftName, form.draft, { declaration: WALKTHROUGH, mode: useView().mode });
  useBridge(form, walkthrough);
  const otherHelp = <AssistDraftButton assist={walkthrough}>Help me fill this out</AssistDraftButton>;
  return (
    <RegistryContext value={registry}>
      <FormCard form={form} otherHelp={otherHelp} special={(field) => jobControl(form, field)} />
    </RegistryContext>
  );
}

function jobControl(form: Form, field: Field) {
  const props = { form, field, path: [field.key] };
  const { reference, onlyWhen } = JOB.policyOf(field);
  return (
    <Fragment key={field.key}>
      <Control
        {...props}
        wide={field.key === "job_type" || undefined}
        Input={reference ? RegistryInput : undefined}
        aside={onlyWhen && <Unused {...props} />}
      />
      {field.rules.format === "cron" && <Schedule {...props} />}
    </Fragment>
  );
}

function RegistryInput({ field, value, onChange, attributes }: InputProps) {
  return (
    <Typeahead
      input={{ ...attributes, value: spelled(value), onChange: (event) => onChange(event.target.value) }}
      entries={entriesFor(field, use(RegistryContext))}
      onPick={onChange}
    />
  );
}

function Unused({ form, field }: FieldProps) {
  const fields = useDraftFields(form.draft);
  const conditions = Object.entries(JOB.policyOf(field).onlyWhen ?? {});
  const unused = conditions.some(([key, wanted]) => !isBlank(fields[key]) && fields[key] !== wanted);
  return unused && <span className="aside">Not used by this type</span>;
}

function Schedule({ form, path }: FieldProps) {
  return <ScheduleNote cron={spelled(useDraftField(form.draft, path)[0])} />;
}
