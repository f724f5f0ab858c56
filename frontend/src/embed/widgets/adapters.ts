// Which adapter a form needs. Each is a file of its own, which is loaded only for a form that shows its library's sign.

import type { Adapter } from "../../core/hosts/page/widget";

interface LazyAdapter {
  /** A selector for something in the form, or a test of the form. */
  sign: string | ((form: HTMLFormElement) => boolean);
  load(): Promise<{ adapter: Adapter }>;
}

/** A library's own adapter comes before the general ones for ARIA roles, and so wins. */
export const ADAPTERS: LazyAdapter[] = [];
