// The check for withheld values, on all that would go to the model of a file: its name, and its unstruck lines.

import type { Finding } from "../form/findWithheld";
import type { FileView } from "../generated/wire";
import type { AttachedFile } from "../session/localState";
import { linesAt, linesOf, withoutLines } from "./fileText";

export interface FindingInTurn extends Finding {
  /** Missing for a finding in the message. */
  file?: AttachedFile;
  /** The numbers of the file's lines that hold it. Missing for a finding in the file's name. */
  lines?: number[];
}

export function withheldInFile(file: AttachedFile, view: FileView, find: (text: string) => Finding[]): FindingInTurn[] {
  const text = withoutLines(view.text, file.struckLines);
  const inText = find(text);
  const lines = inText.length > 0 ? linesOf(text) : [];
  return [
    ...find(file.name).map((finding) => ({ ...finding, file })),
    ...inText.map((finding) => {
      return { ...finding, file, lines: linesAt(lines, finding.start, finding.end).map(({ number }) => number) };
    }),
  ];
}
