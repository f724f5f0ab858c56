// What was submitted, under the form's own labels. It is drawn only while it is open.

import { useState } from "react";
import { type Field, type Fields, getAt } from "../../core";
import { isPassword } from "./inputs";
import { isBlank, spelled } from "./values";

export function Details({ fields, values }: { fields: readonly Field[]; values: Fields }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Details</summary>
      {open && <Values fields={fields} values={values} />}
    </details>
  );
}

function Values({ fields, values }: { fields: readonly Field[]; values: unknown }) {
  return (
    <dl className="values">
      {fields
        .filter((field) => !isBlank(getAt(values, [field.key])))
        .map((field) => (
          <div key={field.key}>
            <dt>{field.label}</dt>
            <dd>
              <Value field={field} value={getAt(values, [field.key])} />
            </dd>
          </div>
        ))}
    </dl>
  );
}

function Value({ field, value }: { field: Field; value: unknown }) {
  const { item } = field;
  if (field.kind === "object") return <Values fields={field.children} values={value} />;
  if (item && Array.isArray(value)) {
    return [...value.entries()].map(([position, each]) => (
      <div key={position}>
        <Value field={item} value={each} />
      </div>
    ));
  }
  if (isPassword(field)) return "Hidden";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return field.choices.find((choice) => choice.value === value)?.label ?? spelled(value, 2);
}
