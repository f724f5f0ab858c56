// What the form says about its last submit. An error stays on its field until that field holds something else, whoever changed it.

import { type FormManifest, getAt, nameOf, type RefusalWithRelatedFields, type Refused } from "../../core";
import { same } from "../../core/form/canonical";
import { addressAlong, locate, type Values } from "../../core/form/rows";
import { fieldAt } from "../../core/form/slots";
import { leftOut, liesIn } from "./applying";
import { isLines } from "./inputs";
import { controlPath, stepsOf } from "./problems";

export interface Feedback {
  tone: "success" | "info" | "danger";
  text: string;
  /** By field name. */
  errors: Record<string, string>;
  /** By field name, the other fields whose change could settle its error. */
  related: Record<string, string[]>;
}

export function message(tone: Feedback["tone"], text: string): Feedback {
  return { tone, text, errors: {}, related: {} };
}

export function refused({
  code,
  error,
  errors_by_field,
  related_fields = {},
}: Refused & Partial<RefusalWithRelatedFields>): Feedback {
  const unknown =
    "Codraft did not confirm this. Your draft is kept, and sending it again unchanged will not add it twice.";
  return {
    tone: "danger",
    text: code === "unavailable" ? unknown : error,
    errors: errors_by_field,
    related: related_fields,
  };
}

/**
 * The feedback after a change: the same object if no error is settled or moved, and null if all are settled.
 * An error follows its row. It goes when its field changes or no longer applies, or when a related field changes.
 * `edited` is the name that the person last wrote to. Unless they added or removed a row, all in it counts as changed.
 */
export function afterChange(
  manifest: FormManifest,
  feedback: Feedback,
  before: Values,
  after: Values,
  edited?: string,
): Feedback | null {
  const nameNow = (name: string) => nameAfter(manifest, name, before, after);
  const valueIn = ({ fields }: Values, name: string) => JSON.stringify(getAt(fields, stepsOf(name)));
  const rewritten = edited && !isListOfRows(manifest, edited) ? edited : undefined;
  function hasChanged(name: string): boolean {
    const now = nameNow(name);
    if (now === undefined || valueIn(before, name) !== valueIn(after, now)) return true;
    return rewritten !== undefined && now.startsWith(`${rewritten}.`);
  }

  const errors: Feedback["errors"] = {};
  const related: Feedback["related"] = {};
  for (const [name, error] of Object.entries(feedback.errors)) {
    const now = nameNow(name);
    const others = getAt(feedback.related, [name]) as string[] | undefined;
    if (now === undefined || [name, ...(others ?? [])].some(hasChanged)) continue;
    if (liesIn(leftOut(manifest, after.fields), controlPath(manifest, now))) continue;
    errors[now] = error;
    if (others) related[now] = others.flatMap((other) => nameNow(other) ?? []);
  }
  if (same(errors, feedback.errors)) return feedback;
  const count = Object.keys(errors).length;
  return count === 0 ? null : { tone: "danger", text: stillToChange(count), errors, related };
}

/** A field's name once rows have moved. Undefined if its row has been removed. */
function nameAfter(manifest: FormManifest, name: string, before: Values, after: Values): string | undefined {
  const address = addressAlong(before, controlPath(manifest, name));
  const path = locate(after, address);
  return path && nameOf([...path, ...stepsOf(name).slice(path.length)]);
}

function isListOfRows(manifest: FormManifest, name: string): boolean {
  const field = fieldAt(manifest, controlPath(manifest, name))?.field;
  return Boolean(field?.item && !isLines(field));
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
