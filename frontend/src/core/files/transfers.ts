// The files in a drop or a paste.

import type { Offered } from "./heldFiles";

export function hasFiles(transfer: DataTransfer | null): transfer is DataTransfer {
  return transfer?.types.includes("Files") ?? false;
}

export function filesIn({ items }: DataTransfer): Offered[] {
  return [...items].flatMap((item) => {
    const file = item.getAsFile();
    return file ? { file, isFolder: item.webkitGetAsEntry?.()?.isDirectory } : [];
  });
}

/** A file manager puts the name, the path or the address of each copied file on the clipboard too. */
function namesFile(line: string, { file: { name } }: Offered): boolean {
  const last = line.split(/[/\\]/).at(-1) ?? "";
  try {
    return [last, decodeURIComponent(last)].some((spelling) => spelling.normalize() === name.normalize());
  } catch {
    return last === name;
  }
}

/** None if the paste has text of its own. Word and Excel add a picture of what was copied, and the text is meant. */
export function pastedFiles(transfer: DataTransfer): Offered[] {
  const files = filesIn(transfer);
  const lines = transfer
    .getData("text/plain")
    .split(/[\r\n]+/)
    .map((line) => line.trim());
  return lines.every((line) => !line || files.some((file) => namesFile(line, file))) ? files : [];
}
