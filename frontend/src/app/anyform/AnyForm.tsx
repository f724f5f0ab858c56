// A form that the dashboard has never seen, with the same controls, modes and submit path as the built-in ones.

import { TrayIcon } from "@phosphor-icons/react";
import { useState } from "react";
import type { FormManifest, FormView } from "../../core";
import { Details } from "../forms/Details";
import { FormCard } from "../forms/FormCard";
import { sendRecord, useForm } from "../forms/useForm";
import { useRecords } from "../forms/useRecords";
import { Link } from "../router";
import { formApi } from "../server/paths";
import { useResource } from "../server/useResource";
import { Lone } from "../shell/Lone";
import { formatMoment } from "../ui/dates";
import { Rows } from "../ui/Rows";
import { View } from "../view/View";

const EMPTY = { Icon: TrayIcon, text: "Nothing yet. What you submit is listed here." };

export function AnyForm({ formId }: { formId: string }) {
  const { data, refusal } = useResource<FormView>(formApi(formId));
  if (data) return <Loaded key={data.manifest.hash} loaded={data.manifest} />;
  if (!refusal) return null;
  return (
    <Lone title={refusal.code === "form_not_found" ? "There is no such form" : "This form did not load"}>
      <p>{refusal.error}</p>
      <p>
        <Link href="/forms">See all forms</Link>
      </p>
    </Lone>
  );
}

function Loaded({ loaded }: { loaded: FormManifest }) {
  // A reconnection loads the manifest again. While its hash is the same, the form keeps the one it has.
  const [manifest] = useState(loaded);
  const widgets = [
    { id: "form", title: "The form", columns: 8, content: <Fill manifest={manifest} /> },
    { id: "list", title: "Your submissions", columns: 4, content: <Submissions manifest={manifest} /> },
  ];
  return <View id={`form:${manifest.id}`} title={manifest.title} widgets={widgets} />;
}

function Fill({ manifest }: { manifest: FormManifest }) {
  const form = useForm(manifest, (sending) => sendRecord(sending, "Submitted."));
  const description = manifest.description && <p className="muted">{manifest.description}</p>;
  return <FormCard form={form} heading="Your draft" before={description} />;
}

function Submissions({ manifest }: { manifest: FormManifest }) {
  return (
    <Rows heading="Your submissions" empty={EMPTY} {...useRecords(manifest.id)}>
      {({ at, values }) => (
        <>
          <h3>{formatMoment(at)}</h3>
          <Details fields={manifest.fields} values={values} />
        </>
      )}
    </Rows>
  );
}
