// The native control for each kind of value. None checks or corrects anything: what is typed is what the draft holds.

import { type ComponentProps, type ComponentType, useState } from "react";
import type { Field } from "../../core";
import { isPasswordInAnotherLanguage } from "../../core/form/credentials";
import type { SearchReferences } from "./references";
import { spelled } from "./values";

export interface InputProps {
  field: Field;
  value: unknown;
  onChange: (value: unknown) => void;
  /** Its id, name, ARIA state and `fieldProps`. */
  attributes: Pick<ComponentProps<"input">, "id" | "name" | "className" | "aria-describedby">;
  searchReferences: SearchReferences;
}

const LONGEST_LINE = 1000;

const FORMATS: Record<string, ComponentProps<"input">> = {
  date: { type: "date", max: "9999-12-31" },
  "date-time": { placeholder: "2030-01-31 14:30" },
  time: { placeholder: "14:30" },
  email: { inputMode: "email" },
  uri: { inputMode: "url" },
  password: { type: "password", autoComplete: "new-password" },
  cron: { className: "control code", spellCheck: false },
};

function isParagraph({ rules }: Field): boolean {
  return Number(rules.maxLength) > LONGEST_LINE;
}

export function isPassword({ rules, disclosure, key }: Field): boolean {
  const isNamedSo = /pass(word|phrase)/i.test(key) || isPasswordInAnotherLanguage(key);
  return rules.format === "password" || (disclosure === "never" && isNamedSo);
}

/** A list of short, plain texts is typed as lines in one box. */
export function isLines({ item }: Field): boolean {
  if (item?.kind !== "text" || item.rules.format || item.reference) return false;
  return item.disclosure !== "never" && !isParagraph(item);
}

export function isWide(field: Field): boolean {
  return field.kind === "json" || Number(field.rules.maxLength) >= LONGEST_LINE;
}

function Text({ field, value, onChange, attributes }: InputProps) {
  const text = spelled(value);
  // A one-line input would drop the line breaks of a patched value. The box then stays, or the focus would be lost.
  const [hadLineBreak, setHadLineBreak] = useState(false);
  if (!hadLineBreak && text.includes("\n")) setHadLineBreak(true);
  const format = FORMATS[isPassword(field) ? "password" : String(field.rules.format)];
  return hadLineBreak || (isParagraph(field) && !format) ? (
    <textarea {...attributes} value={text} onChange={(event) => onChange(event.target.value)} />
  ) : (
    <input {...attributes} {...format} value={text} onChange={(event) => onChange(event.target.value)} />
  );
}

/** Text that is not exactly how JSON writes a number, such as "1." or "007", stays text under the caret. */
function numberOrText(text: string): number | string {
  const number = Number(text);
  const isExact = Number.isFinite(number) && JSON.stringify(number) === text;
  // 1.234 is over a thousand in German, so it is left for the submit to read in the person's locale.
  const mayHaveThousands = /^-?[1-9]\d{0,2}\.\d{3}$/.test(text);
  return isExact && !mayHaveThousands ? number : text;
}

function Numeric({ field, value, onChange, attributes }: InputProps) {
  // A phone's number pad has no minus sign.
  const pad = field.kind === "integer" ? "numeric" : "decimal";
  return (
    <input
      {...attributes}
      inputMode={Number(field.rules.minimum) >= 0 ? pad : undefined}
      value={spelled(value)}
      onChange={({ target }) => onChange(target.value === "" ? undefined : numberOrText(target.value))}
    />
  );
}

function Checkbox({ value, onChange, attributes }: InputProps) {
  return (
    <input
      {...attributes}
      className="checkbox"
      type="checkbox"
      checked={value === true}
      onChange={(event) => onChange(event.target.checked)}
    />
  );
}

function Select({ field, value, onChange, attributes }: InputProps) {
  const chosen = spelled(value);
  const options = new Map(field.choices.map((choice) => [spelled(choice.value), choice]));
  return (
    <select {...attributes} value={chosen} onChange={(event) => onChange(options.get(event.target.value)?.value)}>
      {!options.has("") && (field.empty === null || chosen === "") && <option value="">Choose…</option>}
      {/* A draft may be older than the form's list of choices. */}
      {!options.has(chosen) && chosen !== "" && <option>{chosen}</option>}
      {[...options].map(([text, { label }]) => (
        <option key={text} value={text}>
          {label}
        </option>
      ))}
    </select>
  );
}

function Json({ value, onChange, attributes }: InputProps) {
  return (
    <textarea
      {...attributes}
      className="control code roomy"
      placeholder="JSON"
      spellCheck={false}
      value={spelled(value, 2)}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

function Lines({ value, onChange, attributes }: InputProps) {
  return (
    <textarea
      {...attributes}
      placeholder="One on each line"
      value={Array.isArray(value) ? value.join("\n") : ""}
      onChange={({ target }) => onChange(target.value === "" ? [] : target.value.split("\n"))}
    />
  );
}

export const INPUTS: Record<Field["kind"], ComponentType<InputProps>> = {
  text: Text,
  integer: Numeric,
  number: Numeric,
  boolean: Checkbox,
  choice: Select,
  json: Json,
  list: Lines,
  object: Json,
};
