// Codraft for React. Importing this brings the styles, and the `--codraft-*` variables, with it.

import "./styles/theme.css";
import "./styles/dock.css";
import "./styles/chat.css";
import "./styles/parts.css";
import "./styles/marks.css";
import "./styles/workspace.css";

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
