// An error tells of its field's value ("did you mean…"). The broker keeps back those on fields outside the consent,
// but only the page knows what has been unticked since.

import { overlaps } from "../core/form/paths";
import type { SubmitOutcome } from "./registry";

const NOT_SHARED = "This field is not shared with you. Ask the person to look at it.";

export function withoutErrorsOn(unticked: readonly string[], outcome: SubmitOutcome): SubmitOutcome {
  // An error names a row by its position, and a consent unit by "*".
  const spellings = (name: string) => [name, name.replace(/\.\d+(?=\.|$)/g, ".*")];
  const isUnticked = (name: string) => spellings(name).some((one) => unticked.some((unit) => overlaps(one, unit)));
  const errors = Object.entries(outcome.errors_by_field ?? {});
  if (!errors.some(([name]) => isUnticked(name))) return outcome;
  return {
    ok: false,
    code: outcome.code,
    error: "The form was not submitted. Some of what is wrong is in fields that are not shared with you.",
    errors_by_field: Object.fromEntries(errors.map(([name, why]) => [name, isUnticked(name) ? NOT_SHARED : why])),
  };
}
