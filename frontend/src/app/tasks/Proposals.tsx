// Tasks that wait to be accepted or dismissed. Outside Operate no button acts, and no request id is made.

import { TrayIcon } from "@phosphor-icons/react";
import { useState } from "react";
import { type FormManifest, newId, type Proposal, type Proposals as ProposalList } from "../../core";
import { untickedOf } from "../../core/session/unticked";
import { useClient } from "../../react";
import { useFormDraft } from "../forms/useForm";
import { isBlank, isTouched, localeAndZone } from "../forms/values";
import { formApi } from "../server/paths";
import { useResource } from "../server/useResource";
import { Confirm, type Question } from "../ui/Confirm";
import { ItemList } from "../ui/ItemList";
import { Notice } from "../ui/Notice";
import { useView, whyNothingIsSent } from "../view/context";
import { BATCH, PROPOSAL } from "./sendTasks";
import { TaskSummary } from "./TaskList";

const EMPTY = { Icon: TrayIcon, text: "Not sure about a task yet? Save it as a proposal, and decide later." };

export function Proposals({ manifest }: { manifest: FormManifest }) {
  const { data, refusal } = useResource<ProposalList>(`${formApi(manifest.id)}/proposals`, "proposals", manifest.id);
  const waiting = data?.proposals.filter(({ status }) => status === "open" || status === "failed");
  return (
    <ItemList heading="Proposals" empty={EMPTY} items={waiting} refusal={refusal}>
      {(proposal) => <Row manifest={manifest} proposal={proposal} />}
    </ItemList>
  );
}

function useSettle(formId: string, proposal: Proposal) {
  const client = useClient();
  const view = useView();
  const [error, setError] = useState("");

  async function settle(verb: "accept" | "dismiss", button: HTMLElement) {
    if (whyNothingIsSent(view)) return;
    const heading = button.closest("section")?.querySelector("h2");
    // A proposal is settled once, so pressing again after a lost answer is safe under any id.
    const body = { requestId: newId(), ...localeAndZone() };
    const result = await client.request<Proposal>("POST", `${formApi(formId)}/proposals/${proposal.id}/${verb}`, body);
    setError(result.ok ? "" : result.error);
    // The row is about to go, and the focus would go with it.
    const focusHere = [button, document.body].includes(document.activeElement as HTMLElement);
    if (result.ok && result.value.status !== "failed" && focusHere) heading?.focus();
  }
  return { settle, error };
}

function Row({ manifest, proposal }: { manifest: FormManifest; proposal: Proposal }) {
  const { settle, error } = useSettle(manifest.id, proposal);
  const isLocked = whyNothingIsSent(useView()) !== null;
  const draft = useFormDraft(manifest);
  const [question, setQuestion] = useState<Question | null>(null);

  function openInForm() {
    void draft.reset(proposal.values, { extras: { [PROPOSAL]: proposal.id } });
    untickedOf(draft).restoreFor(proposal.id);
    document.getElementById(manifest.fields[0]?.uiId ?? "")?.focus();
  }

  function edit() {
    const typed = manifest.fields.some((field) => isTouched(field, draft.get(field.key)));
    if (!typed && isBlank(draft.read().extras[BATCH])) return openInForm();
    const detail = "The form holds a draft. Opening this proposal removes it.";
    setQuestion({ title: "Replace your draft?", detail, yes: "Replace it", onYes: openInForm });
  }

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
        <button type="button" className="button small quiet" disabled={isLocked} onClick={edit}>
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
      </div>
      {question && <Confirm question={question} onClose={() => setQuestion(null)} />}
    </>
  );
}
