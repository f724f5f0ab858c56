// A react-hook-form's values, through its own `getValues` and `setValue`, so that it needs no native control.

import type { FieldValues, UseFormReturn } from "react-hook-form";
import { shareJson } from "../../form/json";
import { getAt, isObject, type Path } from "../../form/paths";
import { asList, isBlank, isUnread } from "../../form/values";
import type { Field } from "../../generated/wire";
import { isLocked } from "./control";
import type { Holder } from "./holder";
import { allControls, isTickable, type Matched } from "./match";
import { fromText, isSecret, textOf, UNDECLARED, withoutSpareRows } from "./values";

export type HookForm = Pick<UseFormReturn<FieldValues>, "getValues" | "setValue" | "getFieldState" | "subscribe">;

const AS_TYPED = { shouldDirty: true, shouldTouch: true };
const BLANKS: Partial<Record<Field["kind"], unknown>> = { boolean: false, list: [] };

const rowOf = (matched: Matched | undefined, at: number) => [...(matched?.children.values() ?? [])][at];

function blankLike(value: unknown): unknown {
  if (Array.isArray(value)) return [];
  if (typeof value === "boolean") return false;
  return typeof value === "object" ? null : "";
}

function hasUndeclared({ children }: Field, row: unknown): boolean {
  return isObject(row) && Object.keys(row).some((key) => !children.some((child) => child.key === key));
}

/** False if a write would move a value that is not read to another row, or bring back one whose row has gone. */
function keepsUnreadInPlace(field: Field, value: unknown, old: unknown, place: string): boolean {
  if (isUnread(value)) return value.unreadIn === place;
  const inner = (child: Field, key: string | number) =>
    keepsUnreadInPlace(child, getAt(value, [key]), getAt(old, [key]), `${place}.${key}`);
  const { item, children } = field;
  if (item && Array.isArray(value)) return value.every((_, at) => inner(item, at));
  const undeclared = getAt(value, [UNDECLARED]);
  if (isUnread(undeclared) && (undeclared.unreadIn !== place || !hasUndeclared(field, old))) return false;
  return children.every((child) => inner(child, child.key));
}

/** `place` is the value's name in the form. */
function toDraft(field: Field, matched: Matched | undefined, value: unknown, place: string): unknown {
  const { kind, item } = field;
  if (isSecret(field, matched)) return { unreadIn: place };
  if (kind === "object") {
    const inner = (child: Field) =>
      toDraft(child, matched?.children.get(child.key), getAt(value, [child.key]), `${place}.${child.key}`);
    const entries = field.children.map((child) => [child.key, inner(child)]);
    if (hasUndeclared(field, value)) entries.push([UNDECLARED, { unreadIn: place }]);
    return Object.fromEntries(entries.filter(([, held]) => held !== undefined));
  }
  if (item) {
    // A lone checkbox gives its value, and not a list.
    const rows = Array.isArray(value) || isBlank(value) ? asList(value) : [value];
    return withoutSpareRows(rows.map((row, at) => toDraft(item, rowOf(matched, at), row, `${place}.${at}`)));
  }
  if (value instanceof Date) return value.toJSON()?.slice(0, field.rules.format === "date" ? 10 : undefined);
  if (kind === "json") return textOf(value) || undefined;
  if (typeof value === "boolean") return value || kind === "boolean" ? value : undefined;
  return typeof value === "string" || Number.isFinite(value) ? fromText(field, String(value)) : undefined;
}

export function hookFormValues(form: HookForm): Holder {
  const dotted = (path: Path) => path.join(".");

  function toForm(field: Field, matched: Matched | undefined, value: unknown, old: unknown): unknown {
    const { kind, item } = field;
    const [control] = matched?.controls ?? [];
    if (isUnread(value)) return old ?? "";
    if (kind === "object") {
      const inner = (child: Field) =>
        toForm(child, matched?.children.get(child.key), getAt(value, [child.key]), getAt(old, [child.key]));
      const keepsUndeclared = isUnread(getAt(value, [UNDECLARED])) && isObject(old);
      return {
        ...(keepsUndeclared ? old : {}),
        ...Object.fromEntries(field.children.map((one) => [one.key, inner(one)])),
      };
    }
    if (value === undefined || value === null) return BLANKS[kind] ?? (control || kind === "text" ? "" : null);
    // react-hook-form ticks a box, or chooses an option, only when the value is the same text.
    const asText = control && (isTickable(control) || control.localName === "select");
    if (item && Array.isArray(value)) {
      return value.map((one, at) => (asText ? textOf(one) : toForm(item, rowOf(matched, at), one, getAt(old, [at]))));
    }
    if (kind === "json" && !control) return shareJson(value).value ?? value;
    return control?.type === "radio" ? textOf(value) : value;
  }

  function wipe(value: unknown, path: Path): void {
    if (path.length > 0 && !form.getFieldState(dotted(path)).isDirty) return;
    if (isObject(value) && Object.getPrototypeOf(value) === Object.prototype) {
      for (const [key, inner] of Object.entries(value)) wipe(inner, [...path, key]);
    } else {
      form.setValue(dotted(path), blankLike(value), { shouldDirty: true });
    }
  }

  return {
    wipe: () => wipe(form.getValues(), []),
    get: ({ field, path }, matched) => toDraft(field, matched, form.getValues(dotted(path)), dotted(path)),
    set({ field, path }, matched, value) {
      const name = dotted(path);
      const controls = allControls(matched);
      if (controls[0] && controls.every(isLocked)) return false;
      const old = form.getValues(name);
      if (!keepsUnreadInPlace(field, value, old, name)) return false;
      const shouldValidate = form.getFieldState(name).invalid;
      form.setValue(name, toForm(field, matched, value, old), { ...AS_TYPED, shouldValidate });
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
