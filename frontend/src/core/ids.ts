import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import type { Identity } from "./generated/wire";

/** A fresh request id. `crypto.randomUUID` is missing on pages served over plain HTTP. */
export function newId(): string {
  return bytesToHex(randomBytes(16));
}

/** All eight parts, spelled so that no two identities share a key. */
export function identityKey(identity: Identity): string {
  const { profile, workspace, app, view, widgetType, widgetInstance, draftName, scopeKey } = identity;
  return JSON.stringify([profile, workspace, app, view, widgetType, widgetInstance, draftName, scopeKey]);
}

const EMBEDDED = "embedded";

/** Two sites may have one origin, and so one browser storage. So the drafts of each named site have a workspace. */
export function embeddedWorkspace(site: string | undefined): string {
  return site ? `${EMBEDDED}:${site}` : EMBEDDED;
}

/** Whose a draft is. Two sites' users of one name are different people. */
export function userKey({ profile, workspace }: Identity): string {
  const isOfNamedSite = workspace.startsWith(`${EMBEDDED}:`);
  return JSON.stringify(isOfNamedSite ? [workspace, profile] : profile);
}
