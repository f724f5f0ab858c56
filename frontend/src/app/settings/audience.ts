// Whom a paired agent is for: the choices when pairing one, and the words for one that is paired.

import type { AddAgent, AgentView } from "../../core";

export const DEFAULT_SITE = "";
export const ONLY_ME = "me";
export const OTHER_USER = "user";
export const EVERYONE = "everyone";

/** `kind` is one of the three above, or SITE/* as the API spells it. `user` and `site` count for `OTHER_USER` only. */
export interface AudienceChoice {
  kind: string;
  user: string;
  site: string;
}

export const siteInWords = (site: string | null) => (site ? `the site ${site}` : "the default site");

export const isOneUser = ({ kind }: AudienceChoice) => kind === ONLY_ME || kind === OTHER_USER;

/** The site whose forms a bridge key could be for. Operators are of the default one. */
export const siteOf = ({ kind, site }: AudienceChoice) => (kind === OTHER_USER ? site : DEFAULT_SITE);

/** A user's name goes as it was typed, and always with its site, so that a slash in it means nothing. */
export function asRequest(choice: AudienceChoice, me: string): Pick<AddAgent, "for" | "site"> {
  if (!isOneUser(choice)) return { for: choice.kind };
  return { for: choice.kind === ONLY_ME ? me : choice.user, site: siteOf(choice) };
}

export function audienceInWords({ audience }: AgentView, me: string): string {
  if (audience?.kind === "everyone") return "everyone";
  if (audience?.kind !== "user") return `every user of ${siteInWords(audience?.site ?? DEFAULT_SITE)}`;
  if (audience.site) return `“${audience.user}” of ${siteInWords(audience.site)}`;
  return audience.user === me ? "you alone" : `“${audience.user}”`;
}
