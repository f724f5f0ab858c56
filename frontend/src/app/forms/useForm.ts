// A form's draft, its AI help, and the one path by which it is submitted, whoever asks.
//
// A request's id comes from the draft and from what is sent. So a second press, a retry after a lost answer and a retry
// after a reload are all the same request, and make one record.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { useEffect, useLayoutEffect, useMemo, useRef } from "react";
import {
  createStore,
  type DraftHandle,
  type Fields,
  type FormManifest,
  newId,
  type Refused,
  type Result,
} from "../../core";
import { refusal } from "../../core/client/http";
import { assistedDraftDeclaration, useAssistedDraft, useClient, useDraft } from "../../react";
import { mayLackSecrets, type OpenedRecord, openedRecord, RECORD, restoreSecrets } from "../records/opened";
import { saveChanges } from "../records/saveChanges";
import { useRestoredSecrets } from "../records/useRestoredSecrets";
import { useUser } from "../server/me";
import { formApi } from "../server/paths";
import { useView, whyNothingIsSent } from "../view/context";
import { withoutLeftOut } from "./applying";
import { afterChange, type Feedback, message, refused } from "./feedback";
import type { Form, Outcome, Send, Sending, SubmitOptions } from "./form";
import { referenceSearch, resolveAliases } from "./references";
import { RepeatedPress } from "./repeatedPress";
import { unfinishedDates, withOtherErrors } from "./unfinishedDates";
import { useBridge } from "./useBridge";
import { initialValues, localeAndZone, toSubmit } from "./values";

const DRAFT_NAME = "form";

/** The draft alone, for another widget of the same view. */
export function useFormDraft(manifest: FormManifest, options?: Parameters<typeof useDraft>[2]): DraftHandle {
  const identity = {
    profile: useUser().user,
    workspace: "default",
    app: "dashboard",
    view: useView().id,
    widgetType: manifest.id,
    widgetInstance: "main",
    draftName: DRAFT_NAME,
    scopeKey: "",
  };
  const initial = useMemo(() => initialValues(manifest.fields), [manifest]);
  return useDraft(identity, initial, { ...options, manifest });
}

