// A quote in a file that the person sent: where it stands, and the rows around it. Struck lines take no part.

import { CELL_BREAK, type Line, linesAt, linesOf, withoutLines } from "../files/fileText";
import type { FileView, Source } from "../generated/wire";
import { type Excerpt, firstWords, lastWords } from "./excerpt";
import { findInText, messagesUpTo, type Searched, type Span } from "./findQuote";

export interface ExcerptRow extends Line {
  cells: Excerpt[];
}

/** The file as that message shared it, if it did. */
function textSentWith(message: Searched | undefined, file: FileView): string | undefined {
  const sent = message?.files?.find(({ fileId }) => fileId === file.fileId);
  return sent && withoutLines(file.text, sent.struckLines);
}

/** A quote may be on several pages, so the one that the broker names is searched first. */
function findFromPage(quote: string, text: string, page: number): [start: number, end: number] | undefined {
  const pages = text.split("\f");
  const offset = pages.slice(0, page - 1).reduce((sum, earlier) => sum + earlier.length + 1, 0);
  const onPage = findInText(quote, pages[page - 1] ?? "");
  return onPage ? [offset + onPage[0], offset + onPage[1]] : findInText(quote, text);
}

/** The span's offsets are in the file's text as its message shared it. The latest message that shared the quote wins. */
export function findInFile(source: Source, file: FileView, messages: readonly Searched[], turnId: string | null) {
  for (const message of messagesUpTo(messages, turnId)) {
    const text = textSentWith(message, file);
    const found = text && findFromPage(source.quote, text, source.page ?? 1);
    if (!found) continue;
    const [start, end] = found;
    const page = text.slice(0, start).split("\f").length;
    return { messageId: message.messageId, start, end, fileId: file.fileId, page } satisfies Span;
  }
  return undefined;
}

function rowOf(line: Line, { start, end }: Span): ExcerptRow {
  let at = line.start;
  const cells = line.text.split(CELL_BREAK).map((cell) => {
    const [from, to] = [Math.max(start - at, 0), Math.max(end - at, 0)];
    at += cell.length + 1;
    const quote = cell.slice(from, to);
    if (!quote) return { before: "", quote, after: firstWords(cell) };
    return { before: lastWords(cell.slice(0, from)), quote, after: firstWords(cell.slice(to)) };
  });
  return { ...line, cells };
}

/** The rows that hold the span, with the one before and the one after on their page. None if it is not known. */
export function rowsAround(span: Span, file: FileView, messages: readonly Searched[]): ExcerptRow[] {
  const message = messages.find(({ role, messageId }) => role === "user" && messageId === span.messageId);
  const lines = linesOf(textSentWith(message, file) ?? "");
  const quoted = linesAt(lines, span.start, span.end);
  const [first, last] = [quoted[0], quoted.at(-1)];
  if (!first || !last) return [];
  const around = lines.slice(Math.max(lines.indexOf(first) - 1, 0), lines.indexOf(last) + 2);
  return around.filter(({ page }) => page >= first.page && page <= last.page).map((line) => rowOf(line, span));
}
