// TinyMCE, in an iframe or inline. It sets its global even when it is bundled.

import { announce } from "../../../core/hosts/page/control";
import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { blocksOfHtml, htmlOf, paragraphOf } from "./markup";
import { richText } from "./richText";

interface TinyEditor {
  id: string;
  inline: boolean;
  initialized?: boolean;
  readonly: boolean;
  undoManager: { transact(change: () => void): void; reset(): void };
  getElement(): HTMLElement | null;
  getContainer(): HTMLElement;
  getBody(): HTMLElement;
  getContent(): string;
  setContent(html: string, options: object): void;
  /** Writes the textarea, or an inline editor's hidden input. */
  save(options: object): void;
  once(event: string, listener: () => void): void;
}

const awaited = new WeakSet<TinyEditor>();

function widgetFor(form: HTMLFormElement, editor: TinyEditor, source: HTMLElement): Widget {
  const hidden = [...form.querySelectorAll("input")].find(({ name }) => name === editor.id);
  const control = (editor.inline && hidden) || source;
  const widget = richText<Node[]>({
    control,
    element: editor.inline ? source : editor.getContainer(),
    editable: editor.getBody(),
    blocks: () => blocksOfHtml(editor.getContent()),
    paragraph: paragraphOf,
    load(contents) {
      // Moving the selection would move the focus in some browsers.
      editor.undoManager.transact(() => editor.setContent(htmlOf(contents), { no_selection: true }));
      editor.save({ set_dirty: false });
      announce(control);
    },
    clearHistory: () => editor.undoManager.reset(),
  });
  return { ...widget, isLocked: () => editor.readonly || widget.isLocked?.() === true };
}

export const adapter: Adapter = (form, searchAgain) => {
  const editors = (window as { tinymce?: { get(): TinyEditor[] } }).tinymce?.get() ?? [];
  return editors.flatMap((editor) => {
    const source = editor.getElement();
    if (!source || !form.contains(source)) return [];
    if (editor.initialized) return widgetFor(form, editor, source);
    // Its iframe loads last, which changes nothing in the form.
    if (!awaited.has(editor)) editor.once("init", () => searchAgain?.());
    awaited.add(editor);
    return [];
  });
};
