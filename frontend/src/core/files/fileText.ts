// A file's text, as `codraft_contracts/file_text.py` defines it. A form feed ends a page, a line feed ends a line, and
// a tab ends a cell. An empty line ends a block, and within a block the cells line up.

export interface Line {
  /** Counts from 1, through all pages. */
  number: number;
  page: number;
  /** The same for lines whose cells line up. */
  block: number;
  /** Where it begins in the text. */
  start: number;
  text: string;
}

const LINE_BREAK = /([\n\f])/;
export const CELL_BREAK = "\t";

/** The lines that hold something. */
export function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  const linesAndBreaks = text.split(LINE_BREAK);
  let [page, block, start] = [1, 0, 0];
  for (let at = 0; at < linesAndBreaks.length; at += 2) {
    const line = linesAndBreaks[at] ?? "";
    const endsPage = linesAndBreaks[at + 1] === "\f";
    if (line.trim()) lines.push({ number: at / 2 + 1, page, block, start, text: line });
    if (!line || endsPage) block++;
    if (endsPage) page++;
    start += line.length + 1;
  }
  return lines;
}

/** What the model is given. A struck line stays as an empty one, so that every other keeps its number. */
export function withoutLines(text: string, struck: readonly number[]): string {
  if (struck.length === 0) return text;
  const linesAndBreaks = text.split(LINE_BREAK);
  for (const number of struck) linesAndBreaks[2 * (number - 1)] = "";
  return linesAndBreaks.join("");
}

/** The lines that a stretch of the text touches. */
export function linesAt(lines: readonly Line[], start: number, end: number): Line[] {
  return lines.slice(
    countWhile(lines, (line) => line.start + line.text.length <= start),
    countWhile(lines, (line) => line.start < end),
  );
}

/** A binary search. `holds` must be true of the first lines only. */
function countWhile(lines: readonly Line[], holds: (line: Line) => boolean): number {
  let [low, high] = [0, lines.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(lines[middle] as Line)) low = middle + 1;
    else high = middle;
  }
  return low;
}

const PART_LINES = 200;
const PART_CELLS = 2000;

/** Divides the lines into parts that are quick to draw, of which one is shown at a time. */
export function partsOf(lines: readonly Line[]): Line[][] {
  const parts: Line[][] = [];
  let cells = 0;
  for (const line of lines) {
    const part = parts.at(-1);
    if (part && part.length < PART_LINES && cells < PART_CELLS) {
      part.push(line);
    } else {
      parts.push([line]);
      cells = 0;
    }
    cells += line.text.split(CELL_BREAK).length;
  }
  return parts;
}
