// A row's Edit button: it puts a copy of the row's record or proposal in the view's form.

import { useEffect, useState, useSyncExternalStore } from "react";
import type { DraftHandle, FormManifest } from "../../core";
import { halfTypedIn } from "../../core/hosts/controls";
import { untickedOf } from "../../core/session/unticked";
import { useFormDraft } from "../forms/useForm";
import { isTouched } from "../forms/values";
import { Confirm } from "../ui/Confirm";
import { isOpenIn, type Original, openCopy } from "./opened";

export const OPEN_IN_FORM = <p className="hint">Open in the form</p>;

/** `holdsMore` says whether the person has typed something that the page keeps beside the fields. */
export function useOpenInForm(manifest: FormManifest, original: Original, holdsMore?: (draft: DraftHandle) => boolean) {
  const draft = useFormDraft(manifest);
  const isOpen = useSyncExternalStore(draft.subscribe, () => isOpenIn(draft, original));
  const [isAsking, setIsAsking] = useState(false);
  const firstControl = () => document.getElementById(manifest.fields[0]?.uiId ?? "");
  const focusForm = () => firstControl()?.focus();

  // What is unticked while the copy is open stays with the original, even if the copy is never saved.
  useEffect(() => {
    if (!isOpen) return;
    const unticked = untickedOf(draft);
    return unticked.chosen.subscribe(() => isOpenIn(draft, original) && unticked.keepFor(original.id));
  });

  function replaceDraft() {
    openCopy(draft, manifest, original);
    untickedOf(draft).restoreFor(original.id);
    focusForm();
  }

  function open() {
    const isTyped = manifest.fields.some((field) => isTouched(field, draft.get(field.key))) || holdsMore?.(draft);
    const form = firstControl()?.closest("form");
    const isHalfTyped = form && halfTypedIn(form).length > 0;
    if (isOpen) focusForm();
    else if (isTyped || isHalfTyped) setIsAsking(true);
    else replaceDraft();
  }

  const question = {
    title: "Replace your draft?",
    detail: "The form holds a draft. Opening this removes it.",
    yes: "Replace it",
    onYes: replaceDraft,
  };
  const dialog = isAsking && <Confirm question={question} onClose={() => setIsAsking(false)} />;
  return { draft, isOpen, open, dialog };
}
