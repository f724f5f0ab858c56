// What the form says about its last submit. An error stays on its field until that field holds something else, whoever changed it.

import { type Fields, getAt, type Refused } from "../../core";

export interface Feedback {
  tone: "success" | "info" | "danger";
  text: string;
  /** By field name. */
  errors: Record<string, string>;
}

export function message(tone: Feedback["tone"], text: string): Feedback {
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

/**
 * The feedback without the errors of fields that have changed: the same object if none has, and null if all have.
 * `edited` is the name that the person last wrote to. If that is a section, every field in it counts as changed.
 */
export function afterChange(feedback: Feedback, before: Fields, after: Fields, edited?: string): Feedback | null {
  const valueIn = (fields: Fields, name: string) => JSON.stringify(getAt(fields, pathOf(name)));
  const all = Object.entries(feedback.errors);
  const remaining = all.filter(
    ([name]) => valueIn(before, name) === valueIn(after, name) && !(edited && name.startsWith(`${edited}.`)),
  );
  if (remaining.length === all.length) return feedback;
  if (remaining.length === 0) return null;
  const text =
    remaining.length === 1 ? "One field still needs a change." : `${remaining.length} fields still need a change.`;
  return { tone: "danger", text, errors: Object.fromEntries(remaining) };
}

/** `deep` is for one control that holds a whole list, and so answers for its items too. */
export function errorAt(feedback: Feedback | null, name: string, deep: boolean): string {
  const own = Object.entries(feedback?.errors ?? {}).filter(
    ([other]) => other === name || (deep && other.startsWith(`${name}.`)),
  );
  return [...new Set(own.map(([, error]) => error))].join(" ");
}
