// A react-hook-form's values, through its own `getValues` and `setValue`, so that it needs no native control.

import type { FieldValues, UseFormReturn } from "react-hook-form";
import { shareJson } from "../../form/json";
import { getAt, isObject, type Path } from "../../form/paths";
import type { Field } from "../../generated/wire";
import { isLocked } from "./control";
import { allControls, type Bound, isTickable } from "./match";
import type { Holder } from "./pageDraft";
import { fromText, isBlank, isSecret, isUnread, textOf, withoutSpareRows } from "./values";

export type HookForm = Pick<UseFormReturn<FieldValues>, "getValues" | "setValue" | "getFieldState" | "subscribe">;

const AS_TYPED = { shouldDirty: true, shouldTouch: true };
const BLANKS: Partial<Record<Field["kind"], unknown>> = { boolean: false, list: [] };

const rowOf = (bound: Bound | undefined, at: number) => [...(bound?.parts.values() ?? [])][at];

/** The key under which a row of the draft notes that the form's row holds more, such as its id. */
const REST = "*";

function hasRest({ children }: Field, row: unknown): boolean {
  return isObject(row) && Object.keys(row).some((key) => !children.some((child) => child.key === key));
}

/** What was not read cannot follow its row to another place, nor come back once its row has gone. */
function staysPut(field: Field, value: unknown, old: unknown, place: string): boolean {
  if (isUnread(value)) return value.unreadIn === place;
  const part = (child: Field, key: string | number) =>
    staysPut(child, getAt(value, [key]), getAt(old, [key]), `${place}.${key}`);
  const { item, children } = field;
  if (item && Array.isArray(value)) return value.every((_, at) => part(item, at));
  const rest = getAt(value, [REST]);
  if (isUnread(rest) && (rest.unreadIn !== place || !hasRest(field, old))) return false;
  return children.every((child) => part(child, child.key));
}

/** `place` is the value's name in the form. */
function toDraft(field: Field, bound: Bound | undefined, value: unknown, place: string): unknown {
  const { kind, item } = field;
  if (isSecret(field, bound)) return { unreadIn: place };
  if (kind === "object") {
    const part = (child: Field) =>
      toDraft(child, bound?.parts.get(child.key), getAt(value, [child.key]), `${place}.${child.key}`);
    const entries = field.children.map((child) => [child.key, part(child)]);
    if (hasRest(field, value)) entries.push([REST, { unreadIn: place }]);
    return Object.fromEntries(entries.filter(([, held]) => held !== undefined));
  }
  if (item) {
    const rows: unknown[] = Array.isArray(value) ? value : isBlank(value) ? [] : [value];
    return withoutSpareRows(rows.map((row, at) => toDraft(item, rowOf(bound, at), row, `${place}.${at}`)));
  }
  if (value instanceof Date) return value.toJSON()?.slice(0, field.rules.format === "date" ? 10 : undefined);
  if (kind === "json") return textOf(value) || undefined;
  if (typeof value === "boolean") return value || kind === "boolean" ? value : undefined;
  return typeof value === "string" || Number.isFinite(value) ? fromText(field, String(value)) : undefined;
}

export function hookFormValues(form: HookForm): Holder {
  const dotted = (path: Path) => path.join(".");

  function toForm(field: Field, bound: Bound | undefined, value: unknown, old: unknown): unknown {
    const { kind, item } = field;
    const [control] = bound?.controls ?? [];
    if (isUnread(value)) return old ?? "";
    if (kind === "object") {
      const part = (child: Field) =>
        toForm(child, bound?.parts.get(child.key), getAt(value, [child.key]), getAt(old, [child.key]));
      return {
        ...(isUnread(getAt(value, [REST])) && isObject(old) && old),
        ...Object.fromEntries(field.children.map((one) => [one.key, part(one)])),
      };
    }
    if (value === undefined || value === null) return BLANKS[kind] ?? (control || kind === "text" ? "" : null);
    // react-hook-form ticks a box, or chooses an option, only when the value is the same text.
    const asText = control && (isTickable(control) || control.localName === "select");
    if (item && Array.isArray(value)) {
      return value.map((one, at) => (asText ? textOf(one) : toForm(item, rowOf(bound, at), one, getAt(old, [at]))));
    }
    if (kind === "json" && !control) return shareJson(value).value ?? value;
    return control?.type === "radio" ? textOf(value) : value;
  }

  return {
    get: ({ field, path }, bound) => toDraft(field, bound, form.getValues(dotted(path)), dotted(path)),
    set({ field, path }, bound, value) {
      const [name, controls] = [dotted(path), allControls(bound)];
      if (controls[0] && controls.every(isLocked)) return false;
      const old = form.getValues(name);
      if (!staysPut(field, value, old, name)) return false;
      const shouldValidate = form.getFieldState(name).invalid;
      form.setValue(name, toForm(field, bound, value, old), { ...AS_TYPED, shouldValidate });
      return true;
    },
    isEdited: ({ path }) => form.getFieldState(dotted(path)).isDirty,
    subscribe: (listener) =>
      form.subscribe({
        formState: { values: true },
        callback: ({ name }) => listener(({ path }) => `${name}.`.startsWith(`${dotted(path)}.`)),
      }),
  };
}
