// Codraft for React. Importing this brings the styles, and the `--codraft-*` variables, with it.

import "./styles/theme.css";

export { CodraftProvider, useClient, useSettings } from "./CodraftProvider";
export {
  AssistDraftButton,
  type AssistedDraft,
  type AssistedDraftDeclaration,
  type AssistedDraftOptions,
  assistedDraftDeclaration,
  FieldMark,
  useAssistedDraft,
} from "./useAssistedDraft";
export { DraftNotice, useDraft, useDraftExtra, useDraftField, useDraftFields } from "./useDraft";
export { useStore } from "./useStore";
export { Workspace } from "./Workspace";
