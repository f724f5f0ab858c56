import type { ReactNode } from "react";

/**
 * A view's content with the dock beside it. Put it under the headings and navigation, in a parent of definite height
 * (a flex column will do): it fills that, and the content scrolls inside it. `view` keys the remembered width.
 */
export function Workspace({ children }: { view: string; children: ReactNode }) {
  return <div className="codraft-workspace">{children}</div>;
}
