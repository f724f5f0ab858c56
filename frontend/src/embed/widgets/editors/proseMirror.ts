// ProseMirror, and so Tiptap. Tiptap's editor can be reached from its element. ProseMirror's view cannot, but it reads
// any change to its DOM into its document.

import type { Adapter, Widget } from "../../../core/hosts/page/widget";
import { letPageCopy, pageElements } from "./backingField";
import { blocksIn, copiesOf, paragraphOf } from "./markup";
import { linesOf } from "./plainText";
import { richText } from "./richText";

interface DocumentNode {
  nodeSize: number;
  content: { size: number };
  childCount: number;
  child(index: number): DocumentNode;
  contentMatchAt(index: number): { defaultType: { create(attributes: null, text: unknown): DocumentNode } };
}

interface View {
  state: {
    doc: DocumentNode;
    schema: { text(text: string): unknown };
    tr: { replaceWith(from: number, to: number, nodes: DocumentNode[]): unknown };
    plugins: { key: string }[];
    reconfigure(config: { plugins: unknown[] }): View["state"];
  };
  nodeDOM(position: number): Node | null;
  dispatch(transaction: unknown): void;
  updateState(state: View["state"]): void;
}

type Editable = HTMLElement & { editor?: { view: View } };

function byTransactions(form: HTMLFormElement, editable: Editable, view: View): Widget {
  const paragraph = (line: string) =>
    view.state.doc.contentMatchAt(0).defaultType.create(null, line ? view.state.schema.text(line) : null);
  return richText<DocumentNode>({
    ...pageElements(form, editable),
    blocks() {
      const { doc } = view.state;
      let position = 0;
      return Array.from({ length: doc.childCount }, (_, index) => {
        const content = doc.child(index);
        const drawn = view.nodeDOM(position);
        position += content.nodeSize;
        return { content, lines: linesOf(drawn ? [drawn] : [], true) };
      });
    },
    paragraph,
    load(contents) {
      const { tr, doc } = view.state;
      view.dispatch(tr.replaceWith(0, doc.content.size, contents.length > 0 ? contents : [paragraph("")]));
      letPageCopy(editable);
    },
    clearHistory() {
      // A plug-in that is taken out and put back starts afresh.
      const { plugins } = view.state;
      const without = view.state.reconfigure({ plugins: plugins.filter(({ key }) => !key.startsWith("history")) });
      view.updateState(without.reconfigure({ plugins }));
    },
  });
}

function byDom(form: HTMLFormElement, editable: HTMLElement): Widget {
  const paragraph = (line: string) => paragraphOf(line, { keepsSpaces: true });
  return richText<Node[]>({
    ...pageElements(form, editable),
    blocks: () => blocksIn(editable, true),
    paragraph,
    async load(contents) {
      editable.replaceChildren(...copiesOf(contents.length > 0 ? contents : [paragraph("")]));
      // ProseMirror's observer has run after this.
      await undefined;
      letPageCopy(editable);
    },
  });
}

export const adapter: Adapter = (form) =>
  [...form.querySelectorAll<Editable>(".ProseMirror:not(.ProseMirror *)")].map((editable) =>
    editable.editor?.view ? byTransactions(form, editable, editable.editor.view) : byDom(form, editable),
  );
