// Tasks that wait for a yes or a no. Outside Operate nothing here acts, and no request id is made.

import { TrayIcon } from "@phosphor-icons/react";
import { useState } from "react";
import { newId, type Proposal, type Proposals as ProposalList } from "../../core";
import { useClient } from "../../react";
import { useFormDraft } from "../forms/useForm";
import { isBlank, isTouched, localeAndZone } from "../forms/values";
import { formApi } from "../server/paths";
import { useResource } from "../server/useResource";
import { Confirm, type Question } from "../ui/Confirm";
import { Notice } from "../ui/Notice";
import { Rows } from "../ui/Rows";
import { useView, whyHeld } from "../view/context";
import { TaskSummary } from "./TaskList";
import { BATCH, PROPOSAL, TASK } from "./task";

const PATH = `${formApi(TASK.id)}/proposals`;
const EMPTY = { Icon: TrayIcon, text: "Not sure about a task yet? Save it as a proposal, and decide later." };

export function Proposals() {
  const { data, refusal } = useResource<ProposalList>(PATH, "proposals", TASK.id);
  const waiting = data?.proposals.filter(({ status }) => status === "open" || status === "failed");
  return (
    <Rows heading="Proposals" empty={EMPTY} items={waiting} refusal={refusal}>
      {(proposal) => <Row proposal={proposal} />}
    </Rows>
  );
}

function useSettle(proposal: Proposal) {
  const client = useClient();
  const view = useView();
  const [error, setError] = useState("");

  async function settle(verb: "accept" | "dismiss", button: HTMLElement) {
    if (whyHeld(view)) return;
    const heading = button.closest("section")?.querySelector("h2");
    // A proposal is settled once, so pressing again after a lost answer is safe under any id.
    const body = { requestId: newId(), ...localeAndZone() };
    const result = await client.request<Proposal>("POST", `${PATH}/${proposal.id}/${verb}`, body);
    setError(result.ok ? "" : result.error);
    // The row is about to go, and the focus would go with it.
    const focusHere = [button, document.body].includes(document.activeElement as HTMLElement);
    if (result.ok && result.value.status !== "failed" && focusHere) heading?.focus();
  }
  return { settle, error };
}

function Row({ proposal }: { proposal: Proposal }) {
  const { settle, error } = useSettle(proposal);
  const held = whyHeld(useView()) !== null;
  const draft = useFormDraft(TASK);
  const [question, ask] = useState<Question | null>(null);

  function load() {
    void draft.reset(proposal.values, { extras: { [PROPOSAL]: proposal.id } });
    document.getElementById(TASK.fields[0]?.uiId ?? "")?.focus();
  }

  function edit() {
    const typed = TASK.fields.some((field) => isTouched(field, draft.get(field.key)));
    if (!typed && isBlank(draft.read().extras[BATCH])) return load();
    const detail = "The form holds a draft. Opening this proposal removes it.";
    ask({ title: "Replace your draft?", detail, yes: "Replace it", onYes: load });
  }

  const faults = Object.entries(proposal.errorsByField).map(
    ([name, fault]) => `${TASK.fields.find((field) => field.name === name.split(".")[0])?.label ?? name}: ${fault}`,
  );
  return (
    <>
      <TaskSummary values={proposal.values} />
      {proposal.status === "failed" && <Notice tone="warning">Not added. {faults.join(" ")}</Notice>}
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="actions">
        <button
          type="button"
          className="button small"
          disabled={held}
          onClick={(event) => settle("accept", event.currentTarget)}
        >
          {proposal.status === "failed" ? "Retry" : "Accept"}
          <span className="visually-hidden"> proposal</span>
        </button>
        <button type="button" className="button small quiet" disabled={held} onClick={edit}>
          Edit<span className="visually-hidden"> proposal</span>
        </button>
        <button
          type="button"
          className="button small quiet"
          disabled={held}
          onClick={(event) => settle("dismiss", event.currentTarget)}
        >
          Dismiss<span className="visually-hidden"> proposal</span>
        </button>
      </div>
      {question && <Confirm question={question} onClose={() => ask(null)} />}
    </>
  );
}
