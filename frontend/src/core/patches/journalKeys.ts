// Where a draft's journals are stored: one for each conversation, and one for each outside agent on the bridge.

import type { Identity } from "../generated/wire";
import { identityKey } from "../ids";

export const BRIDGE_JOURNALS = "codraft:bridge:journal:";

export function journalKey(identity: Identity, sessionId: string): string {
  return `codraft:journal:${identityKey(identity)}:${sessionId}`;
}

export function bridgeJournalPrefix(identity: Identity): string {
  return `${BRIDGE_JOURNALS}${identityKey(identity)}:`;
}
