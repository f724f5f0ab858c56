// Quill 1 and 2. A bundled Quill 2 cannot be reached as an instance, but every Quill follows changes to its DOM, and
// takes them for the person's.

import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { letPageCopy, pageElements } from "./backingField";
import { blocksIn, copiesOf, paragraphOf } from "./markup";
import { richText } from "./richText";

interface Quill {
  history?: { clear(): void };
}

function instanceOf(container: HTMLElement & { __quill?: Quill }): Quill | undefined {
  return container.__quill ?? (window as { Quill?: { find?(element: Element): Quill } }).Quill?.find?.(container);
}

function widgetFor(form: HTMLFormElement, editable: HTMLElement, container: HTMLElement): Widget {
  const paragraph = (line: string) => paragraphOf(line, { keepsSpaces: true });
  const history = instanceOf(container)?.history;
  // A toolbar may stand anywhere, and its selects are no fields wherever that is.
  const toolbars = [...form.querySelectorAll(".ql-toolbar")];
  const own = toolbars.find((toolbar) => toolbar.nextElementSibling === container);
  return richText<Node[]>({
    ...pageElements(form, editable),
    element: container,
    parts: () => (own ? [own] : toolbars.filter((one) => !one.nextElementSibling?.matches(".ql-container"))),
    blocks: () => blocksIn(editable, true),
    paragraph,
    async load(contents) {
      const content = document.createDocumentFragment();
      content.append(...copiesOf(contents.length > 0 ? contents : [paragraph("")]));
      // Quill draws a list's bullets afresh.
      for (const bullet of content.querySelectorAll(".ql-ui")) bullet.remove();
      editable.replaceChildren(content);
      // Quill's observer has run after this.
      await undefined;
      letPageCopy(editable);
    },
    clearHistory: history && (() => history.clear()),
  });
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLElement>(".ql-container > .ql-editor")].flatMap((editable) =>
    editable.parentElement ? widgetFor(form, editable, editable.parentElement) : [],
  );
