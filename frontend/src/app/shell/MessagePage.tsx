// A page that holds only a message, such as "There is no such page".

import type { ReactNode } from "react";

export function MessagePage({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="card message-page stack">
      <title>{`${title} · Codraft`}</title>
      <h1>{title}</h1>
      {children}
    </div>
  );
}
