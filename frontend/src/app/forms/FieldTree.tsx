// Any field, drawn from the form's tree. A section or a list renders again only when its own shape changes.

import { PlusIcon, TrashIcon } from "@phosphor-icons/react";
import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import type { Field } from "../../core";
import { halfTypedIn } from "../../core/hosts/controls";
import { FieldMark } from "../../react";
import {
  Control,
  type ControlProps,
  describedBy,
  elementId,
  type FieldProps,
  Notes,
  useDerived,
  useError,
} from "./Control";
import { isLines } from "./inputs";
import { initialValue, isBlank, isTouched, missingDefaults, newRow, spelled } from "./values";
import { WhileItApplies } from "./WhileItApplies";

/** The fields of the form, or of the section at `path`. */
export function FieldGrid({ form, fields, path }: Omit<FieldProps, "field"> & { fields: readonly Field[] }) {
  // A field that decides which others are used gets a row of its own.
  const deciding = new Set(fields.flatMap((field) => Object.keys(field.onlyWhen ?? {})));
  return (
    <div className="fields">
      {fields.map((field) => {
        const aside = fields
          .filter((sibling) => field.onlyWhen && Object.hasOwn(field.onlyWhen, sibling.key))
          .map((sibling) => (
            <NotUsedNote
              key={sibling.key}
              form={form}
              field={sibling}
              path={[...path, sibling.key]}
              unless={field.onlyWhen?.[sibling.key]}
            />
          ));
        const own = { form, field, path: [...path, field.key] };
        const tree = <FieldTree key={field.key} {...own} aside={aside} wide={deciding.has(field.key)} />;
        if (!field.appliesWhen) return tree;
        return (
          <WhileItApplies key={field.key} {...own}>
            {tree}
          </WhileItApplies>
        );
      })}
    </div>
  );
}

/** A field that `onlyWhen` leaves out stays in sight, so that nothing typed or patched is hidden. This note says so. */
function NotUsedNote({ unless, ...deciding }: FieldProps & { unless: unknown }) {
  const isUnused = useDerived(deciding, (value) => !isBlank(value) && spelled(value) !== spelled(unless));
  return isUnused && <span className="aside">Not used with this “{deciding.field.label}”</span>;
}

function FieldTree(props: ControlProps) {
  const { item, kind } = props.field;
  if (kind === "object") return <Section {...props} />;
  return item && !isLines(props.field) ? <List {...props} item={item} /> : <Control {...props} />;
}

function Group({ children, onChange, ...props }: FieldProps & { children: ReactNode; onChange?: () => void }) {
  const { form, field, path } = props;
  const error = useError(props, false);
  const id = elementId(props);
  // The focus on a list's buttons counts as focus on the whole list.
  const isList = field.kind === "list";
  return (
    <fieldset
      id={id}
      className="group"
      tabIndex={-1}
      onChange={onChange}
      aria-describedby={describedBy(id, field, error)}
      data-invalid={error ? true : undefined}
      {...(isList && form.assist.fieldProps(path))}
    >
      <legend>{field.label}</legend>
      {isList && <FieldMark assist={form.assist} path={path} />}
      <Notes id={id} field={field} error={error} />
      {children}
    </fieldset>
  );
}

function Section(props: FieldProps) {
  const { form, field, path } = props;
  const isRow = typeof path.at(-1) === "number";
  const isOptional = !field.required && !isRow;
  const awaitsDefaults = useDerived(props, (value) => (isRow || Boolean(field.startsEmpty)) && isBlank(value));
  const hasOnlyDefaults = useDerived(
    props,
    (value) => Boolean(field.startsEmpty) && !isBlank(value) && !isTouched(field, value),
  );
  // Its defaults come with the first thing that is typed, since until then they would be shown and not stored.
  function addDefaults() {
    for (const write of missingDefaults(field, form.draft.get(path)))
      form.draft.set([...path, ...write.path], write.value);
  }
  const hint = hasOnlyDefaults
    ? "This section is left out until you fill in more of it."
    : "You may leave this whole section empty.";
  const needsHint = hasOnlyDefaults || (isOptional && field.children.some((child) => child.required));
  return (
    <Group {...props} onChange={awaitsDefaults ? addDefaults : undefined}>
      {needsHint && <p className="hint">{hint}</p>}
      <FieldGrid form={form} fields={field.children} path={path} />
      {isOptional && <EmptySectionButton {...props} />}
    </Group>
  );
}

/** Once touched, an optional section must be filled in, and unticking a box still counts as touching it. This resets it. */
function EmptySectionButton(props: FieldProps) {
  const { form, field, path } = props;
  if (!useDerived(props, (value) => (field.startsEmpty ? !isBlank(value) : isTouched(field, value)))) return null;
  function empty() {
    const section = document.getElementById(elementId(props));
    section?.focus();
    for (const input of section ? halfTypedIn(section) : []) input.value = "";
    form.draft.set(path, initialValue(field));
  }
  return (
    <button type="button" className="button small quiet" onClick={empty}>
      Empty this section<span className="visually-hidden">: {field.label}</span>
    </button>
  );
}

function List({ item, ...props }: FieldProps & { item: Field }) {
  const { form, field, path } = props;
  // Each row is keyed by its id, so that what only its controls hold, such as half a date, stays with it.
  const joinedIds = useDerived(props, () => form.draft.rowIds(path).join());
  const rowIds = joinedIds ? joinedIds.split(",") : [];
  const rows = useRef<HTMLOListElement>(null);
  const adder = useRef<HTMLButtonElement>(null);
  const full = rowIds.length >= Number(field.rules.maxItems);

  function add() {
    flushSync(() => form.draft.addRow(path, newRow(item)));
    rows.current?.lastElementChild?.querySelector<HTMLElement>("input, select, textarea, button")?.focus();
  }

  function remove(index: number) {
    adder.current?.focus();
    form.draft.removeRow(path, index);
  }

  return (
    <Group {...props}>
      <ol ref={rows} className="items">
        {rowIds.map((id, index) => {
          const label = `${field.label} ${index + 1}`;
          return (
            <li key={id}>
              <FieldTree form={form} field={{ ...item, label }} path={[...path, index]} />
              <button type="button" className="button icon" title="Remove" onClick={() => remove(index)}>
                <TrashIcon aria-hidden />
                <span className="visually-hidden">Remove {label}</span>
              </button>
            </li>
          );
        })}
      </ol>
      <button ref={adder} type="button" className="button small" aria-disabled={full} onClick={full ? undefined : add}>
        <PlusIcon aria-hidden />
        Add<span className="visually-hidden"> to {field.label}</span>
      </button>
    </Group>
  );
}
