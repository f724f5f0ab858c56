import { useEffect, useLayoutEffect } from "react";
import type { Assistant } from "../core";
import type { PageDraft } from "../core/hosts/page/pageDraft";
import { NOT_LOADED } from "../core/session/assistant";
import { DockPanel } from "../react/dock/Dock";
import { shownAt } from "./shownAt";
import { keepOptionsLoaded } from "./widgets/keepOptionsLoaded";

interface Props {
  assistant: Assistant;
}

/** The dock of a page's own form. Launch and Send are in it, so it brings the code that reads options and errors. */
export function PageDockPanel({ assistant }: Props) {
  const draft = assistant.options.host.draft as PageDraft;
  useLayoutEffect(() => {
    draft.shownAt = (shared) => shownAt(draft, shared);
    // The conversation's code comes with this panel, so it is here now.
    if (assistant.problem.get()?.text === NOT_LOADED) assistant.problem.get()?.retry?.();
  }, [assistant, draft]);
  useEffect(() => keepOptionsLoaded(draft), [draft]);
  return <DockPanel assistant={assistant} />;
}
