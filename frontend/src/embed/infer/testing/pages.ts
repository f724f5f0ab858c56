// Puts markup on the page, and reads it as the dock would: through a derived definition and the matcher.

import { controlsByPath, createMatcher } from "../../../core/hosts/page/match";
import { setWidgets } from "../../../core/hosts/page/widget";
import { list, form as manifestOf, object, text } from "../../../core/testing/forms";
import { derive, describe, pathOf } from "..";

export function show(inside, attributes = "") {
  document.body.innerHTML = `<form data-codraft ${attributes}>${inside}</form>`;
  return document.querySelector("form");
}

/** Each widget is `[control's selector, element's selector, kind, value]`. */
export function drawWidgets(form, ...widgets) {
  const made = widgets.map(([control, element, kind, value]) => {
    return { control: form.querySelector(control), element: form.querySelector(element), kind, get: () => value };
  });
  setWidgets(form, made);
}

/** The label of each derived field, by its name. */
export function labels(form) {
  return Object.fromEntries(describe(form).fields.map(({ name, label }) => [name, label]));
}

export function schemas(inside, attributes = "") {
  return derive(show(inside, attributes)).properties;
}

function specOf(schema) {
  const more = { disclosure: schema["x-codraft"]?.disclosure ?? "on_launch" };
  if (schema.items) return list(specOf(schema.items), more);
  return schema.properties ? object(specsIn(schema), more) : text(more);
}

function specsIn({ properties }) {
  return Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, specOf(schema)]));
}

export function matcherOf(form, definition = derive(form), onChange = () => {}) {
  const manifest = manifestOf(specsIn(definition));
  return { manifest, match: createMatcher(manifest, form, new AbortController().signal, onChange, pathOf) };
}

/** The value of each matched control, by its path. */
export function bound({ manifest, match }) {
  const found = manifest.fields.flatMap((field) => controlsByPath(field, match().children.get(field.key), [field.key]));
  return Object.fromEntries(found.map(([path, control]) => [path.join("."), control.value]));
}
