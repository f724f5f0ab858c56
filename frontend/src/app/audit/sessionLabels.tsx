// The words that the list and the replay both use for a session.

import type { AuditSession } from "../../core";

export function titleOf({ user, form, kind }: AuditSession): string {
  return `${user ?? "A retired session"} on ${form}${kind === "bridge" ? ", over the bridge" : ""}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function PhaseTag({ phase }: Pick<AuditSession, "phase">) {
  const live = phase === "active" || phase === "attached";
  return <span className={live ? "tag accent" : "tag"}>{phase.replace("_", " ")}</span>;
}
