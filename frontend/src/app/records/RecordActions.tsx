// Edit and Remove on a record's row, if its form is `editable`. Outside Operate neither acts.

import { useRef, useState } from "react";
import type { DraftHandle, FormManifest, FormRecord } from "../../core";
import { useClient } from "../../react";
import { formApi } from "../server/paths";
import { Confirm } from "../ui/Confirm";
import { focusKeeper } from "../ui/ItemList";
import { Notice } from "../ui/Notice";
import { useView, whyNothingIsSent } from "../view/context";
import { detach, isOpenIn } from "./opened";
import { OPEN_IN_FORM, useOpenInForm } from "./useOpenInForm";

const NOT_REMOVED: Record<string, string> = {
  stale_revision: "Not removed: it has just been changed elsewhere. Look at it again first.",
  unavailable: "Codraft did not confirm the removal. It is safe to try again.",
};

interface Props {
  manifest: FormManifest;
  record: FormRecord;
  /** What one record is called, such as "order". */
  noun: string;
  /** What this one is called. */
  name: string;
  holdsMore?: (draft: DraftHandle) => boolean;
}

export function RecordActions({ manifest, record, noun, name, holdsMore }: Props) {
  const client = useClient();
  const isLocked = whyNothingIsSent(useView()) !== null;
  const { draft, isOpen, open, dialog } = useOpenInForm(manifest, record, holdsMore);
  const removeButton = useRef<HTMLButtonElement>(null);
  /** The version that the person saw when they pressed Remove. */
  const [removing, setRemoving] = useState<number | null>(null);
  const [error, setError] = useState("");
  if (!manifest.editable) return null;

  async function remove() {
    if (isLocked) return;
    const keepFocus = focusKeeper(removeButton.current);
    const path = `${formApi(manifest.id)}/records/${record.id}?expectedVersion=${removing}`;
    const result = await client.request("DELETE", path);
    setError(result.ok ? "" : (NOT_REMOVED[result.code] ?? result.error));
    if (!result.ok) return;
    if (isOpenIn(draft, record)) detach(draft);
    keepFocus();
  }

  const question = {
    title: `Remove this ${noun}?`,
    detail: `“${name}” leaves the list, and cannot be brought back.`,
    yes: "Remove it",
    onYes: remove,
  };
  const hiddenNoun = <span className="visually-hidden"> {noun}</span>;
  return (
    <>
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="actions">
        <button type="button" className="button small" disabled={isLocked} onClick={open}>
          Edit{hiddenNoun}
        </button>
        <button
          ref={removeButton}
          type="button"
          className="button small quiet"
          disabled={isLocked}
          onClick={() => setRemoving(record.version)}
        >
          Remove{hiddenNoun}
        </button>
        {isOpen && OPEN_IN_FORM}
      </div>
      {dialog}
      {removing !== null && <Confirm question={question} onClose={() => setRemoving(null)} />}
    </>
  );
}
