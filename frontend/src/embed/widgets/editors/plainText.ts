// An editor's content as plain text, with a line for each paragraph. No style is asked for, so reading costs no layout.

const BLOCKS =
  /^(p|div|h[1-6]|li|[uod]l|d[td]|blockquote|pre|table|t(body|head|foot|[rdh])|fig(ure|caption)|section)$/i;
/** What editors put among the content for their own use. */
const NO_CONTENT = "script, style, .ql-ui, .ck-widget__type-around, .ck-fake-selection-container, [data-mce-bogus=all]";
/** Editors hold the caret's place with these. */
const INVISIBLE = /[\u200b\u2060\ufeff]/g;
/** A line break in the markup, and the indentation around it. */
const SOURCE_BREAK = /[ \t]*\n[ \t\n]*/g;

/** The node may be an iframe's, where `instanceof` fails. */
function isElement(node: Node): node is Element {
  return node.nodeType === Node.ELEMENT_NODE;
}

export function isBlock(node: Node): boolean {
  return BLOCKS.test(node.nodeName);
}

/** `keepsBreaks`: the editor shows a line break in its text as one, as `white-space: pre-wrap` does. */
export function linesOf(nodes: Iterable<Node>, keepsBreaks = false): string[] {
  const lines: string[] = [];
  let line = "";
  const endLine = () => {
    lines.push(
      ...line
        .replace(INVISIBLE, "")
        .replaceAll("\u00a0", " ")
        .split("\n")
        .map((one) => one.trimEnd()),
    );
    line = "";
  };
  const endBlock = () => {
    if (/[^ \t\n]/.test(line)) endLine();
    line = "";
  };
  const visit = (node: Node, isPreformatted: boolean) => {
    if (node.nodeType === Node.TEXT_NODE) {
      const text = node.nodeValue ?? "";
      line += isPreformatted ? text : text.replace(SOURCE_BREAK, (_, at) => (at === 0 && !line ? "" : " "));
    }
    if (!isElement(node) || node.matches(NO_CONTENT)) return;
    if (node.localName === "br") return endLine();
    if (isBlock(node)) endBlock();
    const count = lines.length;
    for (const child of node.childNodes) visit(child, isPreformatted || node.localName === "pre");
    if (!isBlock(node)) return;
    endBlock();
    // An empty paragraph is an empty line, whether or not it holds a `br` to keep it open.
    if (lines.length === count) endLine();
  };
  for (const node of nodes) visit(node, keepsBreaks);
  endBlock();
  return lines;
}

export function textOfLines(lines: string[]): string {
  return lines.join("\n").replace(/^\n+|\n+$/g, "");
}