/** Opens a form. `ownSend` is what its submit button does. The result is stable, and causes no render. */
export function useForm(manifest: FormManifest, ownSend: Send): Form {
  const client = useClient();
  const view = useView();
  const draft = useFormDraft(manifest, { mode: view.mode });
  const declaration = useMemo(() => assistedDraftDeclaration(manifest.id), [manifest]);
  const assist = useAssistedDraft(DRAFT_NAME, draft, { declaration, mode: view.mode });
  const element = useRef<HTMLFormElement>(null);
  const latest = useRef({ view, ownSend });
  useLayoutEffect(() => {
    latest.current = { view, ownSend };
  });

  const form = useMemo((): Form => {
    const feedback = createStore<Feedback | null>(null);
    const searchReferences = referenceSearch(client, manifest.id);
    const isOperating = () => latest.current.view.mode === "operate";
    const repeatedPress = new RepeatedPress();
    let running: Promise<Outcome> | undefined;

    /** The extra `submission` is the random id that is saved with the draft. */
    async function postValues<T>(extras: Fields, path: string, typed: Fields): Promise<Result<T>> {
      const resolved = await resolveAliases(manifest.fields, typed, searchReferences);
      if (!resolved.ok) return resolved;
      const values = resolved.value;
      const requestId = bytesToHex(sha256(utf8ToBytes(JSON.stringify([extras.submission, path, values]))));
      const change = extras[RECORD] as OpenedRecord | undefined;
      const body = { ...(change ? { expectedVersion: change.version } : { requestId }), values, ...localeAndZone() };
      const url = `${formApi(manifest.id)}/${path}`;
      const result = await client.request<T & { id: string }>(change ? "PUT" : "POST", url, body);
      if (result.ok) assist.assistant.unticked.keepFor(result.value.id);
      return result;
    }

    /** In place of `postValues`. A proposal is not checked until it is accepted, so it has no other errors. */
    async function refuseValues(unfinished: Refused, path: string, typed: Fields): Promise<Refused> {
      if (path === "proposals") return unfinished;
      const resolved = await resolveAliases(manifest.fields, typed, searchReferences);
      return resolved.ok ? withOtherErrors(unfinished, client, manifest.id, resolved.value) : unfinished;
    }

    async function attempt(send: Send, { wrapPost, keepsHelp }: SubmitOptions): Promise<Outcome> {
      const unread = mayLackSecrets(draft) && (await restoreSecrets(client, manifest, draft, isOperating));
      if (unread) {
        feedback.set(refused(unread));
        return unread;
      }
      const whyNot = whyNothingIsSent(latest.current.view);
      if (whyNot) {
        feedback.set(message("info", whyNot));
        return refusal("forbidden", whyNot);
      }
      const unfinished = unfinishedDates(element.current);
      feedback.set(null);
      if (!draft.read().extras.submission) draft.setExtra("submission", newId());
      const sent = draft.read();
      const { fields, extras, revision, epoch } = sent;
      const post: Sending["post"] = (path, values) =>
        unfinished ? refuseValues(unfinished, path, values) : postValues(extras, path, values);
      const tidying: ((draft: DraftHandle) => void)[] = [];
      const sending: Sending = {
        values: toSubmit(manifest.fields, withoutLeftOut(manifest, fields)),
        extras,
        post: wrapPost?.(post) ?? post,
        ifDraftStays: (tidy) => void tidying.push(tidy),
      };
      const outcome = await (openedRecord(draft) ? saveChanges(client, manifest.id, sending) : send(sending));
      // Half a date that was typed meanwhile is no change of the draft's, but it is the person's typing.
      const mayClear = outcome.ok && !unfinishedDates(element.current);
      const cleared = mayClear && (await draft.clear({ ifRevision: revision, keepsHelp }));
      if (!cleared && draft.read().epoch === epoch) for (const tidy of tidying) tidy(draft);
      if (!outcome.ok) {
        // What this id made has been removed since, so the next press must be a new request.
        if (outcome.code === "id_conflict") draft.setExtra("submission", undefined);
        feedback.set(afterChange(manifest, refused(outcome), sent, draft.read()));
        return outcome;
      }
      if (cleared) repeatedPress.noteEmptied(draft.read().revision, performance.now());
      const note = cleared ? "" : " The form has changed since, so it was not cleared.";
      feedback.set(message("success", outcome.value + note));
      return outcome;
    }

    function submit(send = latest.current.ownSend, options = {}): Promise<Outcome> {
      running ??= attempt(send, options).finally(() => {
        running = undefined;
      });
      return running;
    }

    async function press(send?: Send): Promise<Outcome | undefined> {
      return repeatedPress.ignores(send, draft.read().revision, performance.now()) ? undefined : submit(send);
    }

    return { manifest, draft, assist, feedback, element, searchReferences, submit, press };
  }, [client, manifest, draft, assist]);

  useBridge(form, assist);
  useEffect(() => followEdits(form), [form]);
  useRestoredSecrets(manifest, draft);
  // Feedback on Preview's copy of the draft goes when that copy does.
  useEffect(() => (view.mode === "preview" ? () => form.feedback.set(null) : undefined), [form, view.mode]);
  return form;
}

/** Takes feedback away as the draft changes. */
function followEdits({ manifest, draft, feedback }: Form) {
  let before = draft.read();
  return draft.subscribe((event) => {
    const shown = feedback.get();
    const after = draft.read();
    const isOutdated = event.type === "reset" || (shown?.tone !== "danger" && after.fields !== before.fields);
    const edited = event.type === "edit" ? event.name : undefined;
    if (shown) feedback.set(isOutdated ? null : afterChange(manifest, shown, before, after, edited));
    before = after;
  });
}

/** The plain submit: one record. */
export async function sendRecord({ values, post }: Pick<Sending, "values" | "post">, done: string): Promise<Outcome> {
  const result = await post("records", values);
  return result.ok ? { ok: true, value: done } : result;
}
