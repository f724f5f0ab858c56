// Editors as an app would bundle them: none leaves a global, and the page's own code fills their hidden inputs.

import { Bold as CKBold } from "@ckeditor/ckeditor5-basic-styles";
import { ClassicEditor } from "@ckeditor/ckeditor5-editor-classic";
import { Essentials } from "@ckeditor/ckeditor5-essentials";
import { Paragraph as CKParagraph } from "@ckeditor/ckeditor5-paragraph";
import { registerRichText } from "@lexical/rich-text";
import { Editor, Extension, getSchema } from "@tiptap/core";
import Bold from "@tiptap/extension-bold";
import Document from "@tiptap/extension-document";
import Paragraph from "@tiptap/extension-paragraph";
import Text from "@tiptap/extension-text";
import { history, redo, undo } from "@tiptap/pm/history";
import { keymap } from "@tiptap/pm/keymap";
import { DOMParser, DOMSerializer } from "@tiptap/pm/model";
import { EditorState } from "@tiptap/pm/state";
import { EditorView } from "@tiptap/pm/view";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";

const plugins = () => [history(), keymap({ "Mod-z": undo, "Mod-Shift-z": redo })];
const extensions = [Document, Paragraph, Text, Bold, Extension.create({ addProseMirrorPlugins: plugins })];

window.startTiptap = (element, input) => {
  const onUpdate = ({ editor }) => {
    input.value = editor.getHTML();
  };
  new Editor({ element, extensions, content: input.value, onUpdate });
};

window.startProseMirror = (element, input) => {
  const schema = getSchema(extensions);
  const holder = Object.assign(document.createElement("div"), { innerHTML: input.value });
  const view = new EditorView(element, {
    state: EditorState.create({ doc: DOMParser.fromSchema(schema).parse(holder), plugins: plugins() }),
    dispatchTransaction(transaction) {
      view.updateState(view.state.apply(transaction));
      holder.replaceChildren(DOMSerializer.fromSchema(schema).serializeFragment(view.state.doc.content));
      input.value = holder.innerHTML;
    },
  });
};

window.startLexical = (element, input) => {
  const editor = createEditor({ onError: reportError });
  editor.setRootElement(element);
  registerRichText(editor);
  editor.registerUpdateListener(() => {
    input.value = element.innerHTML;
  });
  const paragraph = (text) =>
    $createParagraphNode().append($createTextNode(`${text} `), $createTextNode("words").toggleFormat("bold"));
  editor.update(() => $getRoot().append(paragraph("Old"), paragraph("Kept")), { discrete: true });
};

window.startCKEditor = (textarea) =>
  ClassicEditor.create({
    attachTo: textarea,
    licenseKey: "GPL",
    plugins: [Essentials, CKParagraph, CKBold],
    toolbar: ["bold"],
  });
