// Decides which numbers in names are rows. `answers[12]` and `answers[31]` are two questions, and no list.

import { widgetOf } from "../../core/hosts/page/widget";
import type { Schema } from "./definition";
import { isPlaceholder, type Step } from "./names";
import type { PageField } from "./pageField";
import { withoutNumbers } from "./text";

function holdsManyChoices({ controls: [control], isGroup }: PageField): boolean {
  const kind = widgetOf(control)?.kind;
  return kind ? kind === "choices" : control.type === "select-multiple" || (isGroup && control.type === "checkbox");
}

function spelling(steps: Step[]): string {
  return JSON.stringify(steps.map(({ key, isRow }) => (isRow ? 0 : key)));
}

/** The empty brackets of `tags[]` hold the choices of one control, or else count the controls of that name. */
function numberEmptyRows(fields: PageField[]): void {
  const counts = new Map<string, number>();
  for (const field of fields) {
    const last = field.steps.at(-1);
    if (last?.isRow && !last.key && holdsManyChoices(field)) field.steps = field.steps.slice(0, -1);
    const count = counts.get(field.name) ?? 0;
    counts.set(field.name, count + 1);
    field.steps = field.steps.map((step) => (step.isRow && !step.key ? { ...step, key: `#${count}` } : step));
  }
}

function areRows(members: PageField[], depth: number): boolean {
  const rows = members.map(({ steps }) => steps[depth] as Step);
  if (rows.some((row) => isPlaceholder(row) || row.key.startsWith("#"))) return true;
  const areValues = members.every(({ steps }) => steps.length === depth + 1);
  if (areValues && !rows.some(({ key }) => key === "0" || key === "1")) return false;
  if (areValues && members.every(({ controls }) => controls[0].type === "checkbox")) return false;
  const columns = [...Map.groupBy(members, ({ steps }) => spelling(steps)).values()];
  const labelsOf = (column: PageField[]) => new Set(column.map(({ label }) => withoutNumbers(label)).filter(Boolean));
  return columns.every((column) => labelsOf(column).size <= 1);
}

function schemaAt(root: Schema, steps: Step[]): Schema | undefined {
  return steps.reduce<Schema | undefined>((at, { key, isRow }) => (isRow ? at?.items : at?.properties?.[key]), root);
}

/** What `earlier` has as a list stays one, and so does an object. */
export function settleRows(fields: PageField[], earlier: Schema): void {
  numberEmptyRows(fields);
  const deepest = Math.max(0, ...fields.map(({ steps }) => steps.length));
  for (let depth = 1; depth < deepest; depth++) {
    const numbered = fields.filter(({ steps }) => steps[depth]?.isRow);
    for (const members of Map.groupBy(numbered, ({ steps }) => spelling(steps.slice(0, depth))).values()) {
      const known = schemaAt(earlier, members[0]?.steps.slice(0, depth) ?? []);
      const isKnownKey = ({ steps }: PageField) => Object.hasOwn(known?.properties ?? {}, steps[depth]?.key ?? "");
      if (known?.type === "array" || (!members.some(isKnownKey) && areRows(members, depth))) continue;
      for (const field of members) field.steps = field.steps.with(depth, { key: field.steps[depth]?.key ?? "" });
    }
  }
}
