// One field: its label, control, hint and error. It watches its own value only, so a keystroke renders one of these.

import { LockSimpleIcon, WarningCircleIcon } from "@phosphor-icons/react";
import { type ReactNode, useCallback, useSyncExternalStore } from "react";
import { type Field, nameOf, type Path } from "../../core";
import { FieldMark, useDraftField } from "../../react";
import { errorAt } from "./feedback";
import type { Form } from "./form";
import { INPUTS, isWide } from "./inputs";
import { ScheduleNote } from "./ScheduleNote";
import { Typeahead } from "./Typeahead";
import { spelled } from "./values";

export interface FieldProps {
  form: Form;
  field: Field;
  path: Path;
}

export interface ControlProps extends FieldProps {
  /** Goes beside the label. */
  aside?: ReactNode;
  /** Takes a whole row of the grid, as a long text does anyway. */
  wide?: boolean;
}

/** A list's items share one field, and so one `uiId`. */
export function elementId({ field, path }: FieldProps): string {
  return [field.uiId, ...path.filter((step) => typeof step === "number")].join(":");
}

export function useError({ form, path }: FieldProps, deep: boolean): string {
  return useSyncExternalStore(form.feedback.subscribe, () => errorAt(form.feedback.get(), nameOf(path), deep));
}

export function useDerived<T>({ form: { draft }, path }: FieldProps, derive: (value: unknown) => T): T {
  const top = String(path[0]);
  const subscribe = useCallback((listener: () => void) => draft.watch(top, listener), [draft, top]);
  return useSyncExternalStore(subscribe, () => derive(draft.get(path)));
}

export function Control(props: ControlProps) {
  const { form, field, path, aside, wide } = props;
  const Input = field.kind === "text" && field.reference ? Typeahead : INPUTS[field.kind];
  const [value, setValue] = useDraftField(form.draft, path);
  const error = useError(props, true);
  const id = elementId(props);
  const mustBeFilled = field.required && field.kind !== "boolean";
  const attributes = {
    id,
    name: nameOf(path),
    className: "control",
    "aria-required": mustBeFilled || undefined,
    "aria-invalid": error ? true : undefined,
    "aria-describedby": describedBy(id, field, error),
    ...form.assist.fieldProps(path),
  };
  return (
    <>
      <div className={wide || isWide(field) ? "field wide" : "field"} data-kind={field.kind}>
        <div className="field-label">
          <label htmlFor={id}>{field.label}</label>
          {mustBeFilled && (
            <span className="aside" aria-hidden>
              Required
            </span>
          )}
          {field.disclosure === "never" && (
            <span className="aside">
              <LockSimpleIcon aria-hidden weight="bold" />
              Never shared
            </span>
          )}
          {aside}
          <FieldMark assist={form.assist} path={path} />
        </div>
        <Input
          field={field}
          value={value}
          onChange={setValue}
          attributes={attributes}
          searchReferences={form.searchReferences}
        />
        <Notes id={id} field={field} error={error} />
      </div>
      {field.rules.format === "cron" && <ScheduleNote cron={spelled(value)} draft={form.draft} />}
    </>
  );
}

function hintOf({ description, branchValues }: Field): string {
  if (!branchValues) return description;
  const listed = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(branchValues);
  const which = branchValues.length === 1 ? "that" : "one of those";
  return `${description} Write ${listed} if you mean ${which}: other fields depend on it.`.trim();
}

export function describedBy(id: string, field: Field, error: string): string | undefined {
  return [error && `${id}:error`, hintOf(field) && `${id}:hint`].filter(Boolean).join(" ") || undefined;
}

export function Notes({ id, field, error }: { id: string; field: Field; error: string }) {
  const hint = hintOf(field);
  return (
    <>
      {error && (
        <p id={`${id}:error`} className="field-error">
          <WarningCircleIcon aria-hidden weight="fill" />
          {error}
        </p>
      )}
      {hint && (
        <p id={`${id}:hint`} className="hint">
          {hint}
        </p>
      )}
    </>
  );
}
