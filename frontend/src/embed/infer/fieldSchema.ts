// The schema of one field, and how it follows a page that changes.

import { isCredential } from "../../core/form/credentials";
import { widgetOf } from "../../core/hosts/page/widget";
import { type Disclosure, type Schema, strictest } from "./definition";
import type { Scrub } from "./echoes";
import { isDatePart, type Step } from "./names";
import type { PageField } from "./pageField";
import { dateBoundsOf, rulesOf } from "./rules";
import { clip, inWords, withoutNumbers } from "./text";
import { hintsOf } from "./wording";

export const TITLE_CHARACTERS = 160;
export const DESCRIPTION_CHARACTERS = 600;
const BOUNDS = ["format", "pattern", "minLength", "maxLength", "minimum", "maximum", "multipleOf"] as const;
/** The server reads a longer title as a sentence, in which "secret" is only a word. */
const NAME_WORDS = 4;

function lookupOf({ controls: [control] }: PageField): string | undefined {
  const holder = [control, widgetOf(control)?.element].map((one) => one?.closest("[data-codraft-lookup]:not(form)"));
  const scope = holder.find(Boolean)?.getAttribute("data-codraft-lookup")?.trim() ?? "";
  return /^(?!\.\.?$)[^/\p{Cc}\p{Cs}]{1,240}$/u.test(scope) ? scope : undefined;
}

/** A row's own number is left out: "Item 2 cost" is every row's "Item cost". */
function labelOf(field: PageField, path: Step[]): string {
  const ownKey = path.findLast(({ isRow }) => !isRow)?.key ?? "";
  if (isDatePart(field.name) || !field.label) return inWords(ownKey) || ownKey;
  const row = path.findLast(({ isRow }) => isRow);
  if (!row) return field.label;
  const isPartOfName = /\d/.test(ownKey) && field.name !== "";
  return (
    (isPartOfName ? field.label : withoutNumbers(field.label.replace(/__\w+__|NEW_RECORD/g, ""))) || inWords(ownKey)
  );
}

function isNamedLikeCredential({ type, title = "", allOf }: Schema, key: string): boolean {
  const titles = [title, allOf?.[0]?.title ?? ""].filter((one) => one.split(" ").length <= NAME_WORDS);
  return type !== "boolean" && [key, ...titles].some(isCredential);
}

/** What the form says about disclosure wins on the server, so `opt_in` must not open a field named like a credential. */
export function setDisclosure(schema: Schema, key: string, wanted: Disclosure | undefined): void {
  const before = schema["x-codraft"]?.disclosure;
  // Where the definition was silent, the server may have withheld the field. Saying `on_launch` would open it.
  let disclosure = strictest(before, wanted === "on_launch" ? undefined : wanted);
  if (disclosure === before) return;
  if (!before && isNamedLikeCredential(schema, key)) disclosure = "never";
  schema["x-codraft"] = { ...schema["x-codraft"], disclosure };
}

/** `isAmbiguous`: another field beside it has the same label. */
export function schemaOfField(field: PageField, path: Step[], isAmbiguous: boolean, scrub: Scrub): Schema {
  const [control] = field.controls;
  const { schema, notes } = rulesOf(control, field.isGroup);
  const label = clip(labelOf(field, path), TITLE_CHARACTERS);
  const section = path.some(({ isRow }) => isRow) ? undefined : field.sections[0]?.title;
  // "Month" says nothing without the question that its fieldset asks.
  const isDateBox =
    /^(day|month|year)$/i.test(label) &&
    !isDatePart(field.name) &&
    field.sections[0]?.element.matches("fieldset,[role=group]");
  const before = section && (isAmbiguous || isDateBox) ? clip(section, TITLE_CHARACTERS / 2) : "";
  schema.title = [before, label, clip(field.part ?? "", TITLE_CHARACTERS / 2)].filter(Boolean).join(": ");
  // The server knows a sensitive field by a short title too.
  if (schema.title !== label) schema.allOf = [{ title: label }];
  const hints = [...hintsOf(field.controls, field.isGroup), ...dateBoundsOf(control)].filter(
    // A hint that repeats a value is left out whole: the rest of it is about that value.
    (hint, at) => hint !== `Placeholder: ${label}` && hint !== label && scrub(control, `hint ${at}`, hint) === hint,
  );
  const autocomplete = control.getAttribute("autocomplete")?.trim() ?? "";
  const purpose = /^(on|off|nope|false|new-password|)$/i.test(autocomplete) ? [] : [`Autocomplete: ${autocomplete}`];
  const sentences = [...(section ? [`Section: ${section}`] : []), ...new Set(hints), ...notes, ...purpose];
  const description = sentences.map((one) => (/[.!?。]$/.test(one) ? one : `${one}.`)).join(" ");
  schema.description = clip(description, DESCRIPTION_CHARACTERS) || undefined;
  const lookup = lookupOf(field);
  if (lookup) schema["x-codraft"] = { ...schema["x-codraft"], lookup };
  const isSaidOnControl = control.hasAttribute("data-codraft-disclosure");
  const opensSection = field.disclosure === "on_launch" && !isNamedLikeCredential(schema, path.at(-1)?.key ?? "");
  if (isSaidOnControl || opensSection) {
    schema["x-codraft"] = { ...schema["x-codraft"], disclosure: field.disclosure };
  }
  return schema;
}

/**
 * A known field keeps its words, which pages change for passing reasons. It takes on a new type, as when a text box
 * becomes a select, and loses each bound that the page no longer has.
 */
export function follow(known: Schema, field: PageField): void {
  const present = rulesOf(field.controls[0], field.isGroup).schema;
  const [was, is] = [known.items ?? known, present.items ?? present];
  const options = is["x-codraft"]?.options;
  const isAnotherKind = was.type !== is.type || was["x-codraft"]?.options !== options;
  for (const bound of BOUNDS) if (was[bound] !== is[bound]) delete was[bound];
  if (!isAnotherKind) return;
  was.type = is.type;
  was["x-codraft"] = { ...was["x-codraft"], options };
}
