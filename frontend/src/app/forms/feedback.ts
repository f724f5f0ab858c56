// What the form says about its last submit. An error stays on its field until that field holds something else, whoever changed it.

import { type Fields, type FormManifest, getAt, type Refused } from "../../core";
import { leftOut, liesIn } from "./applying";
import { problemsIn, siblingsNamedIn, stepsOf } from "./problems";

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
  const unknown =
    "Codraft did not confirm this. Your draft is kept, and sending it again unchanged will not add it twice.";
  return { tone: "danger", text: code === "unavailable" ? unknown : error, errors: errors_by_field };
}

/**
 * The feedback without the errors that a change may have settled: the same object if it settles none, and null if all.
 * An error goes when its field changes or no longer applies, or when a sibling that it mentions changes.
 * `edited` is the name that the person last wrote to. If that is a section, every field in it counts as changed.
 */
export function afterChange(
  manifest: FormManifest,
  feedback: Feedback,
  before: Fields,
  after: Fields,
  edited?: string,
): Feedback | null {
  const valueIn = (fields: Fields, name: string) => JSON.stringify(getAt(fields, stepsOf(name)));
  const hasChanged = (name: string) =>
    valueIn(before, name) !== valueIn(after, name) || Boolean(edited && name.startsWith(`${edited}.`));
  const all = problemsIn(manifest, feedback.errors);
  const remaining = all.filter((problem) => {
    const isLeftOut = problem.at && liesIn(leftOut(manifest, after), problem.at.path);
    return !isLeftOut && ![problem.name, ...siblingsNamedIn(manifest, problem)].some(hasChanged);
  });
  if (remaining.length === all.length) return feedback;
  if (remaining.length === 0) return null;
  const errors = Object.fromEntries(remaining.map(({ name, message }) => [name, message]));
  return { tone: "danger", text: stillToChange(remaining.length), errors };
}

function stillToChange(count: number): string {
  return count === 1 ? "One field still needs a change." : `${count} fields still need a change.`;
}

/** `deep` is for one control that holds a whole list, and so answers for its items too. */
export function errorAt(feedback: Feedback | null, name: string, deep: boolean): string {
  const own = Object.entries(feedback?.errors ?? {}).filter(
    ([other]) => other === name || (deep && other.startsWith(`${name}.`)),
  );
  return [...new Set(own.map(([, error]) => error))].join(" ");
}
