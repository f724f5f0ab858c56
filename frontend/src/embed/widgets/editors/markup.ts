// The content of an editor that takes HTML, or whose DOM is its document. Text goes into markup as text nodes only.

import { isBlock, linesOf } from "./plainText";
import type { Block } from "./richText";

/** Copies of the blocks in `root`. Text and inline elements that stand side by side are one block. */
export function blocksIn(root: Node, keepsBreaks = false): Block<Node[]>[] {
  const runs: Node[][] = [];
  for (const node of root.cloneNode(true).childNodes) {
    const run = runs.at(-1);
    if (run?.[0] && !isBlock(run[0]) && !isBlock(node)) run.push(node);
    else runs.push([node]);
  }
  return runs.map((content) => ({ content, lines: linesOf(content, keepsBreaks) }));
}

/** A template's content runs no script and loads no image. */
export function blocksOfHtml(html: string): Block<Node[]>[] {
  const template = document.createElement("template");
  template.innerHTML = html;
  return blocksIn(template.content);
}

/** HTML would run spaces together, unless the editor `keepsSpaces`. */
export function paragraphOf(line: string, { tag = "p", keepsSpaces = false } = {}): Node[] {
  const paragraph = document.createElement(tag);
  const text = keepsSpaces ? line : line.replace(/^ | (?= )/g, "\u00a0");
  paragraph.append(text || document.createElement("br"));
  return [paragraph];
}

export function copiesOf(contents: Node[][]): Node[] {
  return contents.flat().map((node) => node.cloneNode(true));
}

export function htmlOf(contents: Node[][]): string {
  const template = document.createElement("template");
  template.content.append(...copiesOf(contents));
  return template.innerHTML;
}
