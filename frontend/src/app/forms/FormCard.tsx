// A form as a widget: heading and AI help, the fields, and a footer that stays in sight. Arrange and read-only lock it.

import { type MouseEvent, type ReactNode, type SubmitEvent, useState } from "react";
import { AssistDraftButton, DraftNotice, useStore } from "../../react";
import { Confirm } from "../ui/Confirm";
import { Notice } from "../ui/Notice";
import { useView } from "../view/context";
import { FieldGrid } from "./FieldTree";
import type { Form } from "./form";

interface Props {
  form: Form;
  /** The form's own title by default. */
  heading?: string;
  before?: ReactNode;
  after?: ReactNode;
  /** Go beside the submit button. */
  actions?: ReactNode;
  /** Goes beside AI help. */
  otherHelp?: ReactNode;
}

export function FormCard({ form, heading = form.manifest.title, before, after, actions, otherHelp }: Props) {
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
    title: "Clear this form?",
    detail: "What is typed here is removed, and its AI help ends.",
    yes: "Clear it",
    onYes: () => void form.draft.clear(),
  };
  return (
    <div className="stack">
      <div className="widget-header">
        <h2>{heading}</h2>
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
              <button type="submit" className="button primary" aria-busy={busy} onClick={ignoreSecondClick}>
                {form.manifest.submitLabel}
              </button>
              {actions}
              <button type="button" className="button quiet" onClick={() => setClearing(true)}>
                Clear
              </button>
            </div>
          </div>
        </fieldset>
      </form>
      {clearing && <Confirm question={question} onClose={() => setClearing(false)} />}
    </div>
  );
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
