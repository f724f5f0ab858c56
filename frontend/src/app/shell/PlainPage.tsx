// A page of cards in one column, with no grid and no dock.

import type { ReactNode } from "react";
import { ServerNotices } from "./ServerNotices";

export function PlainPage({ title, lead, children }: { title: string; lead: string; children: ReactNode }) {
  return (
    <div className="page-scroll">
      <title>{`${title} · Codraft`}</title>
      <div className="narrow-page stack">
        <div>
          <h1>{title}</h1>
          <p className="muted">{lead}</p>
        </div>
        <div className="notices" aria-live="polite">
          <ServerNotices />
        </div>
        {children}
      </div>
    </div>
  );
}
