// Any editor whose DOM is its document, or that follows changes to its DOM.

import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { letPageCopy, pageElements } from "./backingField";
import { blocksIn, copiesOf, paragraphOf } from "./markup";
import { linesOf } from "./plainText";
import { keepsBreaks, richText } from "./richText";

const EDITABLE = "[contenteditable]:not([contenteditable=false])";
/** CodeMirror draws only the lines in view. ARIA marks the parts of other widgets, and the rest have their own adapters. */
const NOT_THESE = `.cm-content, [role=combobox], [role=spinbutton], [aria-autocomplete][aria-multiline=false],
  .ql-container > *, .ProseMirror, trix-editor, .ck, .mce-content-body, [data-lexical-editor]`;

/** Slate and Draft.js have React draw their content, and would break if it were changed under them. */
function isDrawnByReact(editable: HTMLElement): boolean {
  return Object.keys(editable.firstElementChild ?? {}).some((key) => key.startsWith("__reactFiber"));
}

function widgetFor(form: HTMLFormElement, editable: HTMLElement): Widget {
  // A page reads such an editor by `textContent`, which has nothing between paragraphs.
  const isPlainText = () => editable.contentEditable === "plaintext-only" && keepsBreaks(editable);
  const widget = richText<Node[]>({
    ...pageElements(form, editable),
    blocks: () => blocksIn(editable, keepsBreaks(editable)),
    paragraph: (line) => paragraphOf(line, { keepsSpaces: keepsBreaks(editable) }),
    load(contents) {
      const nodes = copiesOf(contents);
      if (isPlainText()) editable.textContent = linesOf(nodes, true).join("\n");
      else editable.replaceChildren(...nodes);
      letPageCopy(editable);
    },
  });
  return { ...widget, isLocked: () => !editable.isContentEditable || isDrawnByReact(editable) };
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLElement>(EDITABLE)]
    .filter((editable) => !editable.matches(NOT_THESE) && !editable.parentElement?.closest(EDITABLE))
    .map((editable) => widgetFor(form, editable));
