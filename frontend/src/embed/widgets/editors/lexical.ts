// Lexical. It takes back any change to its DOM, so it is given a whole new state, in its own JSON.

import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { letPageCopy, pageElements } from "./backingField";
import { linesOf } from "./plainText";
import { richText } from "./richText";

interface Lexical {
  getEditorState(): { toJSON(): { root: { children: object[] } } };
  parseEditorState(json: string): unknown;
  setEditorState(state: unknown): void;
  /** By command. The commands themselves are exports of a bundled module. */
  _commands: Map<{ type?: string }, unknown>;
  dispatchCommand(command: object, payload: undefined): void;
}

function paragraph(text: string): object {
  const children = text ? [{ type: "text", version: 1, text, format: 0, detail: 0, mode: "normal", style: "" }] : [];
  return { type: "paragraph", version: 1, children, direction: null, format: "", indent: 0 };
}

function widgetFor(form: HTMLFormElement, editable: HTMLElement, editor: Lexical): Widget {
  const root = () => editor.getEditorState().toJSON().root;
  return richText<object>({
    ...pageElements(form, editable),
    blocks() {
      const drawn = [...editable.children].filter((child) => !child.hasAttribute("data-lexical-cursor"));
      return root().children.map((content, at) => ({ content, lines: linesOf(drawn.slice(at, at + 1), true) }));
    },
    paragraph,
    load(contents) {
      const children = contents.length > 0 ? contents : [paragraph("")];
      editor.setEditorState(editor.parseEditorState(JSON.stringify({ root: { ...root(), children } })));
      letPageCopy(editable);
    },
    clearHistory() {
      const command = [...editor._commands.keys()].find(({ type }) => type === "CLEAR_HISTORY_COMMAND");
      if (command) editor.dispatchCommand(command, undefined);
    },
  });
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<HTMLElement & { __lexicalEditor?: Lexical }>("[data-lexical-editor]")].flatMap(
    (editable) => (editable.__lexicalEditor ? widgetFor(form, editable, editable.__lexicalEditor) : []),
  );
