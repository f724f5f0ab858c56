// What the rich-text editors have in common. A value is plain text, yet writing one keeps what formatting it can: a
// paragraph whose words stay is left as it is, and a text that was replaced comes back as it was.

import type { Widget } from "../../../core/hosts/page/widget";
import { linesOf, textOfLines } from "./plainText";

/** How many replaced texts an editor keeps the formatting of. */
const REMEMBERED_TEXTS = 50;
/** More than the editors keep by default. */
const HISTORY_STEPS = 200;

/** A paragraph, a list or a table at the top of the document, in the editor's own terms. */
export interface Block<Content> {
  lines: string[];
  content: Content;
}

export interface Editor<Content> extends Pick<Widget, "control" | "element" | "parts" | "isInStep"> {
  /** The element that the person types in. */
  editable: HTMLElement;
  blocks(): Block<Content>[];
  paragraph(line: string): Content;
  load(contents: Content[]): unknown;
  /** Empties what the editor's own Undo would bring back. */
  clearHistory?(): void;
}

/** Each line as a new paragraph, except for lines that are still a whole block of the present document. */
function compose<Content>(lines: string[], present: Block<Content>[], paragraph: (line: string) => Content) {
  const unused = present.filter((block) => block.lines.length > 0);
  const contents: Content[] = [];
  let at = 0;
  while (at < lines.length) {
    const found = unused.findIndex((block) => block.lines.every((line, offset) => line === lines[at + offset]));
    const [kept] = found < 0 ? [] : unused.splice(found, 1);
    contents.push(kept ? kept.content : paragraph(lines[at] ?? ""));
    at += kept?.lines.length ?? 1;
  }
  return contents;
}

export function keepsBreaks(editable: HTMLElement): boolean {
  return /^(pre|break-spaces)/.test(getComputedStyle(editable).whiteSpace);
}

/** For a history that cannot be cleared: all of it is undone, and the next change then leaves nothing to redo. */
function rewind(editable: HTMLElement): void {
  const undo = () => new InputEvent("beforeinput", { inputType: "historyUndo", cancelable: true });
  for (let step = 0; step < HISTORY_STEPS; step++) if (editable.dispatchEvent(undo())) return;
}

export function richText<Content>(editor: Editor<Content>): Widget {
  const { control, element, parts, isInStep, editable } = editor;
  const replaced = new Map<string, Content[]>();
  /** The text, until the content changes. */
  let known: string | undefined;
  let isPreformatted: boolean | undefined;
  let changes: MutationObserver | undefined;
  let tell = () => {};
  /** The text that the listener last heard of. */
  let told: string | undefined;

  function text(): string {
    changes ??= observe();
    if (changes.takeRecords().length > 0) {
      known = undefined;
      queueMicrotask(tellOfChange);
    }
    isPreformatted ??= keepsBreaks(editable);
    known ??= textOfLines(linesOf(editable.childNodes, isPreformatted));
    return known;
  }

  /** An editor handles most keys itself, and then the browser sends no `input` event. */
  function observe(): MutationObserver {
    const observer = new MutationObserver(() => {
      known = undefined;
      tellOfChange();
    });
    observer.observe(editable, { subtree: true, childList: true, characterData: true });
    return observer;
  }

  function tellOfChange(): void {
    if (told === text()) return;
    told = text();
    tell();
  }

  return {
    control,
    element,
    parts,
    isInStep,
    kind: "richText",
    get: () => text() || undefined,
    set(value) {
      const lines = (typeof value === "string" ? value : "").split(/\r?\n/).map((line) => line.trimEnd());
      const wanted = textOfLines(lines);
      const present = editor.blocks();
      const earlier = replaced.get(wanted);
      replaced.delete(text());
      replaced.set(
        text(),
        present.map(({ content }) => content),
      );
      for (const old of [...replaced.keys()].slice(0, -REMEMBERED_TEXTS)) replaced.delete(old);
      if (wanted === text()) return;
      return editor.load(earlier ?? (wanted ? compose(wanted.split("\n"), present, editor.paragraph) : []));
    },
    async wipe() {
      replaced.clear();
      if (!editor.clearHistory) rewind(editable);
      await editor.load([]);
      editor.clearHistory?.();
    },
    isLocked: () => !editable.isContentEditable,
    onChange(listener) {
      told = text();
      tell = listener;
    },
  };
}
