import type { DraftSource, Mode, PathLike } from "../core";

export interface AssistedDraftDeclaration {
  readonly formId: string;
}

/** A widget's opt-in to AI help on one form. Make it once, outside the component. */
export function assistedDraftDeclaration(formId: string): AssistedDraftDeclaration {
  return { formId };
}

export interface AssistedDraftOptions {
  declaration: AssistedDraftDeclaration;
  /** `operate` by default. The server's read-only mode is followed without being told. */
  mode?: Mode;
}

export interface AssistedDraft {
  /** Spread on the field's real control, or on the element around its controls. Only `data-*` attributes. */
  fieldProps(path: PathLike): Record<`data-${string}`, string>;
}

/** Stable, and causes no render. Unmounting is leaving the form, which stops the agent. */
export function useAssistedDraft(
  _draftName: string,
  _draft: DraftSource,
  _options: AssistedDraftOptions,
): AssistedDraft {
  return { fieldProps: () => ({}) };
}

/** Opens the dock. With `children` (other words than "AI help") it is drawn as a secondary action. */
export function AssistDraftButton(_props: { assist: AssistedDraft; children?: string }) {
  return null;
}

/** Goes beside a field's label, outside the `<label>`: "Filled by AI" or "Suggestion", or nothing. */
export function FieldMark(_props: { assist: AssistedDraft; path: PathLike }) {
  return null;
}
