// One form of 300 fields, twice: at /bare with React's own state, and anywhere else with Codraft as the manual has it.

import { type ReactNode, useState } from "react";
import { createRoot } from "react-dom/client";
import { createClient, type DraftHandle } from "../src/core";
import {
  AssistDraftButton,
  type AssistedDraft,
  assistedDraftDeclaration,
  CodraftProvider,
  FieldMark,
  useAssistedDraft,
  useDraft,
  useDraftField,
  Workspace,
} from "../src/react";
import "../src/react/styles/index.css";

const NAMES = Array.from({ length: 300 }, (_, number) => `field_${number}`);
const LARGE = assistedDraftDeclaration("large");
const IDENTITY = {
  profile: "bench",
  workspace: "bench",
  app: "bench",
  view: "large",
  widgetType: "form",
  widgetInstance: "one",
  draftName: "large",
  scopeKey: "",
};

function Row({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <label htmlFor={name}>{name}</label> {children}
    </div>
  );
}

function BareField({ name }: { name: string }) {
  const [value, setValue] = useState("");
  return (
    <Row name={name}>
      <input id={name} value={value} onChange={(event) => setValue(event.target.value)} />
    </Row>
  );
}

function Field({ name, draft, assist }: { name: string; draft: DraftHandle; assist: AssistedDraft }) {
  const [value = "", setValue] = useDraftField(draft, name);
  return (
    <Row name={name}>
      <FieldMark assist={assist} path={name} />
      <input
        id={name}
        value={String(value)}
        onChange={(event) => setValue(event.target.value)}
        {...assist.fieldProps(name)}
      />
    </Row>
  );
}

function Form() {
  const draft = useDraft(IDENTITY, {}, { mode: "operate" });
  const assist = useAssistedDraft("large", draft, { declaration: LARGE, mode: "operate" });
  return (
    <form>
      <AssistDraftButton assist={assist} />
      {NAMES.map((name) => (
        <Field key={name} name={name} draft={draft} assist={assist} />
      ))}
    </form>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <div style={{ height: "95vh", overflow: "auto" }}>
    {location.pathname === "/bare" ? (
      <form>
        {NAMES.map((name) => (
          <BareField key={name} name={name} />
        ))}
      </form>
    ) : (
      <CodraftProvider client={createClient()}>
        <Workspace view="large">
          <Form />
        </Workspace>
      </CodraftProvider>
    )}
  </div>,
);
