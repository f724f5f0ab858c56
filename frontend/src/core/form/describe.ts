// A value in words, whole, for a person who must decide on it.

import type { Field } from "../generated/wire";
import { ENGLISH } from "../words/words";
import { same } from "./canonical";
import { getAt, isObject } from "./paths";

export function describeValue(field: Field | undefined, value: unknown, t = ENGLISH): string {
  if (value === undefined || value === null) return "";
  const choice = field?.choices.find((one) => same(one.value, value));
  if (choice) return choice.label;
  if (typeof value === "boolean") return value ? t("Yes") : t("No");
  if (field?.item && Array.isArray(value)) {
    const { item } = field;
    return value.map((one) => `• ${describeValue(item, one, t).replaceAll("\n", "\n   ")}`).join("\n");
  }
  if (field?.kind === "object" && isObject(value)) {
    const lines = field.children.map((child) => {
      const text = describeValue(child, getAt(value, [child.key]), t);
      // A password is not spelled out on screen, but the person sees which item keeps it.
      return text && `${child.label}: ${child.disclosure === "never" ? t("(kept, not shared)") : text}`;
    });
    return lines.filter(Boolean).join("\n");
  }
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}
