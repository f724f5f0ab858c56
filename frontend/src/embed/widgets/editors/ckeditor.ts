// CKEditor 5. On a textarea, it writes that at the submit. It is written at once here, for a page that sends by script.

import { announce } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { pageElements } from "./backingField";
import { blocksOfHtml, htmlOf, paragraphOf } from "./markup";
import { richText } from "./richText";

interface Processor {
  toData(view: unknown): string;
  toView(data: string): unknown;
}

interface CKEditor {
  sourceElement?: HTMLElement;
  ui: { view: { element: HTMLElement | null; body: { bodyCollectionContainer?: HTMLElement } } };
  /** The page's format may be Markdown. */
  data: { processor: Processor; htmlProcessor: Processor; set(data: string, options?: object): void };
  getData(): string;
  updateSourceElement?(): void;
}

function widgetFor(form: HTMLFormElement, editable: HTMLElement, editor: CKEditor): Widget {
  const { data, sourceElement, ui } = editor;
  const textarea = sourceElement instanceof HTMLTextAreaElement ? sourceElement : undefined;
  const convert = (text: string, from: Processor, to: Processor) => (from === to ? text : to.toData(from.toView(text)));
  const balloons = ui.view.body.bodyCollectionContainer;
  return richText<Node[]>({
    control: textarea ?? pageElements(form, editable).control,
    element: ui.view.element?.contains(editable) ? ui.view.element : editable,
    editable,
    parts: () => (balloons ? [balloons] : []),
    blocks: () => blocksOfHtml(convert(editor.getData(), data.processor, data.htmlProcessor)),
    paragraph: paragraphOf,
    load(contents) {
      data.set(convert(htmlOf(contents), data.htmlProcessor, data.processor), { batchType: { isUndoable: true } });
      if (!textarea) return;
      editor.updateSourceElement?.();
      announce(textarea);
    },
    // Setting data in a batch of no type is what empties the history.
    clearHistory: () => data.set(editor.getData()),
  });
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLElement & { ckeditorInstance?: CKEditor }>(".ck-editor__editable")].flatMap(
    (editable) => (editable.ckeditorInstance ? widgetFor(form, editable, editable.ckeditorInstance) : []),
  );
