// What the page shows at the shared fields beside their values: present options, errors, and which fields are missing.

import { finderOf, findWithheld, withoutFindings } from "../core/form/findWithheld";
import { nameOf, type Path } from "../core/form/paths";
import { fieldAt } from "../core/form/slots";
import {
  PAGE_BYTES,
  PAGE_ERROR_CHARACTERS,
  PAGE_LABEL_CHARACTERS,
  PAGE_OPTIONS_PER_FIELD,
  type PageField,
  type PageOption,
} from "../core/generated/wire";
import { isLocked } from "../core/hosts/page/control";
import { DOM_VALUES } from "../core/hosts/page/domValues";
import { type Control, controlsOf } from "../core/hosts/page/match";
import { optionsOf } from "../core/hosts/page/options";
import type { PageDraft } from "../core/hosts/page/pageDraft";
import { attempt, widgetOf } from "../core/hosts/page/widget";
import { errorTextOf } from "./infer/errorText";
import { unsharedTexts } from "./unsharedTexts";

const cut = (text: string, length: number) => text.slice(0, length).toWellFormed();
const bytesOf = (value: unknown) => new TextEncoder().encode(JSON.stringify(value)).length;
const isUnusable = (control: Control) => widgetOf(control)?.isLocked?.() ?? (!widgetOf(control) && isLocked(control));

/** The name of a field in every row, such as `items.*.kind`. */
function nameInEveryRow(draft: PageDraft, path: Path): string {
  return fieldAt(draft.manifest, path)?.field.name ?? "";
}

/** Whether a field, and each field around it that takes a tick of its own, is ticked. */
function isShared(draft: PageDraft, path: Path, shared: readonly string[]): boolean {
  const fields = path.flatMap((_, depth) => fieldAt(draft.manifest, path.slice(0, depth + 1))?.field ?? []);
  const fromSlot = fields.slice(fields.findIndex(({ name }) => draft.slots.has(name)));
  return fromSlot.every(({ name, disclosure }, depth) => {
    const takesTick = depth === 0 || (disclosure === "opt_in" && fromSlot[depth - 1]?.disclosure !== "opt_in");
    return !takesTick || shared.includes(name);
  });
}

function withAtMost(count: number, shown: PageField): PageField {
  const { options } = shown;
  return options && options.length > count ? { ...shown, options: options.slice(0, count), moreOptions: true } : shown;
}

function fitting(page: Map<string, PageField>): Record<string, PageField> {
  for (let count = PAGE_OPTIONS_PER_FIELD; ; count = Math.floor(count / 2)) {
    const fitted = Object.fromEntries([...page].map(([name, shown]) => [name, withAtMost(count, shown)]));
    if (bytesOf(fitted) <= PAGE_BYTES) return fitted;
    if (count === 0) return {};
  }
}

function sendable(options: PageOption[]): PageOption[] {
  return options
    .filter(({ value }) => typeof value !== "string" || value === cut(value, PAGE_LABEL_CHARACTERS))
    .map(({ value, label }) => ({ value, label: cut(label, PAGE_LABEL_CHARACTERS) }));
}

export function shownAt(draft: PageDraft, shared: readonly string[]): Record<string, PageField> | undefined {
  const page = new Map<string, PageField>();
  const note = (name: string, shown: PageField) => page.set(name, { ...shown, ...page.get(name) });
  const { fields } = draft.read();
  const sharedControls = draft.controlsByPath().filter(([path]) => isShared(draft, path, shared));
  const sharedBoxes = sharedControls.map(([, control]) => control);
  const fieldBoxes = draft.controlsByPath().map(([, control]) => control);
  const findInOption = finderOf(unsharedTexts(fieldBoxes, sharedBoxes));
  let findInError: ReturnType<typeof finderOf> | undefined;

  for (const [name, group] of Map.groupBy(sharedControls, ([path]) => nameOf(path))) {
    const path = group[0]?.[0] ?? [];
    const controls = group.map(([, control]) => control);
    const field = fieldAt(draft.manifest, path)?.field;
    const options = field && attempt(() => optionsOf(field, controls));
    // A page may make options of what was typed elsewhere, as in "Who was driving?".
    const safeOptions = options?.filter(({ label }) => findInOption(label).length === 0) ?? [];
    if (safeOptions.length > 0) note(nameInEveryRow(draft, path), { options: sendable(safeOptions) });
    const hasMore =
      safeOptions.length < (options?.length ?? 0) || controls.some((control) => widgetOf(control)?.hasMoreOptions?.());
    if (hasMore) note(nameInEveryRow(draft, path), { options: [], moreOptions: true });
    // A site's error may quote another field, which the person may have withheld.
    const error = attempt(() => errorTextOf(controls));
    if (!error) continue;
    // Only an error is reason to look into passwords, and into controls that are no field.
    findInError ??= finderOf(unsharedTexts(controlsOf(draft.form), sharedBoxes));
    const quotes = [...findWithheld(error, draft.manifest, fields, shared), ...findInError(error)];
    quotes.sort((one, other) => one.start - other.start);
    note(name, { error: cut(withoutFindings(error, quotes, "…"), PAGE_ERROR_CHARACTERS) });
  }
  // A form library holds values that have no control, and a list may have no row yet.
  const slots = draft.holder === DOM_VALUES ? draft.controls() : [];
  for (const [{ field }, controls] of slots) {
    const isAbsent = !field.item && (controls as Control[]).every(isUnusable);
    if (isAbsent && shared.includes(field.name)) note(field.name, { absent: true });
  }
  return page.size > 0 ? fitting(page) : undefined;
}
