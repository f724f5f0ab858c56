// The package's core, hook, dock and styles, with the draft held by Codraft.

import { createClient } from "codraft";
import {
  AssistDraftButton,
  assistedDraftDeclaration,
  CodraftProvider,
  useAssistedDraft,
  useDraft,
  useDraftField,
  Workspace,
} from "codraft/react";
import "codraft/styles.css";

const NOTE = assistedDraftDeclaration("note");
const where = { profile: "ann", workspace: "site", app: "site", view: "notes" };
const identity = { ...where, widgetType: "note", widgetInstance: "one", draftName: "note", scopeKey: "" };
const client = createClient({
  baseUrl: new URLSearchParams(location.search).get("codraft") ?? "",
  token: async () => (await fetch("/codraft-token")).text(),
});

function Note() {
  const draft = useDraft(identity, { text: "" });
  const assist = useAssistedDraft("note", draft, { declaration: NOTE });
  const [text = "", setText] = useDraftField<string>(draft, "text");
  return (
    <form>
      <AssistDraftButton assist={assist} />
      <input aria-label="Text" value={text} onChange={(e) => setText(e.target.value)} {...assist.fieldProps("text")} />
    </form>
  );
}

export function Hook() {
  return (
    <CodraftProvider client={client}>
      <Workspace view="notes">
        <Note />
      </Workspace>
    </CodraftProvider>
  );
}
