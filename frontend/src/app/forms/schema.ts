// The built-in forms, read from the same file that the server validates with. There is no second field list, and
// these forms can be drawn and typed in before the server has answered anything.

import schemas from "../../../../contracts/codraft_contracts/form_schemas.json";
import type { Field, Fields, FormManifest } from "../../core";

/** As much of a manifest as it takes to draw a form. */
export type FormSpec = Pick<FormManifest, "id" | "title" | "submitLabel" | "fields">;

export interface Policy {
  disclosure?: Field["disclosure"];
  uiId?: string;
  /** The registry scope whose names the field takes. */
  reference?: string;
  /** The field is submitted only while other fields hold these values. */
  onlyWhen?: Fields;
}

interface Property extends Record<string, unknown> {
  type: string;
  title?: string;
  description?: string;
  enum?: string[];
  items?: Property;
  "x-codraft"?: Policy;
}

interface Schema {
  title: string;
  "x-codraft": { id: string; submitLabel: string };
  required: string[];
  properties: Record<string, Property>;
}

const KINDS: Record<string, Field["kind"]> = { integer: "integer", boolean: "boolean", array: "list", object: "json" };

function toField(formId: string, key: string, property: Property, required: boolean): Field {
  const kind = property.enum ? "choice" : (KINDS[property.type] ?? "text");
  return {
    name: key,
    key,
    label: property.title ?? "",
    description: property.description ?? "",
    kind,
    required,
    disclosure: property["x-codraft"]?.disclosure ?? "on_launch",
    withheldBecause: null,
    uiId: property["x-codraft"]?.uiId ?? `${formId}-${key}`,
    empty: property.default ?? null,
    choices: (property.enum ?? []).map((value) => ({ value, label: value })),
    rules: property,
    children: [],
    item: property.items ? toField(formId, key, property.items, false) : null,
  };
}

export function builtInForm(id: string): FormSpec & { policyOf(field: Field): Policy } {
  const schema = (schemas as unknown as Schema[]).find((candidate) => candidate["x-codraft"].id === id);
  if (!schema) throw new Error(`form_schemas.json has no form ${id}`);
  const { title, properties, required } = schema;
  return {
    id,
    title,
    submitLabel: schema["x-codraft"].submitLabel,
    fields: Object.entries(properties).map(([key, property]) => toField(id, key, property, required.includes(key))),
    policyOf: (field) => properties[field.key]?.["x-codraft"] ?? {},
  };
}
