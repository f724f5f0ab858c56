import type { ReactNode } from "react";
import { CELL_BREAK, type Line } from "../../../core/files/fileText";

/** No screen shows more columns than this, so the rest of a line shares one cell. */
const MOST_CELLS = 100;
/** A cell this short, such as a date or an amount, is kept on one line. */
const SHORT_CHARACTERS = 12;

/** Draws each block as a table, so that its cells line up. `row` gives an element of the class `codraft-line`. */
export function Blocks<Row extends Line>({ lines, row }: { lines: readonly Row[]; row(line: Row): ReactNode }) {
  return [...Map.groupBy(lines, ({ block }) => block)].map(([block, rows]) => (
    <div key={block} className="codraft-block" dir="auto">
      {rows.map(row)}
    </div>
  ));
}

/** The space keeps the cells apart for a screen reader, and in a copy. */
export function Cells({ cells }: { cells: readonly ReactNode[] }) {
  const shown = cells.length > MOST_CELLS ? [...cells.slice(0, MOST_CELLS), spaced(cells.slice(MOST_CELLS))] : cells;
  return shown.map((cell, at) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a cell is known by its place
    <span key={at} data-short={(typeof cell === "string" && cell.length <= SHORT_CHARACTERS) || undefined}>
      {cell}{" "}
    </span>
  ));
}

function spaced(cells: readonly ReactNode[]): ReactNode {
  const areTexts = cells.every((cell) => typeof cell === "string");
  return areTexts ? cells.join(" ") : cells.flatMap((cell) => [cell, " "]);
}

export const cellsOf = ({ text }: Line) => text.split(CELL_BREAK);
