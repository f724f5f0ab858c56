// Trix, the editor of Rails. It keeps its hidden input up to date itself.

import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { blocksOfHtml, htmlOf, paragraphOf } from "./markup";
import { richText } from "./richText";

interface TrixElement extends HTMLElement {
  editor?: { loadHTML(html: string): void };
  inputElement?: HTMLInputElement;
  toolbarElement?: HTMLElement;
  value: string;
}

function widgetFor(element: TrixElement): Widget {
  return richText<Node[]>({
    control: element.inputElement ?? element,
    element,
    editable: element,
    parts: () => (element.toolbarElement ? [element.toolbarElement] : []),
    blocks: () => blocksOfHtml(element.value),
    paragraph: (line) => paragraphOf(line, { tag: "div" }),
    // This also starts the editor's history afresh.
    load: (contents) => element.editor?.loadHTML(htmlOf(contents)),
  });
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<TrixElement>("trix-editor")].filter(({ editor }) => editor).map(widgetFor);
