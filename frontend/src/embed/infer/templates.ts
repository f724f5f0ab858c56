// A list may have no row yet, only the markup that its "Add" button copies. That tells the list's fields too.

import type { Control } from "../../core/hosts/page/match";
import { isPlaceholder, stepsOf } from "./names";

/** Where Symfony, Cocoon and their like keep a row's markup as text. */
const ATTRIBUTES = ["data-prototype", "data-association-insertion-template", "data-template", "data-fields"];
const HOLDERS = ["template", "script[type*=template]", "script[type*=html]", ...ATTRIBUTES.map((one) => `[${one}]`)];

const parsed = new WeakMap<Element, { markup: string; content?: ParentNode }>();

function parse(markup: string): ParentNode | undefined {
  if (!/<(input|select|textarea)/i.test(markup)) return undefined;
  try {
    // Inside a template, a table's row needs no table around it. Nothing in a parsed document runs or loads.
    const page = new DOMParser().parseFromString(`<template>${markup}</template>`, "text/html");
    return page.querySelector("template")?.content;
  } catch {
    // The page requires Trusted Types. The list joins the form with its first row.
    return undefined;
  }
}

function contentOf(holder: Element): ParentNode | undefined {
  if (holder instanceof HTMLTemplateElement) return holder.content;
  const markup = ATTRIBUTES.map((name) => holder.getAttribute(name)).find(Boolean) ?? holder.textContent ?? "";
  if (parsed.get(holder)?.markup !== markup) parsed.set(holder, { markup, content: parse(markup) });
  return parsed.get(holder)?.content;
}

/** The controls of template rows, each with the element that stands for it on the page. */
export function templateControlsOf(form: HTMLFormElement, controls: Control[]): Map<Control, Element> {
  const names = controls.map((control) => control.getAttribute("name") ?? "");
  const found = new Map<Control, Element>();
  for (const holder of document.querySelectorAll(HOLDERS.join())) {
    const around = holder.closest("form");
    if (around && around !== form) continue;
    for (const control of contentOf(holder)?.querySelectorAll<Control>("input,select,textarea") ?? []) {
      const row = stepsOf(control.name).find(isPlaceholder);
      if (!row || /^(submit|button|reset|image|file)$/.test(control.type)) continue;
      // A template outside the form is the form's if the form has the list's rows, or its management form.
      const prefix = control.name.slice(0, control.name.indexOf(row.key));
      const anchor = around ? holder : controls[names.findIndex((name) => name.startsWith(prefix))];
      if (anchor) found.set(control, anchor);
    }
  }
  return found;
}
