// Codraft for React. Its styles, and the `--codraft-*` variables, are in `styles/index.css`.

export { AssistDraftButton } from "./AssistDraftButton";
export { CodraftProvider, useClient, useSettings } from "./CodraftProvider";
export { Dock } from "./dock/Dock";
export { FieldMark } from "./FieldMark";
export {
  type AssistedDraft,
  type AssistedDraftDeclaration,
  type AssistedDraftOptions,
  assistedDraftDeclaration,
  useAssistedDraft,
} from "./useAssistedDraft";
export { DraftNotice, useDraft, useDraftExtra, useDraftField, useDraftFields } from "./useDraft";
export { useStore } from "./useStore";
export { Workspace } from "./Workspace";
