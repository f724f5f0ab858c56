import { createContext, useContext } from "react";
import { ENGLISH, type Words } from "../core/words/words";

export const WordsContext = createContext(ENGLISH);

/** Name the result `t`, and give it literal English: the list of keys is made by searching the source for that. */
export function useWords(): Words {
  return useContext(WordsContext);
}
