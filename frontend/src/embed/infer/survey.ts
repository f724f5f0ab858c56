// Sorts a form's controls into fields, each with its words and the steps to it, and those that are no fields.

import { isCredential } from "../../core/form/credentials";
import { isDisplayed } from "../../core/hosts/page/displayed";
import { ownNameOf } from "../../core/hosts/page/labels";
import { type Control, controlsOf, notePasswords } from "../../core/hosts/page/match";
import { widgetOf } from "../../core/hosts/page/widget";
import { type Schema, strictest } from "./definition";
import { createScrub, type Scrub } from "./echoes";
import { isPlaceholder, type Step, stepsOf } from "./names";
import type { PageField } from "./pageField";
import { labelParts } from "./parts";
import { disclosureOf, reasonForSecrecy, reasonToSkip } from "./privacy";
import { findRepeatedGroups } from "./repeatedGroups";
import { withholdByPlace } from "./secretsByPlace";
import { createSectionFinder } from "./sections";
import { templateControlsOf } from "./templates";
import { keyFrom, withoutNumbers } from "./text";
import { labelOfField } from "./wording";

export interface Skipped {
  control: Control;
  label: string;
  reason: string;
}

export interface Survey {
  fields: PageField[];
  skipped: Skipped[];
  scrub: Scrub;
}

/** What the options of one question share. Any other control is a field by itself. */
function groupOf(control: Control): unknown {
  const name = ownNameOf(control);
  if (widgetOf(control)) return control;
  if (control.type === "checkbox") return name && !name.includes("[][") ? `checkbox ${name}` : control;
  if (control.type !== "radio") return control;
  if (name || control.name) return `radio ${name || control.name}`;
  // Vue's `v-model` ties radios together without a name.
  let group = control.parentElement;
  while (group && group.querySelectorAll("[type=radio]").length < 2) group = group.parentElement;
  return group ?? control;
}

function stepsFromLabel({ label, sections, controls }: PageField): Step[] {
  const key = keyFrom(label) || widgetOf(controls[0])?.kind || "field";
  const section = sections[0]?.title ?? "";
  return [{ key, place: withoutNumbers(section), longKey: section ? `${keyFrom(section)}_${key}` : undefined }];
}

/** Sorts the controls. The labels are still as the page has them, and there are no sections yet. */
function sortControls(form: HTMLFormElement): Omit<Survey, "scrub"> {
  const onPage = controlsOf(form);
  const templates = templateControlsOf(form, onPage);
  const fields: PageField[] = [];
  const skipped: Skipped[] = [];
  for (const members of Map.groupBy([...onPage, ...templates.keys()], groupOf).values()) {
    const controls = members as PageField["controls"];
    const [control] = controls;
    const drawn = widgetOf(control)?.element;
    const name = ownNameOf(control);
    const isOneOfMany = control.type === "checkbox" && (controls.length > 1 || name.endsWith("[]"));
    const isGroup = !drawn && (control.type === "radio" || isOneOfMany);
    const hasWords = drawn || control.type !== "hidden";
    const label = hasWords ? labelOfField(controls, isGroup) : "";
    const steps = name ? stepsOf(name) : [];
    const isHiddenTemplate = steps.some(isPlaceholder) && !templates.has(control) && !isDisplayed(drawn ?? control);
    const template = isHiddenTemplate ? control : templates.get(control);
    const reasons = controls.map((one) => reasonToSkip(one, label, template));
    const [first, ...rest] = controls.filter((_, at) => !reasons[at]);
    if (first) {
      fields.push({ controls: [first, ...rest], isGroup, name, label, sections: [], steps, template });
    } else if (!template) {
      skipped.push({ control, label, reason: reasons[0] ?? "" });
    }
  }
  labelParts(fields);
  for (const field of fields) field.secretBecause = reasonForSecrecy(field.controls[0], field.label);
  withholdByPlace(form, fields);
  for (const field of fields) {
    const said = field.controls.map((one) => disclosureOf(one, field.secretBecause !== undefined, field.template));
    field.disclosure = strictest(...said);
  }
  return { fields, skipped };
}

function mayBeRead({ disclosure, name, label, template }: PageField): boolean {
  return disclosure !== "never" && !template && !isCredential(name || label);
}

export function survey(form: HTMLFormElement, earlier: Schema): Survey {
  notePasswords(form);
  const { fields, skipped } = sortControls(form);
  const readable = fields.filter(mayBeRead).flatMap(({ controls }) => controls);
  const scrub = createScrub(readable, earlier);
  const sectionsOf = createSectionFinder(form, scrub);
  for (const one of skipped) one.label = scrub(one.control, "label", one.label);
  for (const field of fields) {
    const [control] = field.controls;
    field.label = scrub(control, "label", field.label);
    field.part &&= scrub(control, "part", field.part);
    const sections = sectionsOf(field.template ?? widgetOf(control)?.element ?? control);
    field.sections = sections.filter(({ title }) => title !== field.label);
    if (!field.name) field.steps = stepsFromLabel(field);
  }
  findRepeatedGroups(form, fields);
  return { fields, skipped, scrub };
}
