// What the Audit page is asked, kept in its address: which list, its filters, and which page of it.

import { useSearch } from "wouter/use-browser-location";

export type View = "disclosures" | "sessions" | "usage";
export type FilterName = "user" | "site" | "form" | "field" | "provider" | "since" | "until";
export type Filters = Partial<Record<FilterName, string>>;

export interface Question {
  view: View;
  filters: Filters;
  /** The `next` of the page before this one. */
  before?: string;
}

/**
 * A session has many recipients and fields, so only a disclosure says which went to whom.
 * The address keeps the filters that a list does not have, for the way back to the other list.
 */
export const FILTERS_OF: Record<View, readonly FilterName[]> = {
  disclosures: ["field", "provider", "user", "site", "form", "since", "until"],
  sessions: ["user", "site", "form", "since", "until"],
  usage: ["provider", "user", "site", "form", "since", "until"],
};
const ALL_FILTERS = FILTERS_OF.disclosures;
const PAGE_ITEMS = 25;

export function questionIn(search: string): Question {
  const given = new URLSearchParams(search);
  const named = given.get("view");
  const view = named === "sessions" || named === "usage" ? named : "disclosures";
  const filters = Object.fromEntries(filledIn(ALL_FILTERS, Object.fromEntries(given)));
  return { view, filters, before: given.get("before") || undefined };
}

/** wouter's own search string is half decoded, which would read the user `a%26b` as `a&b`. */
export function useQuestion(): Question {
  return questionIn(useSearch());
}

/** With `sessionId` it is that session's replay, which keeps the question for the way back. */
export function addressOf(question: Question, sessionId?: string): string {
  const query = queryOf(ALL_FILTERS, question);
  if (question.view !== "disclosures") query.set("view", question.view);
  const path = sessionId ? `/audit/${encodeURIComponent(sessionId)}` : "/audit";
  return `${query}` ? `${path}?${query}` : path;
}

/** Whether the list is narrowed, by a filter of its own or to a later page. */
export function isNarrowed(question: Question): boolean {
  return queryOf(FILTERS_OF[question.view], question).size > 0;
}

/** Since and Until are read, and the periods of use begin, by the clocks of `timeZone`. */
export function routeOf(question: Question, timeZone: string): string {
  const query = queryOf(FILTERS_OF[question.view], question);
  if (query.has("since") || query.has("until") || question.view === "usage") query.set("timeZone", timeZone);
  query.set("limit", String(PAGE_ITEMS));
  return `/api/audit/${question.view}?${query}`;
}

function queryOf(names: readonly FilterName[], { filters, before }: Question): URLSearchParams {
  const query = new URLSearchParams(filledIn(names, filters));
  if (before) query.set("before", before);
  return query;
}

function filledIn(names: readonly FilterName[], given: Filters): [FilterName, string][] {
  const trimmed = names.map((name): [FilterName, string] => [name, given[name]?.trim() ?? ""]);
  return trimmed.filter(([, text]) => text !== "");
}
