// Pages repeat what was entered in their own words: "Is Ines a resident?", "Volume: 7". Those parts are cut out,
// because the definition leaves the page before any consent.

import { tidy } from "../../core/hosts/page/labels";
import { type Control, isTickable } from "../../core/hosts/page/match";
import { attempt, widgetOf } from "../../core/hosts/page/widget";
import type { Schema } from "./definition";

/** Shorter text may well be one of the page's own words, unless it stands where a value would. */
const TELLING_CHARACTERS = 4;
const CUT = "…";

/** Takes the entered values out of one of an element's texts. `role` tells its label from its hint. */
export type Scrub = (owner: Element, role: string, text: string) => string;

/** Words that were there before a value was typed are no echo of it. */
const seen = new WeakMap<Element, Map<string, { text: string; scrubbed: string }>>();

function enteredIn(control: Control): { value: string; isTyped: boolean }[] {
  const widget = widgetOf(control);
  const entered = (values: unknown[], isTyped: boolean) =>
    values.flatMap((value) => (typeof value === "string" && value.trim() ? { value: tidy(value), isTyped } : []));
  if (widget) return entered([attempt(() => widget.get())].flat(), !widget.kind.startsWith("choice"));
  if (isTickable(control)) return entered(control.checked ? [control.labels?.[0]?.textContent] : [], false);
  const element: Element = control;
  if (!(element instanceof HTMLSelectElement)) return entered([control.value], true);
  const chosen = [...element.selectedOptions].filter((option) => option.value).map((option) => option.text);
  return entered(chosen, false);
}

function wordsIn(schema: Schema): string[] {
  const inside = schema.items ? [schema.items] : Object.values(schema.properties ?? {});
  return [schema.allOf?.[0]?.title ?? schema.title ?? "", schema["x-place"] ?? "", ...inside.flatMap(wordsIn)];
}

/** Words that `earlier` has are the page's own, whatever has been entered since. Keys are made from them. */
export function createScrub(controls: Control[], earlier: Schema): Scrub {
  const known = new Set(wordsIn(earlier));
  const entered = controls.flatMap(enteredIn).sort((one, other) => other.value.length - one.value.length);
  function scrub(text: string, hasChanged: boolean): string {
    if (known.has(text)) return text;
    let scrubbed = text;
    for (const { value, isTyped } of entered) {
      if (!scrubbed.includes(value)) continue;
      const isTelling = hasChanged || (isTyped && value.length >= TELLING_CHARACTERS);
      const before = isTelling ? "(?<![\\p{L}\\p{N}])" : "(?<=[:=(–—] ?\\p{Sc}?|- )";
      const literal = value.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
      scrubbed = scrubbed.replace(new RegExp(`${before}${literal}(?![\\p{L}\\p{N}])`, "gu"), CUT);
    }
    return scrubbed === text ? text : scrubbed.replace(/ ?[:=(–—-]? ?\p{Sc}?…\)?$/u, "");
  }
  return (owner, role, text) => {
    if (!text) return "";
    const texts = seen.get(owner) ?? new Map();
    const before = texts.get(role);
    if (before?.text !== text) texts.set(role, { text, scrubbed: scrub(text, before !== undefined) });
    seen.set(owner, texts);
    return texts.get(role).scrubbed;
  };
}
