// The little Markdown that a chat reply needs, made into elements and never into HTML. There are no links and no
// images, so an agent's text can neither load anything nor carry a form's values to another site.

import { createElement, Fragment, memo, type ReactNode } from "react";

const FENCE = /^```.*\n([\s\S]*?)\n```[ \t]*$/m;
const LIST = /((?:^ *(?:[-*•]|\d+[.)]) .*\n?)+)/m;
const SPAN = /(`[^`\n]+`|\*\*[^*\n]+\*\*)/;

/** Splitting on a pattern with one group leaves the matches at the odd places. */
function renderMatches(
  text: string,
  pattern: RegExp,
  match: (text: string) => ReactNode,
  rest: (text: string) => ReactNode,
) {
  return createElement(Fragment, null, ...text.split(pattern).map((part, index) => (index % 2 ? match : rest)(part)));
}

function spans(text: string): ReactNode {
  const marked = (span: string) =>
    span.startsWith("`") ? <code>{span.slice(1, -1)}</code> : <strong>{span.slice(2, -2)}</strong>;
  return renderMatches(text, SPAN, marked, (plain) => plain);
}

function list(text: string): ReactNode {
  const lines = text.trim().split("\n");
  const items = lines.map((line) => createElement("li", null, spans(line.trim().replace(/^\S+ /, ""))));
  const start = Number.parseInt(text, 10);
  return Number.isNaN(start)
    ? createElement("ul", { dir: "auto" }, ...items)
    : createElement("ol", { start, dir: "auto" }, ...items);
}

function prose(text: string): ReactNode {
  return renderMatches(text, LIST, list, (plain) => plain.trim() && <p dir="auto">{spans(plain.trim())}</p>);
}

export const RichText = memo(({ text }: { text: string }) =>
  renderMatches(text.replace(/\r\n?/g, "\n"), FENCE, (code) => <pre dir="auto">{code}</pre>, prose),
);
