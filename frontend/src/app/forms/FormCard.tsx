// A form as a widget: heading and AI help, the fields, and a footer that stays in sight. Arrange and read-only lock it.

import { type ReactNode, type SubmitEvent, useRef, useState } from "react";
import { AssistDraftButton, DraftNotice, useDraftExtra, useStore } from "../../react";
import { RECORD } from "../records/opened";
import { Confirm } from "../ui/Confirm";
import { Notice } from "../ui/Notice";
import { useView } from "../view/context";
import { ChangedFormNotice } from "./ChangedFormNotice";
import { FieldGrid } from "./FieldTree";
import { goToErrors, scrollClearOfFooter } from "./focus";
import type { Form } from "./form";
import { ErrorSummary, SectionLinks, useListedProblems } from "./Overview";
import { SecretsTypedElsewhere } from "./SecretsTypedElsewhere";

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
  const footer = useRef<HTMLDivElement>(null);

  async function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    const [focused, values] = [document.activeElement, form.draft.read().fields];
    setBusy(true);
    const outcome = await form.press();
    setBusy(false);
    // Someone who has moved on, or gone on typing, is not interrupted.
    const isWaiting = document.activeElement === focused && form.draft.read().fields === values;
    if (outcome?.ok === false && isWaiting) goToErrors(form);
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
      <form
        ref={form.element}
        noValidate
        autoComplete="off"
        onSubmit={onSubmit}
        onFocus={({ target }) => scrollClearOfFooter(target, footer.current)}
      >
        <fieldset className="lock stack" role="none" disabled={readOnly || mode === "arrange"}>
          <ErrorSummary form={form} />
          {before}
          <SectionLinks form={form} />
          <FieldGrid form={form} fields={form.manifest.fields} path={[]} />
          {after}
          <div ref={footer} className="form-footer">
            <SecretsTypedElsewhere form={form} />
            <ChangedFormNotice form={form} />
            <Outcome form={form} />
            <div className="actions">
              <button id={submitButtonId(form.manifest.id)} type="submit" className="button primary" aria-busy={busy}>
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

function Outcome({ form }: { form: Form }) {
  const feedback = useStore(form.feedback);
  const listed = useListedProblems(form).length;
  const toList = (
    <button type="button" className="button small" onClick={() => goToErrors(form)}>
      Show {listed === 1 ? "it" : "them"}
    </button>
  );
  // The footer covers the form, so it does not repeat what the list of errors says.
  const notice =
    listed > 0 ? (
      <Notice tone="danger" action={toList}>
        Not submitted. {listed === 1 ? "One problem is" : `${listed} problems are`} listed.
      </Notice>
    ) : (
      feedback && <Notice tone={feedback.tone}>{feedback.text}</Notice>
    );
  return <div aria-live="polite">{notice}</div>;
}
