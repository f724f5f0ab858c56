import { useId } from "react";
import type { DraftHandle, FormManifest } from "../../core";
import { useDraftExtra } from "../../react";
import { FormCard } from "../forms/FormCard";
import { useForm } from "../forms/useForm";
import { Notice } from "../ui/Notice";
import { addTasks, BATCH, PROPOSAL, saveProposals } from "./sendTasks";

export function TaskForm({ manifest }: { manifest: FormManifest }) {
  const form = useForm(manifest, addTasks);
  const [proposal, setProposal] = useDraftExtra<string>(form.draft, PROPOSAL);
  if (proposal) {
    const detach = (
      <button type="button" className="button small" onClick={() => setProposal(undefined)}>
        Detach
      </button>
    );
    return <FormCard form={form} before={<Notice action={detach}>Adding this task accepts its proposal.</Notice>} />;
  }
  const save = (
    <button type="button" className="button" onClick={() => form.submit(saveProposals)}>
      Save as proposal
    </button>
  );
  return <FormCard form={form} after={<BatchLines draft={form.draft} />} actions={save} />;
}

function BatchLines({ draft }: { draft: DraftHandle }) {
  const [lines = "", setLines] = useDraftExtra<string>(draft, BATCH);
  const id = useId();
  return (
    <div className="field batch">
      <div className="field-label">
        <label htmlFor={id}>Batch lines</label>
      </div>
      <textarea
        id={id}
        className="control"
        aria-describedby={`${id}-hint`}
        value={lines}
        onChange={(event) => setLines(event.target.value)}
      />
      <p id={`${id}-hint`} className="hint">
        Each line is the title of one more task, with the details above. No agent sees or changes these.
      </p>
    </div>
  );
}
