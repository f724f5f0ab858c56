// The view that a widget is in. Only Operate, on a server that is not read-only, lets a widget change anything.

import { createContext, use } from "react";
import type { Mode } from "../../core";

export interface ViewState {
  id: string;
  mode: Mode;
  readOnly: boolean;
}

export const ViewContext = createContext<ViewState>({ id: "", mode: "operate", readOnly: false });

export function useView(): ViewState {
  return use(ViewContext);
}

/** Why nothing may be sent now, or null when it may. */
export function whyNothingIsSent({ mode, readOnly }: ViewState): string | null {
  if (readOnly) return "Codraft is read-only, so nothing was sent.";
  if (mode === "operate") return null;
  return `Nothing is sent from ${mode === "preview" ? "Preview" : "Arrange"}. Switch to Operate first.`;
}
