// A form as a widget: heading and AI help, the fields, and a footer that stays in sight. Arrange and read-only lock it.

import { type MouseEvent, type ReactNode, type SubmitEvent, useState } from "react";
import { AssistDraftButton, DraftNotice, useDraftExtra, useStore } from "../../react";
import { RECORD } from "../records/opened";
import { Confirm } from "../ui/Confirm";
import { Notice } from "../ui/Notice";
import { useView } from "../view/context";
import { FieldGrid } from "./FieldTree";
import type { Form } from "./form";

interface Props {
  form: Form;
  /** The form's own title by default. */
  heading?: string;
  /** What one record is called, for the heading while one is being changed. */
  noun?: string;
  before?: ReactNode;
  after?: ReactNode;
  /** Go beside the submit button. */
  actions?: ReactNode;
  /** Goes beside AI help. */
  otherHelp?: ReactNode;
}

const CLEAR = {
  title: "Clear this form?",
  detail: "What is typed here is removed, and its AI help ends.",
  yes: "Clear it",
};
const DISCARD = {
  title: "Discard your changes?",
  detail: "What was saved stays as it is, and the form is emptied.",
  yes: "Discard them",
};

export function FormCard({
  form,
  heading = form.manifest.title,
  noun = "submission",
  before,
  after,
  actions,
  otherHelp,
}: Props) {
  const [record] = useDraftExtra(form.draft, RECORD);
  const { mode, readOnly } = useView();
  const [busy, setBusy] = useState(false);
  const [clearing, setClearing] = useState(false);

  async function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    setBusy(true);
    const outcome = await form.submit();
    setBusy(false);
    if (!outcome.ok) focusFirstError(form);
  }

  const question = {
    ...(record ? DISCARD : CLEAR),
    onYes: () => void form.draft.clear(),
  };
  return (
    <div className="stack">
      <div className="widget-header">
        <h2>{record ? `Edit ${noun}` : heading}</h2>
        {otherHelp}
        <AssistDraftButton assist={form.assist} />
      </div>
      <DraftNotice draft={form.draft} />
      <form ref={form.element} noValidate autoComplete="off" onSubmit={onSubmit}>
        <fieldset className="lock stack" role="none" disabled={readOnly || mode === "arrange"}>
          {before}
          <FieldGrid form={form} fields={form.manifest.fields} path={[]} />
          {after}
          <div className="form-footer">
            <Outcome form={form} />
            <div className="actions">
              <button
                id={submitButtonId(form.manifest.id)}
                type="submit"
                className="button primary"
                aria-busy={busy}
                onClick={ignoreSecondClick}
              >
                {record ? "Save changes" : form.manifest.submitLabel}
              </button>
              {actions}
              <button type="button" className="button quiet" onClick={() => setClearing(true)}>
                {record ? "Discard changes" : "Clear"}
              </button>
            </div>
          </div>
        </fieldset>
      </form>
      {clearing && <Confirm question={question} onClose={() => setClearing(false)} />}
    </div>
  );
}

function submitButtonId(formId: string): string {
  return `submit:${encodeURIComponent(formId)}`;
}

/** For another widget of the view. The focus goes to the button, beside which the outcome shows. */
export function pressSubmit(formId: string): void {
  const button = document.getElementById(submitButtonId(formId));
  button?.focus();
  button?.click();
}

/** The second click of a double click would submit the form that the first has emptied. */
function ignoreSecondClick(event: MouseEvent) {
  if (event.detail > 1) event.preventDefault();
}

function Outcome({ form }: { form: Form }) {
  const feedback = useStore(form.feedback);
  return <div aria-live="polite">{feedback && <Notice tone={feedback.tone}>{feedback.text}</Notice>}</div>;
}

/** Only if the focus is still where the press left it: someone who has gone on typing is not interrupted. */
function focusFirstError({ element }: Form) {
  if (!document.activeElement?.matches("[type=submit]")) return;
  element.current?.querySelector<HTMLElement>("[aria-invalid], [data-invalid]")?.focus();
}
