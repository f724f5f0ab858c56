// Tasks that wait to be accepted or dismissed. Outside Operate no button acts, and no request id is made.

import { TrayIcon } from "@phosphor-icons/react";
import { useState } from "react";
import { type DraftHandle, type FormManifest, newId, type Proposal } from "../../core";
import { useClient } from "../../react";
import { pressSubmit } from "../forms/FormCard";
import { localeAndZone } from "../forms/values";
import { detach, isOpenIn } from "../records/opened";
import { OPEN_IN_FORM, useOpenInForm } from "../records/useOpenInForm";
import { formApi } from "../server/paths";
import { usePagedList } from "../server/usePagedList";
import { focusKeeper, ItemList } from "../ui/ItemList";
import { Notice } from "../ui/Notice";
import { useView, whyNothingIsSent } from "../view/context";
import { hasBatchLines } from "./sendTasks";
import { TaskSummary } from "./TaskList";

const EMPTY = { Icon: TrayIcon, text: "Not sure about a task yet? Save it as a proposal, and decide later." };

export function Proposals({ manifest }: { manifest: FormManifest }) {
  const waiting = usePagedList<Proposal>(manifest.id, "proposals", "?waiting=true");
  return (
    <ItemList heading="Proposals" empty={EMPTY} {...waiting}>
      {(proposal) => <Row manifest={manifest} proposal={proposal} />}
    </ItemList>
  );
}

function useSettle(formId: string, proposal: Proposal, draft: DraftHandle) {
  const client = useClient();
  const view = useView();
  const [error, setError] = useState("");

  async function settle(verb: "accept" | "dismiss", button: HTMLElement) {
    if (whyNothingIsSent(view)) return;
    // The person means the values that they have edited, so those are accepted, by the form's own submit.
    if (verb === "accept" && isOpenIn(draft, proposal)) return pressSubmit(formId);
    const keepFocus = focusKeeper(button);
    // A proposal is settled once, so pressing again after a lost answer is safe under any id.
    const body = { requestId: newId(), ...localeAndZone() };
    const result = await client.request<Proposal>("POST", `${formApi(formId)}/proposals/${proposal.id}/${verb}`, body);
    setError(result.ok ? "" : result.error);
    if (!result.ok || result.value.status === "failed") return;
    if (verb === "dismiss" && isOpenIn(draft, proposal)) detach(draft);
    keepFocus();
  }
  return { settle, error };
}

function Row({ manifest, proposal }: { manifest: FormManifest; proposal: Proposal }) {
  const { draft, isOpen, open, dialog } = useOpenInForm(manifest, proposal, hasBatchLines);
  const { settle, error } = useSettle(manifest.id, proposal, draft);
  const isLocked = whyNothingIsSent(useView()) !== null;

  const faults = Object.entries(proposal.errorsByField).map(([name, fault]) => {
    const field = manifest.fields.find((candidate) => candidate.name === name.split(".")[0]);
    return `${field?.label ?? name}: ${fault}`;
  });
  return (
    <>
      <TaskSummary manifest={manifest} values={proposal.values} />
      {proposal.status === "failed" && <Notice tone="warning">Not added. {faults.join(" ")}</Notice>}
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="actions">
        <button
          type="button"
          className="button small"
          disabled={isLocked}
          onClick={(event) => settle("accept", event.currentTarget)}
        >
          {proposal.status === "failed" ? "Retry" : "Accept"}
          <span className="visually-hidden"> proposal</span>
        </button>
        <button type="button" className="button small quiet" disabled={isLocked} onClick={open}>
          Edit<span className="visually-hidden"> proposal</span>
        </button>
        <button
          type="button"
          className="button small quiet"
          disabled={isLocked}
          onClick={(event) => settle("dismiss", event.currentTarget)}
        >
          Dismiss<span className="visually-hidden"> proposal</span>
        </button>
        {isOpen && OPEN_IN_FORM}
      </div>
      {dialog}
    </>
  );
}
