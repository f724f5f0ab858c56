// What the last submit came to. An error stays on its field until that field holds something else, whoever changed it.

import { type Fields, getAt, type Refused } from "../../core";

export interface Feedback {
  tone: "success" | "info" | "danger";
  text: string;
  /** By field name. */
  errors: Record<string, string>;
}

export function said(tone: Feedback["tone"], text: string): Feedback {
  return { tone, text, errors: {} };
}

export function refused({ code, error, errors_by_field }: Refused): Feedback {
  const unknown = "Codraft did not confirm this. Your draft is kept, and sending it again will not add it twice.";
  return { tone: "danger", text: code === "unavailable" ? unknown : error, errors: errors_by_field };
}

/** The inverse of `nameOf`. */
function pathOf(name: string): string[] {
  return (name.match(/(?:\\.|[^.\\])+/gs) ?? []).map((step) => step.replace(/\\(.)/gs, "$1"));
}

/** The same object while all of it stands, null when none does. Editing a section edits its empty fields too. */
export function afterChange(feedback: Feedback, before: Fields, after: Fields, edited?: string): Feedback | null {
  const valueIn = (fields: Fields, name: string) => JSON.stringify(getAt(fields, pathOf(name)));
  const all = Object.entries(feedback.errors);
  const standing = all.filter(
    ([name]) => valueIn(before, name) === valueIn(after, name) && !(edited && name.startsWith(`${edited}.`)),
  );
  if (standing.length === all.length) return feedback;
  if (standing.length === 0) return null;
  const text =
    standing.length === 1 ? "One field still needs a change." : `${standing.length} fields still need a change.`;
  return { tone: "danger", text, errors: Object.fromEntries(standing) };
}

/** `deep` is for one control that holds a whole list, and so answers for its items too. */
export function errorAt(feedback: Feedback | null, name: string, deep: boolean): string {
  const own = Object.entries(feedback?.errors ?? {}).filter(
    ([other]) => other === name || (deep && other.startsWith(`${name}.`)),
  );
  return [...new Set(own.map(([, error]) => error))].join(" ");
}
