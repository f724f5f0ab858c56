// An operator's form, with the same controls, modes and submit path as the built-in ones.

import { TrayIcon } from "@phosphor-icons/react";
import type { FormManifest } from "../../core";
import { Details } from "../forms/Details";
import { FormCard } from "../forms/FormCard";
import { sendRecord, useForm } from "../forms/useForm";
import { useRecords } from "../forms/useRecords";
import { RecordActions } from "../records/RecordActions";
import { formatMoment } from "../ui/dates";
import { ItemList } from "../ui/ItemList";
import { View } from "../view/View";

const EMPTY = { Icon: TrayIcon, text: "Nothing yet. What you submit is listed here." };

export function AnyForm({ manifest }: { manifest: FormManifest }) {
  const widgets = [
    { id: "form", title: "The form", columns: 8, content: <Draft manifest={manifest} /> },
    { id: "list", title: "Your submissions", columns: 4, content: <Submissions manifest={manifest} /> },
  ];
  return <View id={`form:${manifest.id}`} title={manifest.title} widgets={widgets} />;
}

function Draft({ manifest }: { manifest: FormManifest }) {
  const form = useForm(manifest, (sending) => sendRecord(sending, "Submitted."));
  const description = manifest.description && <p className="muted">{manifest.description}</p>;
  return <FormCard form={form} heading="Your draft" before={description} />;
}

function Submissions({ manifest }: { manifest: FormManifest }) {
  return (
    <ItemList heading="Your submissions" empty={EMPTY} {...useRecords(manifest.id)}>
      {(record) => (
        <>
          <h3>{formatMoment(record.at)}</h3>
          <Details fields={manifest.fields} values={record.values} />
          <RecordActions manifest={manifest} record={record} noun="submission" name={formatMoment(record.at)} />
        </>
      )}
    </ItemList>
  );
}
