// One answer may take several boxes under one label, as in Django's SelectDateWidget and SplitDateTimeWidget.

import { nameOfGroup, ownLabelOf } from "../../core/hosts/page/labels";
import { isTickable } from "../../core/hosts/page/match";
import type { PageField } from "./pageField";
import { inWords } from "./text";
import { looseWordsBy } from "./wording";

const PART = /[_-]?(\d+|day|month|year)$/;

/** The name or id that the parts of one answer share: `born` for `born_month`. */
export function stemOf(name: string): string {
  return name.replace(PART, "");
}

/** Whether a box stands beside the one before, is named like it, and has no words of its own. */
function continues(before: PageField, field: PageField): boolean {
  const [control] = field.controls;
  return (
    [before, field].every(({ name, controls }) => PART.test(name) && !isTickable(controls[0])) &&
    stemOf(before.name) === stemOf(field.name) &&
    before.controls[0].parentElement === control.parentElement &&
    !control.matches("[placeholder],[title]") &&
    !ownLabelOf(control)
  );
}

function nameOfPart({ name, controls: [control] }: PageField, position: number, whole: string): string {
  const ending = PART.exec(name)?.[1] ?? "";
  if (!/\d/.test(ending)) return inWords(ending);
  if (control.type === "date" || control.type === "time") return inWords(control.type);
  const beside = looseWordsBy(control, false);
  return /\p{L}{2}/u.test(beside) && beside !== whole ? beside : `Part ${position + 1}`;
}

/** Gives each part the label of the whole, and a name of its own. */
export function labelParts(fields: PageField[]): void {
  const runs: PageField[][] = [];
  for (const [at, field] of fields.entries()) {
    const before = fields[at - 1];
    if (before && continues(before, field)) runs.at(-1)?.push(field);
    else runs.push([field]);
  }
  for (const run of runs.filter(({ length }) => length > 1)) {
    const { label, controls } = run[0] as PageField;
    const group = controls[0].closest("fieldset,[role=group]");
    const whole = label || (group ? nameOfGroup(group) : "");
    if (!whole) continue;
    for (const [at, field] of run.entries()) Object.assign(field, { label: whole, part: nameOfPart(field, at, whole) });
  }
}
