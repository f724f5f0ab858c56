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
