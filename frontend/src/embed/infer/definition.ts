import type { Field } from "../../core/generated/wire";

export type Disclosure = Field["disclosure"];

/** The part of JSON Schema that a derived definition uses. */
export type Schema = {
  type: "object" | "array" | "string" | "number" | "integer" | "boolean";
  title?: string;
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  allOf?: { title: string }[];
  format?: string;
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  multipleOf?: number;
  uniqueItems?: true;
  /** Where a field stands whose key was made from its label. The same label in another place is another field. */
  "x-place"?: string;
  "x-codraft"?: { disclosure?: Disclosure; options?: "page"; lookup?: string; instructions?: string };
};

/** A JSON Schema as it is sent and stored. */
export type Definition = Record<string, unknown>;

const BY_STRICTNESS = [undefined, "on_launch", "opt_in", "never"] as const;

export function strictest(...all: (Disclosure | undefined)[]): Disclosure | undefined {
  return BY_STRICTNESS.findLast((one) => all.includes(one));
}
