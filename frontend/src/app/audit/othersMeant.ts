// A person is exported or erased by their exact name. Finding nothing under a mistaken one must not pass as an all-clear.

import type { AuditSession, AuditSessions } from "../../core";
import type { Client } from "../../core/client/client";
import { namedUser } from "../ui/namedUser";

const MOST_NAMED = 5;

function ownerOf({ user, site }: AuditSession): string {
  return site ? namedUser(user?.slice(`${site}/`.length) ?? "", site) : namedUser(user ?? "", "");
}

/**
 * Sentences on the users whose names are nearly this one, or who have it as their address. The audit's own filter is
 * that loose. Null if a session of exactly this user is on record.
 */
export async function othersMeant(client: Client, user: string, site: string): Promise<string | null> {
  const found = await client.request<AuditSessions>("GET", `/api/audit/sessions?${new URLSearchParams({ user })}`);
  if (!found.ok || found.value.read < 1) return null;
  const { sessions, notes = [], more } = found.value;
  const owners = new Set(sessions.map(ownerOf));
  if (owners.has(namedUser(user, site.toLowerCase() === "default" ? "" : site))) return null;
  if (owners.size === 0) return notes[0] ?? "";
  // The user's own sessions may be on a later page.
  if (more) return null;
  return `Names are exact here. There are sessions of ${[...owners].slice(0, MOST_NAMED).join(", and of ")}.`;
}
