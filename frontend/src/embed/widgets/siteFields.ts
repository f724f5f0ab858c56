// `Codraft.field`: the fields that a site has registered. The adapter for them is `siteField.ts`, a lazy part.

import type { WidgetKind } from "../../core/hosts/page/widget";

export type SiteOption = string | { value: unknown; label: string };

/** Each function is given the element, since a selector may match one in every row. */
export interface SiteField {
  /** What the person sees, in the field's own type. It is called on every keystroke in the form. */
  get(element: HTMLElement): unknown;
  /** `null` empties the field. It may return a promise. */
  set(value: unknown, element: HTMLElement): unknown;
  /** In place of the element's own name. */
  name?: string;
  label?: string;
  /** By default, what `get` and `options` suggest. */
  type?: WidgetKind | "string" | "integer" | "array";
  options?: SiteOption[] | ((element: HTMLElement) => SiteOption[]);
}

/** By selector. */
export const siteFields = new Map<string, SiteField>();
