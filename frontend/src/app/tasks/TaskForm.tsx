import { useId } from "react";
import type { DraftHandle, FormManifest } from "../../core";
import { useDraftExtra } from "../../react";
import { FormCard } from "../forms/FormCard";
import { useForm } from "../forms/useForm";
import { detach, PROPOSAL, RECORD } from "../records/opened";
import { Notice } from "../ui/Notice";
import { addTasks, BATCH, saveProposals } from "./sendTasks";

export function TaskForm({ manifest }: { manifest: FormManifest }) {
  const form = useForm(manifest, addTasks);
  const [proposal] = useDraftExtra<string>(form.draft, PROPOSAL);
  const [record] = useDraftExtra(form.draft, RECORD);
  if (record) return <FormCard form={form} noun="task" />;
  if (proposal) {
    const unlink = (
      <button type="button" className="button small" onClick={() => detach(form.draft)}>
        Detach
      </button>
    );
    return <FormCard form={form} before={<Notice action={unlink}>Adding this task accepts its proposal.</Notice>} />;
  }
  const save = (
    <button type="button" className="button" onClick={() => form.press(saveProposals)}>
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
