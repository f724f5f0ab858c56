// A page that has one thing to say.

import type { ReactNode } from "react";

export function Lone({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="card lone stack">
      <title>{`${title} · Codraft`}</title>
      <h1>{title}</h1>
      {children}
    </div>
  );
}
