// A form's draft, its AI help, and the one path by which it is submitted, whoever asks.
//
// A request's id comes from the draft and from what is sent. So a second press, a retry after a lost answer and a retry
// after a reload are all the same request, and make one record.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { useEffect, useLayoutEffect, useMemo, useRef } from "react";
import { createStore, type DraftHandle, newId, type Refused } from "../../core";
import { refusal } from "../../core/client/http";
import { assistedDraftDeclaration, useAssistedDraft, useClient, useDraft } from "../../react";
import { useUser } from "../server/me";
import { formApi } from "../server/paths";
import { useView, whyHeld } from "../view/context";
import { afterChange, type Feedback, refused, said } from "./feedback";
import type { Form, Outcome, Send, Sending, SubmitOptions } from "./form";
import type { FormSpec } from "./schema";
import { useBridge } from "./useBridge";
import { initialValues, localeAndZone, toSubmit } from "./values";

const DRAFT_NAME = "form";

/** The draft alone, for another widget of the same view. */
export function useFormDraft(spec: FormSpec, options?: Parameters<typeof useDraft>[2]): DraftHandle {
  const identity = {
    profile: useUser().user,
    workspace: "default",
    app: "dashboard",
    view: useView().id,
    widgetType: spec.id,
    widgetInstance: "main",
    draftName: DRAFT_NAME,
    scopeKey: "",
  };
  const initial = useMemo(() => initialValues(spec.fields), [spec]);
  return useDraft(identity, initial, options);
}

/** The result is stable, and causes no render. */
export function useForm(spec: FormSpec, ownSend: Send): Form {
  const client = useClient();
  const view = useView();
  const draft = useFormDraft(spec, { mode: view.mode });
  const declaration = useMemo(() => assistedDraftDeclaration(spec.id), [spec]);
  const assist = useAssistedDraft(DRAFT_NAME, draft, { declaration, mode: view.mode });
  const element = useRef<HTMLFormElement>(null);
  const latest = useRef({ view, ownSend });
  useLayoutEffect(() => {
    latest.current = { view, ownSend };
  });

  const form = useMemo((): Form => {
    const feedback = createStore<Feedback | null>(null);
    let running: Promise<Outcome> | undefined;

    async function attempt(send: Send, { through, keepsHelp }: SubmitOptions): Promise<Outcome> {
      const held = whyHeld(latest.current.view);
      const stop = held ? refusal("forbidden", held) : unfinishedDates(element.current);
      if (stop) {
        feedback.set(held ? said("info", held) : refused(stop));
        return stop;
      }
      feedback.set(null);
      if (!draft.read().extras.submission) draft.setExtra("submission", newId());
      const { fields, extras, revision } = draft.read();
      const post: Sending["post"] = (path, values) => {
        const requestId = bytesToHex(sha256(utf8ToBytes(JSON.stringify([extras.submission, path, values]))));
        return client.request("POST", `${formApi(spec.id)}/${path}`, { requestId, values, ...localeAndZone() });
      };
      const outcome = await send({ values: toSubmit(spec.fields, fields), extras, post: through?.(post) ?? post });
      if (!outcome.ok) feedback.set(afterChange(refused(outcome), fields, draft.read().fields));
      else if (await draft.clear({ ifRevision: revision, keepsHelp })) feedback.set(said("success", outcome.value));
      else feedback.set(said("success", `${outcome.value} The form has changed since, so it was not cleared.`));
      return outcome;
    }

    function submit(send = latest.current.ownSend, options = {}): Promise<Outcome> {
      running ??= attempt(send, options).finally(() => {
        running = undefined;
      });
      return running;
    }

    return { spec, draft, assist, feedback, element, submit };
  }, [client, spec, draft, assist]);

  useBridge(form, assist);
  useEffect(() => followEdits(form), [form]);
  // What was said of one mode's draft is not true of another's.
  useEffect(() => (view.mode === "preview" ? () => form.feedback.set(null) : undefined), [form, view.mode]);
  return form;
}

function followEdits({ draft, feedback }: Form) {
  let before = draft.read().fields;
  return draft.subscribe((event) => {
    const shown = feedback.get();
    const { fields } = draft.read();
    const over = event.type === "reset" || (shown?.tone !== "danger" && fields !== before);
    const edited = event.type === "edit" ? event.name : undefined;
    if (shown) feedback.set(over ? null : afterChange(shown, before, fields, edited));
    before = fields;
  });
}

/** A date input that is half typed reports no value at all, so the server would never hear of it. */
function unfinishedDates(element: HTMLFormElement | null): Refused | null {
  const unfinished = [...(element?.querySelectorAll("input") ?? [])].filter((input) => input.validity.badInput);
  if (unfinished.length === 0) return null;
  return {
    ...refusal("invalid_values", "The form was not submitted. A date is unfinished, or is not a real day."),
    errors_by_field: Object.fromEntries(unfinished.map(({ name }) => [name, "Finish this date, or clear it."])),
  };
}

/** The plain submit: one record. */
export async function sendRecord({ values, post }: Pick<Sending, "values" | "post">, done: string): Promise<Outcome> {
  const result = await post("records", values);
  return result.ok ? { ok: true, value: done } : result;
}
