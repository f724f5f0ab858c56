// Which adapter a form needs. Each is a file of its own, which is loaded only for a form that shows its library's sign.

import type { Adapter } from "../../core/hosts/page/widget";
import { jQueryData } from "./jquery";

interface LazyAdapter {
  /** A selector for something in the form, or a test of the form. */
  sign: string | ((form: HTMLFormElement) => boolean);
  load(): Promise<{ adapter: Adapter }>;
}

/** For a library that leaves nothing in the form. */
const inPage = (selector: string) => () => document.querySelector(selector) !== null;

/** It leaves no mark at all. Its instance shares a name with jQuery UI's, which has no `picker`. */
const hasBootstrapDatepicker = (form: HTMLFormElement) =>
  [...form.querySelectorAll<HTMLElement>("input, .date")].some(
    (one) => one.dataset.provide === "datepicker" || jQueryData<{ picker?: unknown }>(one, "datepicker")?.picker,
  );

/** A library's own adapter comes before the general ones for ARIA roles, and so wins. */
export const ADAPTERS: LazyAdapter[] = [
  { sign: ".select2-hidden-accessible", load: () => import("./selects/select2") },
  { sign: "[data-choice=active]", load: () => import("./selects/choices") },
  { sign: ".tomselected, .selectized", load: () => import("./selects/tomSelect") },
  { sign: ".ss-main", load: () => import("./selects/slimSelect") },
  { sign: ".chosen-container", load: () => import("./selects/chosen") },
  { sign: ".bootstrap-select", load: () => import("./selects/bootstrapSelect") },
  { sign: ".flatpickr-input", load: () => import("./dates/flatpickr") },
  { sign: ".hasDatepicker", load: () => import("./dates/jqueryUi") },
  { sign: hasBootstrapDatepicker, load: () => import("./dates/bootstrapDatepicker") },
  { sign: inPage(".pika-single.is-bound"), load: () => import("./dates/pikaday") },
  { sign: inPage(".air-datepicker-global-container, .air-datepicker"), load: () => import("./dates/airDatepicker") },
  { sign: ".ql-editor", load: () => import("./editors/quill") },
  { sign: ".ProseMirror", load: () => import("./editors/proseMirror") },
  { sign: ".ck-editor__editable", load: () => import("./editors/ckeditor") },
  { sign: ".tox-tinymce, .mce-content-body", load: () => import("./editors/tinymce") },
  { sign: "trix-editor", load: () => import("./editors/trix") },
  { sign: "[data-lexical-editor]", load: () => import("./editors/lexical") },
  { sign: ".el-date-editor", load: () => import("./frameworks/elementPlusDate") },
  { sign: ".MuiPickersInputBase-root", load: () => import("./frameworks/muiDateField") },
  { sign: ".react-datepicker__input-container", load: () => import("./frameworks/reactDatepicker") },
  { sign: "[inputmode=numeric], [inputmode=decimal]", load: () => import("./frameworks/reactNumberFormat") },
  { sign: "[role=combobox], [aria-haspopup=listbox]", load: () => import("./aria/combobox") },
  { sign: "[role=listbox]", load: () => import("./aria/listbox") },
  {
    sign: "[role=switch], [role=checkbox], [role=radio], [role=group] [type=checkbox]",
    load: () => import("./aria/toggles"),
  },
  { sign: "[contenteditable]", load: () => import("./editors/contentEditable") },
];
