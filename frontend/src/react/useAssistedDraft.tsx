// Gives a form AI help. Nothing here renders on a keystroke: the assistant is in the core, and only the dock watches it.

import { useLayoutEffect, useMemo } from "react";
import type { Assistant, DraftSource, Mode, PathLike } from "../core";
import { useCodraft } from "./CodraftProvider";

export interface AssistedDraftDeclaration {
  readonly formId: string;
}

/** A widget's opt-in to AI help on one form. */
export function assistedDraftDeclaration(formId: string): AssistedDraftDeclaration {
  return { formId };
}

export interface AssistedDraftOptions {
  declaration: AssistedDraftDeclaration;
  /** `operate` by default. The server's read-only mode is followed without being told. */
  mode?: Mode;
}

export interface AssistedDraft {
  readonly assistant: Assistant;
  /** Spread on the field's real control, or on the element around its controls. Only `data-*` attributes. */
  fieldProps(path: PathLike): Record<`data-${string}`, string>;
}

/** Stable, and causes no render. Unmounting is leaving the form, which stops the agent. */
export function useAssistedDraft(draftName: string, draft: DraftSource, options: AssistedDraftOptions): AssistedDraft {
  const { assistants } = useCodraft();
  const { declaration, mode = "operate" } = options;
  const assistant = assistants.assistantOf(draft, draftName, declaration.formId);
  useLayoutEffect(() => assistant.mode.set(mode), [assistant, mode]);
  useLayoutEffect(() => assistants.attach(assistant), [assistants, assistant]);
  return useMemo(
    () => ({ assistant, fieldProps: (path) => assistants.controlsOf(draft).attributes(path) }),
    [assistants, assistant, draft],
  );
}
