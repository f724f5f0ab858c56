import { createContext, useContext, useEffect } from "react";
import { createStore, type FileView, type Result } from "../../../core";
import type { FileTexts } from "../../../core/files/fileTexts";
import { useSelection } from "../../useStore";

/** Missing around the changes of another conversation, whose files cannot be had. */
export const FileTextsContext = createContext<FileTexts | null>(null);

const NONE_KNOWN: FileTexts["known"] = createStore<ReadonlyMap<string, Result<FileView>>>(new Map());

/** Fetches the file if need be. Undefined while it is on its way, and null if there is no session to ask. */
export function useFileText(fileId: string): Result<FileView> | null | undefined {
  const texts = useContext(FileTextsContext);
  useEffect(() => void texts?.load(fileId), [texts, fileId]);
  const result = useSelection(texts?.known ?? NONE_KNOWN, (known) => known.get(fileId));
  return texts && result;
}
